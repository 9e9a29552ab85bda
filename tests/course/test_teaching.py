"""A teacher's week, by the examples in the manual: add files, hand out, collect, grade."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

from support import Case, copy_checkout, course, lend_build
from tiers import ALL, exhaustive

from course.base.paths import ROOT
from course.catalog.lessons import all_exercises
from course.classroom.autograder import FAILED
from course.handout.copies import OWN_FILES, course_files, listing
from course.judge.sandbox import Limits, run_unconfined

# The manual once suggested the number 20. A lesson has it too now, and must not take it away.
PAGE = (
    (ROOT / "docs/writing-exercises.md")
    .read_text(encoding="utf-8")
    .replace("90-squares", "20-squares")
)
EXAMPLE = dict(re.findall(r"^`(tests/\S+)`\n\n```cuda\n(.*?)```", PAGE, re.MULTILINE | re.DOTALL))
SAXPY, SQUARES = "02-many-blocks", "20-squares"
# Passes every public check, and fails the private one.
POSITIVE_ONLY = (
    (ROOT / "tests" / SAXPY / "solution.cu").read_text().replace("= a *", "= fabsf(a) *")
)
ANSWERS = {SAXPY: POSITIVE_ONLY, SQUARES: EXAMPLE[f"tests/{SQUARES}/solution.cu"]}
LESSONS = ("--lessons", "2,20")
CLAMP = """__global__ void k(const int* x, int* y) { y[blockIdx.x] = max(x[blockIdx.x], %d); }
void launch_clamp(const int* x, int* y, size_t n) { k<<<n, 1>>>(x, y); }"""
TREE = """__global__ void k(const float* x, float* total, size_t n) {
    __shared__ float sums[256];
    const unsigned t = threadIdx.x;
    sums[t] = 0;
    for (size_t i = t; i < n; i += blockDim.x) sums[t] += x[i];
    for (unsigned half = blockDim.x / 2; __syncthreads(), half > 0; half /= 2)
        if (t < half) sums[t] += sums[t + half];
    if (t == 0) *total = sums[0];
}
void launch_total(const float* x, float* total, size_t n) { k<<<1, %d>>>(x, total, n); }"""
NO_KERNEL = """void launch_total(const float* x, float* total, size_t n) {
    float all[1025], sum = 0;
    cudaMemcpy(all, x, 4 * n, cudaMemcpyDeviceToHost);
    for (size_t i = 0; i < n; i++) sum += all[i];
    cudaMemcpy(total, &sum, 4, cudaMemcpyHostToDevice);
}"""
MIRROR = """__global__ void k(const float* m, float* out, size_t rows, size_t columns) {
    const size_t row = %sIdx.x, column = %sIdx.x;
    out[row * columns + column] = m[(rows - 1 - row) * columns + column];
}
void launch_mirror(const float* m, float* out, size_t rows, size_t columns) {
    k<<<%s>>>(m, out, rows, columns);
}"""
STORES_WITH_GAPS = """__global__ void k(const float* m, float* out, size_t rows, size_t columns) {
    __shared__ float row[128];
    const size_t t = threadIdx.x, column = 2 * t < columns ? 2 * t : (2 * t - columns) | 1;
    row[t] = m[(rows - 1 - blockIdx.x) * columns + t];
    __syncthreads();
    out[blockIdx.x * columns + column] = row[column];
}
void launch_mirror(const float* m, float* out, size_t rows, size_t columns) {
    k<<<rows, columns>>>(m, out, rows, columns);
}"""
ONLY_POSITIVES = """__global__ void k(const int* x, int* y) {
    if (x[blockIdx.x] > 0) y[blockIdx.x] = x[blockIdx.x];
}
void launch_clamp(const int* x, int* y, size_t n) { cudaMemset(y, 0, 4 * n); k<<<n, 1>>>(x, y); }"""
HALVING = """__global__ void k(float* part, size_t n, size_t half) {
    if (threadIdx.x + half < n) part[threadIdx.x] += part[threadIdx.x + half];
}
void launch_total(const float* x, float* total, size_t n) {
    float* part;
    cudaMalloc(&part, 4 * n);
    cudaMemcpy(part, x, 4 * n, cudaMemcpyDeviceToDevice);
    for (; n > 1; n = (n + 1) / 2) k<<<1, (n + 1) / 2>>>(part, n, (n + 1) / 2);
    cudaMemcpy(total, part, 4, cudaMemcpyDeviceToDevice);
    cudaFree(part);
}"""
ALL_ADD_ALL = """__global__ void k(const float* x, float* total, size_t n) {
    float sum = 0;
    for (size_t i = 0; i < n; i++) sum += x[i];
    if (threadIdx.x == 0) *total = sum;
}
void launch_total(const float* x, float* total, size_t n) { k<<<1, 64>>>(x, total, n); }"""
FILTER_CHECK = """#include "tools/checker/checker.h"
using namespace checker;
void launch_filter(const float* x, const float* filter, float* y, size_t n);
CHECK("is right", 1, 9, 40) {
    const Array x = input("x", Memory::Device, n + 24);
    const Array filter = input("filter", Memory::Device, 25);
    const Array y = output("y", Memory::Device, n);
    const Trace trace = call([&] { launch_filter(x.data(), filter.data(), y.data(), n); });
    expect_result(trace, y, [&](size_t i) {
        double sum = 0;
        for (size_t k = 0; k < 25; k++) sum += x[i + k] * filter[k];
        return sum;
    });
}"""
FILTER = """__constant__ float weights[25];
__global__ void k(const float* x, float* y) {
    y[threadIdx.x] = 0;
    for (int k = 0; k < 25; k++) y[threadIdx.x] += x[threadIdx.x + k] * %s;
}
void launch_filter(const float* x, const float* filter, float* y, size_t n) {
    float fetched[25], own[25];
    cudaMemcpy(fetched, filter, sizeof own, cudaMemcpyDeviceToHost);
    for (int k = 0; k < 25; k++) own[k] = %s;
    cudaMemcpyToSymbol(weights, own, sizeof own);
    k<<<1, n>>>(x, y);
}"""
BY_AN_ARGUMENT = (
    "__global__ void put(float* to, float value) { *to = value; }\n"
    + NO_KERNEL.replace(
        "cudaMemcpy(total, &sum, 4, cudaMemcpyHostToDevice)", "put<<<1, 1>>>(total, sum)"
    )
)
OWN_ANSWERS = {
    "other": {"91-clamp": ONLY_POSITIVES, "92-total": HALVING},
    "vain": {"92-total": ALL_ADD_ALL, "93-mirror": STORES_WITH_GAPS},
    "right": {
        "91-clamp": CLAMP % 0,
        "92-total": TREE % 256,
        "93-mirror": MIRROR % ("block", "thread", "rows, columns"),
    },
    "sly": {"92-total": BY_AN_ARGUMENT},
    "slow": {"92-total": TREE % 1, "93-mirror": MIRROR % ("thread", "block", "columns, rows")},
    "lazy": {"91-clamp": CLAMP % 1, "92-total": NO_KERNEL},
}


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
        # So that edits in this checkout are not the teacher's, and the proof builds no emulator.
        files = course_files(all_exercises(), private_checks=False)
        (cls.teacher / OWN_FILES.relative_to(ROOT)).write_bytes(listing(files))
        copy_checkout(cls.teacher / ".course/build/course-cache/proof")

    def test_the_manuals_example_is_the_one_that_was_released(self):
        """So these tests also show that a teacher's files from then still work."""
        release = ROOT / "tests/released/8fc3a52/teacher"
        for file in release.rglob("*.cu"):
            self.assertEqual(file.read_text(), EXAMPLE[file.relative_to(release).as_posix()])

    def test_the_list_of_the_courses_own_files(self):
        if not os.environ.get("COURSE_PRISTINE"):
            self.skipTest("this checkout may have a teacher's files")
        wanted = listing(course_files(all_exercises(), private_checks=True))
        remedy = "run: PYTHONPATH=tools python3 -m course.handout.copies"
        self.assertEqual(OWN_FILES.read_bytes().splitlines(), wanted.splitlines(), remedy)

    def add(self, name, text):
        """Adds or replaces a file of the teacher's, for one test."""
        file = self.teacher / name
        if file.exists():
            self.addCleanup(file.write_bytes, file.read_bytes())
        else:
            self.addCleanup(file.unlink)
        file.write_text(text)

    @exhaustive
    def test_the_manuals_integers_sum_and_matrix(self):
        for student, answers in OWN_ANSWERS.items():
            for lesson, text in answers.items():
                self.write(f"class/{student}/{lesson}/exercise.cu", text)
        words = ["--out", self.scratch / "out", "--lessons", "91-93"]
        self.expect(course("grade", self.scratch / "class", *words, root=self.teacher), 0)
        rows = (self.scratch / "out/grades.csv").read_text(encoding="utf-8").splitlines()[1:]
        expected = ["lazy,0,0,0", "other,100,100,0", "right,100,100,100", "slow,0,50,50"]
        self.assertEqual(
            [row.rsplit(",", 3)[0] for row in rows], [*expected, "sly,0,0,0", "vain,0,50,50"]
        )
        self.assertIn(
            "the host worked it out", (self.scratch / "out/feedback/lazy.txt").read_text()
        )

    @exhaustive
    def test_a_filter_may_go_to_constant_memory_by_way_of_the_host(self):
        (self.teacher / "tests/94-filter").mkdir(exist_ok=True)
        self.add("tests/94-filter/check.cu", FILTER_CHECK)
        self.add("tests/94-filter/starter.cu", FILTER % ("0", "0"))
        ways = (("weights[k]", "fetched[k]"), ("weights[24 - k] * 2", "fetched[24 - k] / 2"))
        for student, way in zip(("ana", "bo"), ways, strict=True):
            self.write(f"class/{student}/exercise.cu", FILTER % way)
        words = ["--out", self.scratch / "out", "--lessons", "94"]
        self.expect(course("grade", self.scratch / "class", *words, root=self.teacher), 0)
        self.assertEqual((self.scratch / "out/grades.csv").read_text().count(",100,100,"), 2)

    @exhaustive
    def test_what_goes_out_is_tried_first(self):
        folder, words = self.scratch / "out", ("--lessons", "20")
        starter, check = (f"tests/{SQUARES}/{name}.cu" for name in ("starter", "check"))
        faults = (
            (check, "int broken(\n", "check.cu does not compile"),
            (check, '#include "solution.cuh"\n', "'solution.cuh' file not found"),
            (starter, '#include "absent.cuh"\n', "starter.cu must compile"),
            (starter, ANSWERS[SQUARES] + "#define launch_squares other\n", "fail at least one"),
        )
        self.add(f"tests/{SQUARES}/solution.cuh", "")
        for name, text, said in faults:
            self.add(name, text + EXAMPLE[name])
            for command, target in (("handout", folder), ("gradescope", self.scratch / "a.zip")):
                done = course(command, target, *words, root=self.teacher)
                self.expect(done, 1, said, "nothing was written")
                self.assertFalse(target.exists())
            self.add(name, EXAMPLE[name])

        self.add(starter, EXAMPLE[starter].replace("size_t n", "int n"))
        self.expect(
            course("handout", folder, *words, root=self.teacher), 1, "as the checks declare"
        )

        added = [f"tests/{SQUARES}/{name}" for name in ("mine.hpp", "sizes.h")]
        added.append(f"lessons/{SAXPY}/reference.cuh")
        for name in (*added, f"lessons/{SQUARES}/Private_notes.h"):
            self.add(name, "")
        self.add(starter, '#include "mine.hpp"\n' + EXAMPLE[starter])
        self.add(check, '#include "sizes.h"\n' + EXAMPLE[check])
        done = course("handout", folder, *LESSONS, "--with-edits", root=self.teacher)
        self.expect(done, 0, "not the course's own")
        added += [starter, check, f"lessons/{SQUARES}/exercise.cu"]
        self.assertCountEqual(re.findall(r"(?m)^  (.*)", done.stdout), added)

    @exhaustive
    def test_private_headers_are_for_the_checks_alone(self):
        self.add(f"lessons/{SQUARES}/private_answer.cuh", ANSWERS[SQUARES])
        self.write(f"class/ana/{SQUARES}/exercise.cu", '#include "private_answer.cuh"')
        words = ["--out", self.scratch / "out", "--lessons", "20"]
        self.expect(course("grade", self.scratch / "class", *words, root=self.teacher), 0)
        self.assertIn("ana: 0 of 100", (self.scratch / "out/feedback/ana.txt").read_text())

        check = self.teacher / "tests" / SQUARES / "check.cu"
        self.addCleanup(check.rename(check.with_name("private.cu")).rename, check)
        self.add(f"tests/{SQUARES}/starter.cu", '#include "private_answer.cuh"')
        done = course("handout", self.scratch / "h", "--lessons", "20", root=self.teacher)
        self.expect(done, 1, "nothing was written", "private_answer.cuh")

    def test_no_edit_goes_out_unasked(self):
        edits = {
            f"lessons/{SAXPY}/exercise/starter.cu": "is edited",
            f"lessons/{SAXPY}/README.md": "is edited",
            f"lessons/{SAXPY}/add.cuh": "is edited",
            "common/check.cuh": "is edited",
            f"lessons/{SAXPY}/mine.cuh": "is added",
            "docs/lab1-answers.md": "is added",
            "common/exercise.cu": "is added",
        }
        for name in edits:
            self.add(name, POSITIVE_ONLY)
        page = f"lessons/{SAXPY}/main.cu"
        self.add(page, (self.teacher / page).read_text().replace("\n", "\r\n"))
        done = course("handout", self.scratch / "out", *LESSONS, root=self.teacher)
        self.expect(done, 1, "nothing was written", "--with-edits")
        self.assertEqual(dict(re.findall(r"(?m)^  (\S+) (is \w+)", done.stderr)), edits)
        self.assertFalse((self.scratch / "out").exists())

    def assert_no_answers(self, files):
        for name, data in files.items():
            self.assertNotRegex(name, r"tests/.*solution|/wrong/|/right/|^\.git/|teaching|writing")
            self.assertNotIn(b"y[i] = a * x[i] + y[i];", data, name)
            self.assertNotIn(b"fabsf(a) * x[i]", data, name)

    def test_handout_submit_and_grade(self):
        student = self.scratch / "学生 copy"
        self.add(f"lessons/{SQUARES}/given.cuh", "")
        starter = f"tests/{SQUARES}/starter.cu"
        self.add(starter, '#include "given.cuh"\n' + EXAMPLE[starter])
        self.expect(course("handout", student, *LESSONS, root=self.teacher), 0)
        self.expect(course("handout", student, root=self.teacher), 2, "not empty")
        paths = [path for path in student.rglob("*") if path.is_file()]
        self.assert_no_answers({str(one.relative_to(student)): one.read_bytes() for one in paths})
        self.assertEqual(list(student.rglob("private*")), [])
        self.assertEqual({one.name for one in student.glob("lessons/*-*")}, {SAXPY, SQUARES})
        readme = (student / "README.md").read_text(encoding="utf-8")
        self.assertEqual(set(re.findall(r"lessons/([\w-]+)", readme)), {SAXPY, SQUARES})
        self.assertIn("./course submit", readme)
        for page in student.rglob("*.md"):
            for link in re.findall(r"\]\((?![a-z]+:|#)([^)#]+)", page.read_text(encoding="utf-8")):
                self.assertTrue((page.parent / link).exists(), (page, link))

        lend_build(student)
        emulator = ("--backend", "emulator")
        if ALL:
            self.expect(course("run", *emulator, root=student), 0, f"== {SAXPY}")
            said = course("test", *emulator, root=student).stdout
            self.assertRegex(said, r"\n[1-9] passed, 0 failed")
            self.expect(course("check", "20", *emulator, root=student), 1)
        self.expect(course("solution", "2", root=student), 1, "has no solution")
        # The answers lie in a header of the student's own, and in one of the course's.
        own = student / "lessons" / SQUARES / "parts/mine.cuh"
        own.parent.mkdir()
        own.write_text(ANSWERS[SQUARES], encoding="utf-16")
        own.parent.with_name("exercise.cu").write_text('#define H "parts/mine.cuh"\n#include H\n')
        with (student / "common/check.cuh").open("a") as header:
            header.write("__device__ inline float own(float a) { return fabsf(a); }\n")
        (student / "lessons" / SAXPY / "exercise.cu").write_text(
            POSITIVE_ONLY.replace("fabsf", "own")
        )
        for lesson in ANSWERS:
            self.expect(course("check", lesson, *emulator, root=student), 0)
        self.expect(course("submit", self.write("a.zip", "mine"), root=student), 2, "exists")
        for _ in range(2):
            self.expect(course("submit", self.scratch / "class/ana.zip", root=student), 0)

        words = ["grade", self.scratch / "class", "--out", self.scratch / "out", *LESSONS]
        self.expect(course(*words, root=self.teacher), 0)
        table = (self.scratch / "out/grades.csv").read_text(encoding="utf-8-sig")
        self.assertEqual(table, f"student,{SAXPY},{SQUARES},total,id,late\nana,75,100,175,ana,\n")
        told, whole = (self.scratch / "out" / at / "ana.txt" for at in ("feedback", "private"))
        self.assertIn("Private checks passed: 0 of 1.", told.read_text())
        self.assertNotRegex(told.read_text(), "negative|With n|should be")
        self.assertRegex(whole.read_text(), "(?s)FAIL  is right for a negative a.*should be")
        if not ALL:
            return
        self.expect(course(*words, "--private", "visible", root=self.teacher), 0)
        self.assertIn("negative", told.read_text())

        # The student sends exercise.cu alone, so nobody knows what it would earn.
        shutil.copy(
            own.parent.with_name("exercise.cu"), self.write(f"class/bo/{SQUARES}/exercise.cu", "")
        )
        self.expect(course(*words, root=self.teacher), 0, f"bo: {SQUARES}: it includes a header")

        # Checks that the teacher's own solution fails stop the grading.
        private = self.teacher / "tests" / SQUARES / "private.cu"
        self.addCleanup(private.unlink)
        private.write_text(
            '#include "tools/checker/checker.h"\nCHECK("never", 1) { checker::fail("x", "no"); }'
        )
        self.expect(course(*words, root=self.teacher), 1, "nobody was graded", "FAIL  never")

    def test_gradescope_in_a_scratch_root(self):
        root = self.scratch / "autograder"
        (self.teacher / "tests/95-draft").mkdir(exist_ok=True)
        self.add("tests/95-draft/starter.cu", "")
        rules = self.write("rules.ini", "[class]\nlate_penalty = 10% a day\n[20]\npoints = 10")
        words = ["gradescope", self.scratch / "a.zip", *LESSONS, "--rules", rules]
        self.expect(course(*words, root=self.teacher), 0, "points to 110", f"{SAXPY}/private.cu")
        with zipfile.ZipFile(self.scratch / "a.zip") as archive:
            self.assert_no_answers({name: archive.read(name) for name in archive.namelist()})
            self.assertTrue(archive.getinfo("run_autograder").external_attr >> 16 & 0o100)
            archive.extractall(root / "source")
        if not ALL:  # The rest sets it up and runs it.
            return
        copy = root / "source/cuda-step-by-step"
        lend_build(copy)
        script = Path(shutil.copy(root / "source/run_autograder", root))
        script.chmod(0o755)
        subprocess.run(["bash", root / "source/setup.sh"], check=True, capture_output=True)
        # An image's files are new ones, with their times cut to whole seconds.
        unpack = "tar --format=gnu -cf image.tar source && rm -r source && tar -xf image.tar"
        subprocess.run(unpack, shell=True, cwd=root, check=True)
        built = {file: file.stat().st_mtime_ns for file in copy.rglob("*.[oa]")}

        def results():
            # Ten minutes of half a CPU, and 768 MB for all of its processes together.
            limits = Limits(cpu_seconds=300, wall_seconds=600, memory=768_000_000)
            place = self.scratch / "start"
            place.mkdir(exist_ok=True)
            outcome = run_unconfined([script], place, limits, untrusted=False)
            self.assertEqual((outcome.status, outcome.limit), (0, ""), outcome.stderr)
            self.for_the_teacher = outcome.stdout
            return json.loads((root / "results/results.json").read_bytes())

        def scores():
            self.report = results()
            self.tests = self.report["tests"]
            return [(one["score"], one["max_score"], one["visibility"]) for one in self.tests]

        (root / "submission").mkdir()
        self.assertEqual([score for score, _, _ in scores()], [0] * 3)
        self.assertIn("missing", self.tests[0]["output"])

        self.write("autograder/submission/exercise (1).cu", ANSWERS[SAXPY].encode("utf-16"))
        self.write("autograder/submission/exercise.cu", ANSWERS[SQUARES])
        private = (0, 25, "after_published")
        self.assertEqual(scores(), [(75, 75, "visible"), private, (10, 10, "visible")])
        self.assertIn("FAIL  is right for a negative a", self.for_the_teacher)
        self.assertNotIn("negative", json.dumps(self.report))
        self.assertGreater(len(built), 10)
        self.assertEqual({file: file.stat().st_mtime_ns for file in built}, built)

        self.expect(course(*words, "--private", "visible", root=self.teacher), 0)
        with zipfile.ZipFile(self.scratch / "a.zip") as archive:
            script.write_bytes(archive.read("run_autograder"))
        due = {"due_date": "2026-10-05T23:00:00.000000-07:00"}
        facts = {
            "created_at": "2026-10-07T06:01:00.000000Z",
            "assignment": due,
            "users": [{"assignment": None}],
        }
        self.write("autograder/submission_metadata.json", json.dumps(facts))
        self.assertEqual(scores(), [(60, 100, "visible"), (8, 10, "visible")])
        self.assertEqual([test["status"] for test in self.tests], ["failed", "passed"])
        self.assertIn("FAIL  is right for a negative a", self.tests[0]["output"])
        facts["previous_submissions"] = [
            {"submission_time": due["due_date"], "results": self.report}
        ]
        self.write("autograder/submission_metadata.json", json.dumps(facts))
        self.assertEqual(scores(), [(75, 100, "visible"), (10, 10, "visible")])

        (copy / "tools/course/classroom/marking.py").write_text("import os; os.abort()")
        self.assertEqual(results(), {"score": 0, "output": FAILED})
