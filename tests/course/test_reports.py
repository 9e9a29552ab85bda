"""grades.csv, feedback and the summary."""

import codecs
import csv
from decimal import Decimal

from support import Case

from course.classroom.marking import Mark
from course.classroom.marks import Graded
from course.classroom.reports import summary, write_reports
from course.classroom.submissions import Answer, Submission


def graded(student, points=100, mistakes=(), **doubts):
    mark = Mark(Decimal(points), "why\033[2J", mistakes)
    return Graded(
        Submission(student, id=student), {"01-a": (Answer("exercise.cu", ""), mark)}, doubts
    )


class Reports(Case):
    def report(self, *results):
        worth = dict.fromkeys(["01-a", "02-b"], Decimal(100))
        write_reports(self.scratch, results, worth, summary(results, worth, "", [], []))
        with (self.scratch / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file))

    def test_the_table(self):
        rows = self.report(graded('王芳, "Fang"', 40))
        self.assertEqual(rows[0], ["student", "01-a", "02-b", "total", "id", "late"])
        self.assertEqual(rows[1:], [['王芳, "Fang"', "40", "0", "40", '王芳, "Fang"', ""]])
        self.assertTrue((self.scratch / "grades.csv").read_bytes().startswith(codecs.BOM_UTF8))

    def test_a_doubt_leaves_cells_empty_and_names_the_student(self):
        rows = self.report(graded("ana", **{"02-b": "a.rar is not opened"}))
        self.assertEqual(rows[1], ["ana", "100", "", "", "ana", ""])
        said = "(?s)## No mark yet.*- ana: 02-b: a.rar is not opened"
        self.assertRegex((self.scratch / "summary.md").read_text(), said)
        self.assertIn("ana: no mark yet", (self.scratch / "feedback/ana.txt").read_text())

    def test_formulas_stay_text(self):
        names = ["=SUM(A1)", "+1", "-1", "@x", " =1", "＝1"]
        rows = self.report(*map(graded, names))
        self.assertEqual([(row[0], row[4]) for row in rows[1:]], [(f"'{n}",) * 2 for n in names])

    def test_every_student_has_a_file_of_their_own_and_no_one_else_has(self):
        self.report(graded("gone"))
        self.write("feedback/my notes.txt", "the teacher's")
        self.report(graded("Ana"), graded("ana"), graded("a:b"))
        names = {path.name for path in (self.scratch / "feedback").iterdir()}
        self.assertEqual(names, {"Ana.txt", "ana (2).txt", "a_b.txt", "my notes.txt"})
        text = (self.scratch / "feedback/Ana.txt").read_text()
        self.assertRegex(text, r"(?s)01-a: 100 of 100.*why\?\[2J.*02-b: 0 of 100.*missing")

    def test_the_summary_counts_students_and_names_what_is_missing(self):
        self.report(graded("ana", 0, ["rare", "common", "common"]), graded("bo", 50, ["common"]))
        text = (self.scratch / "summary.md").read_text()
        self.assertIn("| 01-a | 25 | 0 | 0 |", text)
        self.assertIn("| 2 | 01-a | common |\n| 1 | 01-a | rare |", text)
        self.assertIn("- bo: 02-b: missing", text)
