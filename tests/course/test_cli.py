"""Usage, naming lessons, diff, and the tally of tests."""

import json
import subprocess

from support import Case, course

from course.base.console import UsageError
from course.base.paths import ROOT
from course.catalog.lessons import Lesson, all_lessons, find_lesson
from course.options import check_size
from course.toolchain.testing import count


class Usage(Case):
    def test_help_lists_the_commands(self):
        self.expect(course("--help"), 0, "run", "doctor")
        self.expect(course("help", "run"), 0, "--backend")
        self.expect(course(), 2, "usage")

    def test_a_mac_is_sent_to_the_container(self):
        self.write("sitecustomize.py", "import sys; sys.platform = 'darwin'")
        self.expect(course("run", PYTHONPATH=self.scratch), 1, "use the container")

    def test_wrong_usage_gets_one_line_and_status_2(self):
        for words in (["rn"], ["run", "--fast"], ["run", "--backend", "tpu"], ["run", "no.cu"]):
            with self.subTest(words):
                done = course(*words)
                self.expect(done, 2, words[-1])
                self.assertEqual(len(done.output.splitlines()), 1)

    def test_a_bad_size_gets_one_line_and_status_2(self):
        for size in ("0", "-5", "-1e6", "1.5", "many", "", "nan", "1e999999", str(2**64)):
            with self.subTest(size):
                done = course("run", "02", "--n", size)
                self.expect(done, 2, "--n")
                self.assertEqual(len(done.output.splitlines()), 1)

    def test_good_sizes_reach_the_program(self):
        for size in ("1000000", "1e6", "1,000,000", "1_000_000", "0.1e7"):
            self.assertEqual(check_size(size), 1_000_000)
        self.assertEqual(check_size(str(2**64 - 1)), 2**64 - 1)

    def test_an_unknown_lesson_lists_the_known_ones(self):
        self.expect(course("run", "99"), 2, *(lesson.name for lesson in all_lessons()))

    def test_every_name_of_a_lesson(self):
        folder = str(ROOT / "lessons" / "03-grid-stride")
        for name in ("3", "03", "grid-stride", "Grid-Stride", "lessons/03-grid-stride/", folder):
            self.assertEqual(find_lesson(name), Lesson("03-grid-stride"))
        for name in ("", "0", "-3", "grid", "3.0"):
            self.assertRaises(UsageError, find_lesson, name)

    def test_a_folder_with_other_files_is_not_taken_for_the_build(self):
        thesis = self.write("thesis.tex", "years of work")
        self.expect(course("run", "1", COURSE_BUILD_DIR=self.scratch), 1, "holds other files")
        self.assertEqual(list(self.scratch.iterdir()), [thesis])


class Diff(Case):
    def test_the_diff_turns_one_lesson_into_the_next(self):
        patch = course("diff", "2", cwd=self.scratch).stdout
        for name in ("add.cuh", "main.cu"):
            self.write(name, (ROOT / "lessons/01-single-block" / name).read_bytes())
        try:
            subprocess.run(["patch", "-sp2"], cwd=self.scratch, input=patch.encode(), check=True)
        except FileNotFoundError:
            self.skipTest("patch is not installed")
        for name in ("add.cuh", "main.cu"):
            expected = (ROOT / "lessons/02-many-blocks" / name).read_bytes()
            self.assertEqual((self.scratch / name).read_bytes(), expected)

    def test_only_source_and_no_colour_in_a_pipe(self):
        done = course("diff", "1", "3")
        self.expect(done, 0, "--- lessons/01-single-block/add.cuh", "+++ lessons/03-grid-stride/")
        for unwanted in ("exercise.cu", "README", "\033"):
            self.assertNotIn(unwanted, done.output)

    def test_the_first_lesson_is_all_new(self):
        self.expect(course("diff", "1"), 0, "--- /dev/null", "+__global__")

    def test_a_path_from_inside_the_lesson(self):
        inside = course("diff", ".", cwd=ROOT / "lessons/03-grid-stride")
        self.assertEqual(inside.stdout, course("diff", "3").stdout)

    def test_a_lesson_is_shown_step_by_step(self):
        whole = course("diff", "6").stdout
        self.assertRegex(
            whole, r"(?s)Step 1 of 4: ./course run 06.1 .*Step 4 of 4: ./course run 06 "
        )
        for name in ("06.2", "cpu-comparison.2", "lessons/06-cpu-comparison/steps/2-arrays"):
            one = course("diff", name).stdout
            self.assertTrue(one.startswith("--- lessons/06-cpu-comparison/steps/1-timers/main.cu"))
            self.assertIn(one, whole)
        self.assertEqual(course("diff", "6.1", "6.2").stdout, one)
        self.expect(course("diff", "6.5"), 2, "06.1, 06.2, 06.3, 06")


class Tally(Case):
    def test_skips_and_failures_never_count_as_passes(self):
        records = [
            {"result": "OK", "stdout": "fine\n"},
            {"result": "SKIP"},
            {"result": "TIMEOUT", "stdout": "ok 1 a\n"},
            {"result": "OK", "stdout": "ok 1 a\nok 2 b # SKIP no GPU\n"},
            {"result": "FAIL", "stdout": "not ok 1 a\n"},
        ]
        tally = count("\n".join(map(json.dumps, records)))
        self.assertEqual(tally, {"passed": 3, "failed": 2, "skipped": 2})
