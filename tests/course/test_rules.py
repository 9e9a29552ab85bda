"""A teacher's points and penalties, and the leads on answers that are alike."""

import re
from decimal import Decimal

from support import Case

from course.base.console import UsageError
from course.catalog.lessons import Lesson
from course.classroom.likeness import leads
from course.classroom.rules import read_rules
from course.classroom.submissions import Answer, Submission
from course.judge.explain import run_failure
from course.judge.sandbox import Limits, Outcome
from course.toolchain.diagnoses import Diagnosis

SAXPY, CHECKS = "02-many-blocks", ["a", "n = 1: b", "c"]


class Rules(Case):
    def rules(self, text):
        return read_rules(self.write("rules.ini", text))

    def points(self, text, passed, free=(), has_error=False):
        return self.rules(text).scheme(SAXPY, CHECKS).points(passed, free, has_error)

    def test_points(self):
        self.assertEqual(self.points("", ["a", "c"]), 66)
        self.assertEqual(self.points("", ["a", "c"], has_error=True), 33)
        self.assertEqual(self.points("[class]\nerror_penalty = 100%", ["a"], has_error=True), 0)
        self.assertEqual(self.points("", ["a", "c"], free=["a"]), 50)
        self.assertEqual(self.points("[2]\npoints = 10", ["a", "c"]), Decimal("6.67"))
        self.assertEqual(self.points("[2]\npoints = 10\n  C = 7,5 # most", ["a"]), Decimal("1.25"))
        self.assertEqual(self.points("[many-blocks]\na = 1\nn 1: b = 2\nc = 4", CHECKS), 7)
        self.assertEqual(self.rules("[class]\ndue = 2026-10-05\xa012:30").due.hour, 12)
        self.assertEqual(self.points("[2]\nc = 0".encode("utf-16"), ["c"]), 0)

    def test_code_that_was_stopped_for_being_slow_has_no_error(self):
        def has_error(report, kind):
            found = [Diagnosis(kind, "error", "", "", "")]
            return run_failure("a", report, found, Outcome(1, "", ""), Limits(1, 1)).diagnosed

        self.assertFalse(has_error("size 1\nchunks\n", "crash"))
        self.assertTrue(has_error("size 1\nchunks\n", "data-race"))
        self.assertTrue(has_error("size 1\n", "crash"))

    def test_each_fault_in_the_file_is_named(self):
        cases = {
            "[2]\nd = 1": "no check 'd'. It has:\n  a\n",
            "[2]\npoints = 5\na = 6": "worth 5, and .* add up to 6",
            "[2]\npoints = 5\na = 1\nn 1 b = 1\nc = 1": "worth 5, and .* add up to 3",
            "[2]\npoints = 0": "more than 0",
            "[2]\npoints = -1": "write it like 10",
            "[2]\npoints = 1\n[02]\npoints = 2": "given twice",
            "[77]\npoints = 1": "no lesson '77'",
            "[class]\ndue = 05/10/2026": "like 2026-10-05",
            "[class]\ndue = 2026-13-05": "due = 2026-13-05",
            "[class]\nlate_penalty = 0.1": "like 20%",
            "[class]\nlate_penalty = 110%": "most is 100",
            "[class]\ndeadline = 1": "takes due",
            "[marks]\nana = A": "like 17.5",
            "points = 1": "no section",
        }
        for text, said in cases.items():
            with self.subTest(text):
                self.assertRaisesRegex(UsageError, said, self.points, text, [])


class Likeness(Case):
    def leads(self, lesson, **texts):
        class_of = [Submission(name, {lesson: [Answer("", text)]}) for name, text in texts.items()]
        return leads(class_of, [lesson])

    def test_names_comments_and_spacing_hide_nothing(self):
        lesson = Lesson("09-vector-loads")
        right, starter = (lesson.tests / "solution.cu").read_text(), lesson.starter.read_text()

        def disguised(text):
            text = re.sub(r"\bquads\b", "q4", re.sub(r"\bi\b", "k", re.sub("//.*", "", text)))
            return "#include <cstdio>\n/* mine */" + text.replace(" = ", "=").replace(";", " ;\n")

        own, other = right.replace("/ 2;", "* 0.5f;"), right.replace("n / 2 :", "n >> 1 :")
        texts = {"ana": own, "bo": disguised(own), "cy": disguised(right), "di": other}
        texts["eve"] = own.replace("(stereo)[i]", "(stereo)[n]")  # Another variable is no new name.
        texts["flo"] = own.replace("threadIdx.x", "threadIdx.y")
        self.assertEqual(
            self.leads(lesson.name, **texts, ed=starter, fay=starter),
            [
                "09-vector-loads, the same as each other: ana; bo",
                "09-vector-loads, the same as a solution in tests/09-vector-loads: cy",
            ],
        )

    def test_short_answers_mean_nothing(self):
        for lesson in (SAXPY, "03-grid-stride", "19-bank-conflicts"):
            right = (Lesson(lesson).tests / "solution.cu").read_text()
            self.assertEqual(self.leads(lesson, ana=right, bo=right), [])
