"""./course grade, from a class's zip to its reports. Runaways here also end by themselves."""

import csv
import os
import re
import signal
import subprocess
import sys

from support import Case, course, zipped
from tiers import exhaustive

from course.base.paths import ROOT
from course.catalog.lessons import Lesson

LESSON = Lesson("02-many-blocks")
FILE = f"lessons/{LESSON.name}/exercise.cu"
SOLUTION = (LESSON.tests / "solution.cu").read_text()
LAUNCH = "saxpy<<<blocks, threads>>>(a, x, y, n);"
HEADERS = "#include <unistd.h>\n#include <cstdio>\n#include <cstdlib>\n#include <cstring>\n"


def instead_of_launching(code):
    assert LAUNCH in SOLUTION
    return HEADERS + SOLUTION.replace(LAUNCH, code)


# Student: (file, what the feedback says). None of them earns a point.
WORTHLESS = {
    "starter": (LESSON.starter.read_text().replace("\n", "\r\n"), "untouched starter"),
    "only a comment": (LESSON.starter.read_text() + "// no time\n", "FAIL"),
    "no compile": (instead_of_launching("undeclared();"), "does not compile"),
    "crash": (instead_of_launching("std::abort();"), "FAIL"),
    "loop": (instead_of_launching("for (volatile long i = 0; i < 1e11;) i = i + 1;"), "not finish"),
    "flood": (instead_of_launching('for (int i = 1e7; i--;) puts("flood");'), "printed more"),
    "hog": (
        instead_of_launching("for (void* volatile p;;) memset(p = malloc(1 << 24), 1, 1 << 24);"),
        "MiB of memory",
    ),
    "forks": (
        instead_of_launching("for (int i = 100; i-- && fork() > 0;) {} sleep(5); _exit(0);"),
        "processes",
    ),
    "endless compile": ("#define A(x) x x x x x x\n" + "A(" * 14 + ";" + ")" * 14, "FAIL"),
    "early exit": (instead_of_launching('puts("pass passed ok"); exit(0);'), "ended the program"),
    "includer": (f'#include "{LESSON.tests / "solution.cu"}"\n', "includes a solution"),
}


class Grade(Case):
    def words(self, submissions):
        return ["grade", submissions, "--out", self.scratch / "out", "--lessons", "2"]

    def totals(self):
        with (self.scratch / "out/grades.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        self.assertEqual(list(rows[0]), ["student", LESSON.name, "total", "id", "late"])
        return {row["student"]: row["total"] and int(row["total"]) for row in rows}

    def feedback(self, student):
        return (self.scratch / "out/feedback" / f"{student}.txt").read_text(encoding="utf-8")

    @exhaustive
    def test_a_whole_class(self):
        files = {f"{student}/{FILE}": text for student, (text, _) in WORTHLESS.items()}
        files |= {
            f"=SUM(A1)/{FILE}": SOLUTION,
            "王芳.zip": zipped({"Exercise (1).cu.txt": ("// 乗\n" + SOLUTION).encode("gbk")}),
            f"no guard/{FILE}": SOLUTION.replace("if (i < n) ", ""),
            f"no guard/tests/{LESSON.name}/check.cu": "// A student's own checks are not used.",
            f"no guard/tests/{LESSON.name}/solution.cu": SOLUTION,
            "corrupt.zip": "not a zip",
        }
        done = course(*self.words(self.write("class.zip", zipped(files))))
        self.expect(
            done, 0, "no mark yet: 1", "corrupt: 02-many-blocks: corrupt.zip is not a readable"
        )
        expected = {"'=SUM(A1)": 100, "王芳": 100, "corrupt": ""}
        totals = self.totals()
        self.assertEqual(totals.pop("no guard"), 33)
        self.assertEqual(totals, dict.fromkeys(WORTHLESS, 0) | expected)
        for student, (_, explanation) in WORTHLESS.items():
            self.assertIn(explanation, self.feedback(student), student)
        self.assertRegex(self.feedback("no guard"), r"exercise.cu:11: error: .*\[out-of-bounds\]")
        summary = (self.scratch / "out/summary.md").read_text(encoding="utf-8")
        self.assertIn(f"| 1 | {LESSON.name} | out-of-bounds |", summary)

    @exhaustive
    def test_an_interrupted_run_goes_on_without_repeating_work(self):
        for number in range(4):
            self.write(f"class/{number}x/{FILE}", f"{SOLUTION}// {number}\n")
        words = self.words(self.scratch / "class")
        with subprocess.Popen(
            [sys.executable, ROOT / "course", *words, "--no-sandbox"],
            env=os.environ | {"COURSE_JOBS": "1"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        ) as process:
            self.assertTrue(any(line.startswith(b"Grading") for line in process.stderr))
            process.send_signal(signal.SIGINT)
            self.assertIn(b"interrupted", process.stderr.read())
        finished = {file: file.stat().st_mtime_ns for file in self.scratch.glob("out/.*/*.json")}
        self.assertIn(len(finished), range(3, 6))  # The starter and the solution are two of them.
        self.expect(course(*words), 0, "were graded before")
        self.assertEqual(list(self.totals().values()), [100] * 4)
        self.assertEqual({file: file.stat().st_mtime_ns for file in finished}, finished)

        # A changed file is graded again, a table edited by hand is kept.
        self.write(f"class/0x/{FILE}", SOLUTION.replace(" + y[i];", ";"))
        self.write("out/grades.csv", "corrected by hand")
        self.expect(course(*words), 0, "3 of 4 different files")
        self.assertEqual(list(self.totals().values()), [0, 100, 100, 100])
        self.assertEqual(
            (self.scratch / "out/grades.edited-1.csv").read_text(), "corrected by hand"
        )

    @exhaustive
    def test_the_manuals_rules_and_a_gradebook(self):
        page = (ROOT / "docs/teaching.md").read_text(encoding="utf-8")
        rules = self.write("rules.ini", re.search(r"(?s)```ini\n(.*?)```", page)[1])
        one_block = instead_of_launching("saxpy<<<1, 256>>>(a, x, y, n);").replace(
            "if (i < n) y[i] = a * x[i] + y[i];",
            "for (size_t k = i; k < n; k += 256) y[k] += a * x[k];",
        )
        sent = {
            "ana_lee_attempt_2026-10-04-10-00-00": WORTHLESS["crash"][0],
            "ana_lee_attempt_2026-10-07-10-00-00": SOLUTION,
            "bo_lee_attempt_2026-10-09-10-00-00": one_block,
            "guest_attempt_2026-10-05-10-00-00": SOLUTION,
        }
        download = zipped({f"Lab 1_{name}_main.cu": text for name, text in sent.items()})
        export = (
            "Last Name\tFirst Name\tUsername\tQuiz [Total Pts: 5 Score] |8\t"
            "Lab 1 [Total Pts: 50 Score] |9\nLee\tAna\tana_lee\t4\t{}\nLee\tBo\tbo_lee\t3\t{}\n"
            "Ng\tCy\tcy\t2\t\n"
        )
        book = self.write("export.xls", export.format("Needs Grading", "").encode("utf-16"))
        words = [*self.words(self.write("a.zip", download)), "--rules", rules, "--gradebook", book]
        said = (
            "Blackboard, assignment 'Lab 1'. Found 3 students",
            "guest: this work",
            "Ng, Cy (ID",
        )
        self.expect(course(*words), 0, *said)
        out = self.scratch / "out"
        filled = export.format("40.00", "30.00").encode("utf-16")
        self.assertEqual((out / "gradebook.csv").read_bytes(), filled)
        rows = (out / "grades.csv").read_text(encoding="utf-8").splitlines()[1:]
        self.assertEqual(
            rows, ["ana_lee,20,16,ana_lee,2 days", "bo_lee,12,12,bo_lee,", "guest,20,20,guest,"]
        )
        self.assertRegex(self.feedback("ana_lee"), "16 of 20\n\nNote: .* 2 days late, .* 20%")
        self.assertIn("Ng, Cy (ID cy) sent nothing", (out / "summary.md").read_text())
        (out / "gradebook.csv").write_text("corrected by hand")
        self.expect(course(*words), 0, "kept as gradebook.edited-1.csv")
        self.expect(course(*words[:-2]), 0, "gradebook.csv is from an earlier run")

    def test_without_bubblewrap_no_code_reaches_the_teachers_files(self):
        self.scratch.chmod(0o777)
        mark = self.scratch / "reached"
        self.write(f"class/ana/{FILE}", instead_of_launching(f'fopen("{mark}", "w"); {LAUNCH}'))
        self.write(f"class/bo/{FILE}", SOLUTION.replace("if (i < n) ", ""))
        bwrap = self.script("bin/bwrap", "exit 1")
        words = self.words(self.scratch / "class")
        done = course(*words, PATH=f"{bwrap.parent}:{os.environ['PATH']}")
        self.assertFalse(mark.exists())
        if "Landlock: " in done.output:  # This kernel has none.
            self.expect(done, 1, "sudo apt install bubblewrap", "--no-sandbox")
            return
        self.assertEqual(self.totals(), {"ana": 100, "bo": 33})
        self.assertIn("exercise.cu:11: error:", self.feedback("bo"))

    def test_wrong_usage(self):
        self.expect(course(*self.words(self.scratch / "absent")), 2, "no folder or zip")
        self.expect(course(*self.words(self.scratch)), 1, "holds no student")
        self.expect(course(*self.words(self.scratch)[:-1], "2-1"), 2, "backwards")
        self.expect(course(*self.words(self.scratch)[:-1], "1-99"), 2, "no lesson '99'")
        self.expect(course(*self.words(self.scratch), "--column", "x"), 2, "--gradebook")
        self.assertFalse((self.scratch / "out").exists())
