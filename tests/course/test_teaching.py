"""A teacher's week, by the example in docs/teaching.md: add files, hand out, collect, grade."""

import json
import re
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

from support import Case, copy_checkout, course, lend_build

from course.base.paths import ROOT
from course.judge.sandbox import Limits, run_unconfined

# The manual once suggested the number 20. A lesson has it too now, and must not take it away.
PAGE = (ROOT / "docs/teaching.md").read_text(encoding="utf-8").replace("90-squares", "20-squares")
EXAMPLE = dict(re.findall(r"^`(tests/\S+)`\n\n```cuda\n(.*?)```", PAGE, re.MULTILINE | re.DOTALL))
SAXPY, SQUARES = "02-many-blocks", "20-squares"
# Passes every public check, and fails the private one.
POSITIVE_ONLY = (
    (ROOT / "tests" / SAXPY / "solution.cu").read_text().replace("= a *", "= fabsf(a) *")
)
ANSWERS = {SAXPY: POSITIVE_ONLY, SQUARES: EXAMPLE[f"tests/{SQUARES}/solution.cu"]}
LESSONS = ("--lessons", "2,20")
EXPECTED = {SAXPY: 75, SQUARES: 100}


class Teaching(Case):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.teacher = copy_checkout(Path(scratch.name).resolve())
        for own in cls.teacher.glob("tests/*/private*.cu"):  # This checkout may have a teacher.
            own.unlink()
        shutil.rmtree(cls.teacher / "lessons" / SQUARES, ignore_errors=True)
        for name, text in EXAMPLE.items():
            (cls.teacher / name).parent.mkdir(exist_ok=True)
            (cls.teacher / name).write_text(text)
        commands = re.search(r"```sh\n(mkdir lessons.*?)```", PAGE, re.DOTALL)[1]
        subprocess.run(["sh", "-ec", commands], cwd=cls.teacher, check=True)
        (cls.teacher / "lessons" / SAXPY / "exercise.cu").write_text(POSITIVE_ONLY)

    def test_the_manuals_example_is_the_one_that_was_released(self):
        """So these tests also show that a teacher's files from then still work."""
        for name, text in EXAMPLE.items():
            self.assertEqual((ROOT / "tests/released/8fc3a52/teacher" / name).read_text(), text)

    def assert_no_answers(self, files):
        for name, data in files.items():
            self.assertNotRegex(name, r"tests/.*solution|/wrong/|/right/|^\.git/|teaching")
            self.assertNotIn(b"y[i] = a * x[i] + y[i];", data, name)
            self.assertNotIn(b"fabsf(a) * x[i]", data, name)

    def test_handout_submit_and_grade(self):
        student = self.scratch / "学生 copy"
        self.expect(course("handout", student, *LESSONS, root=self.teacher), 0)
        self.expect(course("handout", student, root=self.teacher), 2, "not empty")
        paths = [path for path in student.rglob("*") if path.is_file()]
        self.assert_no_answers({str(one.relative_to(student)): one.read_bytes() for one in paths})
        self.assertEqual(list(student.rglob("private*")), [])
        self.assertEqual({one.name for one in student.glob("lessons/*-*")}, {SAXPY, SQUARES})
        for page in student.rglob("*.md"):
            for link in re.findall(r"\]\((?![a-z]+:|#)([^)#]+)", page.read_text(encoding="utf-8")):
                original = self.teacher / page.parent.relative_to(student) / link
                self.assertEqual((page.parent / link).exists(), original.exists(), (page, link))

        lend_build(student)
        emulator = ("--backend", "emulator")
        self.expect(course("run", *emulator, root=student), 0, f"== {SAXPY}")
        self.assertRegex(
            course("test", *emulator, root=student).stdout, r"\n[1-9] passed, 0 failed"
        )
        self.expect(course("check", "20", *emulator, root=student), 1)
        for lesson, text in ANSWERS.items():
            (student / "lessons" / lesson / "exercise.cu").write_text(text)
            self.expect(course("check", lesson, *emulator, root=student), 0)
        self.expect(course("submit", self.write("a.zip", "mine"), root=student), 2, "exists")
        for _ in range(2):
            self.expect(course("submit", self.scratch / "class/ana.zip", root=student), 0)

        words = ["grade", self.scratch / "class", "--out", self.scratch / "out", *LESSONS]
        self.expect(course(*words, root=self.teacher), 0)
        table = (self.scratch / "out/grades.csv").read_text(encoding="utf-8-sig")
        self.assertEqual(table, f"student,{SAXPY},{SQUARES},total\nana,75,100,175\n")

        # Checks that the teacher's own solution fails stop the grading.
        private = self.teacher / "tests" / SQUARES / "private.cu"
        self.addCleanup(private.unlink)
        private.write_text(
            '#include "tools/checker/checker.h"\nCHECK("never", 1) { checker::fail("x", "no"); }'
        )
        self.expect(course(*words, root=self.teacher), 1, "nobody was graded", "FAIL  never")

    def test_gradescope_in_a_scratch_root(self):
        root = self.scratch / "autograder"
        self.expect(course("gradescope", self.scratch / "a.zip", *LESSONS, root=self.teacher), 0)
        with zipfile.ZipFile(self.scratch / "a.zip") as archive:
            self.assert_no_answers({name: archive.read(name) for name in archive.namelist()})
            self.assertTrue(archive.getinfo("run_autograder").external_attr >> 16 & 0o100)
            archive.extractall(root / "source")
        lend_build(root / "source/cuda-step-by-step")
        Path(shutil.copy(root / "source/run_autograder", root)).chmod(0o755)
        subprocess.run(["bash", root / "source/setup.sh"], check=True, capture_output=True)

        def scores():
            # Ten minutes of half a CPU, and 768 MB for all of its processes together.
            limits = Limits(cpu_seconds=300, wall_seconds=600, memory=768_000_000)
            place = self.scratch / "start"
            place.mkdir(exist_ok=True)
            outcome = run_unconfined([root / "run_autograder"], place, limits, untrusted=False)
            self.assertEqual((outcome.status, outcome.limit), (0, ""), outcome.stderr)
            return json.loads((root / "results/results.json").read_bytes())["tests"]

        (root / "submission").mkdir()
        self.assertEqual([test["output"][:7] for test in scores()], ["missing"] * 2)
        self.write("autograder/submission/exercise (1).cu", ANSWERS[SAXPY].encode("utf-16"))
        self.write("autograder/submission/exercise.cu", ANSWERS[SQUARES])
        tests = scores()
        self.assertEqual({test["name"]: test["score"] for test in tests}, EXPECTED)
        self.assertIn("FAIL  is right for a negative a", tests[0].pop("output"))
        rest = {"max_score": 100, "status": "failed", "visibility": "visible"}
        self.assertEqual(tests[0], {"name": SAXPY, "score": 75} | rest)
