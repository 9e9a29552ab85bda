"""A gradebook comes back as it went in, but for the marks."""

import re
from decimal import Decimal

from support import Case

from course.base.console import UsageError
from course.classroom.gradebook import Gradebook
from course.classroom.marking import Mark
from course.classroom.marks import Graded
from course.classroom.submissions import Answer, Submission

# <1> and <2> are the cells of the two students who sent work.
EXPORTS = {
    "canvas": """Student,ID,SIS User ID,SIS Login ID,Section,Lab 1 (501),Lab 2 (502),Final Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,20.00,(read only)
"Díaz, Ana",311,0077,adiaz,A,<1>,18.50,92.50
"Li, Bo",312,0078,bli,A,<2>,,
"Ng, Cy",313,0079,cng,A,4.00,EX,
""",
    "moodle": """Identifier,"Full name",Status,Grade,"Maximum Grade","Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 311","Ana Díaz","Submitted for grading",<1>,10.00,"Monday, 5 October 2026, 7:56 PM",-,"Say ""hi"",
twice"
"Participant 312","Bo Li","Submitted for grading - 1 day late",<2>,10.00,-,-,
"Participant 313","Cy Ng","No submission",4.00,10.00,-,-,
""",  # noqa: E501
    "blackboard": """"Last Name","First Name","Username","Total [Total Pts: up to 10 Score] |7","Lab 1 [Total Pts: 10 Score] |9"
"Díaz","Ana","311","","<1>"
"Li","Bo","312","","<2>"
"Ng","Cy","313","","4.00"
""",  # noqa: E501
    "brightspace": """OrgDefinedId,Last Name,First Name,Lab 1 Points Grade <Numeric MaxPoints:10 Weight:5>,End-of-Line Indicator
#311,Díaz,Ana,<1>,#
#312,Li,Bo,<2>,#
#313,Ng,Cy,4.00,#
""",  # noqa: E501
}


def separated(text, separator):
    return re.sub(r'("[^"]*")|,', lambda found: found[1] or separator, text)


def german(text):
    return re.sub(r"(\d)\.(\d\d)\b", r"\1,\2", separated(text, ";"))


SAVED_AS = {
    "exported": str.encode,
    "Excel": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "Windows": lambda text: text.encode("cp1252"),
    "Unicode text": lambda text: separated(text, "\t").encode("utf-16"),
    "semicolons": lambda text: separated(text, ";").encode("cp1252"),
    "GBK": lambda text: text.replace("Cy", "王芳").encode("gbk"),
    "a title, and empty rows": lambda text: f"sep=,\nMarks,,\n,,\n{text},,\n\n".encode(),
    "translated": lambda text: text.replace("Points Possible", "满分").encode("utf-8"),
    "no last line end": lambda text: text.rstrip().encode(),
    "IDs as numbers": lambda text: re.sub(r",(31\d),", r",\1.0,", text).encode(),
}


def with_marks(text, first="", second=""):
    return text.replace("<1>", first).replace("<2>", second)


def graded(identity, points, doubts=()):
    marks = {"01-a": (Answer("", ""), Mark(Decimal(points), ""))}
    return Graded(
        Submission("Ana Díaz" * (identity == "311") or f"s{identity} Bo Li", id=identity),
        marks,
        dict(doubts),
    )


class RoundTrip(Case):
    def fill(self, data, layout, column=None, results=None):
        self.results = results or [graded("311", 200), graded("312", 300), graded("999", 1)]
        book = Gradebook(self.write("export.csv", data))
        self.notes = book.match([result.submission for result in self.results], layout, ())
        table, notes = book.fill(book.column(column, ""), self.results, 300)
        self.notes += notes
        return table

    def test_only_the_marks_change_however_it_was_saved(self):
        for service, text in EXPORTS.items():
            for form, save in SAVED_AS.items():
                with self.subTest(service=service, form=form):
                    column = "lab 1" if service == "canvas" else None
                    table = self.fill(save(with_marks(text)), service, column)
                    self.assertEqual(table, save(with_marks(text, "6.67", "10.00")))
                    said = (
                        r"\As999 Bo Li: .*matches nobody.*\n.*Ng.*\(ID 313(\.0)?\) sent nothing.*\Z"
                    )
                    self.assertRegex("\n".join(self.notes), said)

    def test_decimal_commas_and_translated_headers(self):
        text = german(EXPORTS["moodle"]).replace("Participant ", "Teilnehmer/in")
        text = (
            "ID;Name;Status;Bewertung;Bestwertung;Abgabe;Geändert;Feedback"
            + text[text.index("\n") :]
        )
        table = self.fill(with_marks(text).encode(), "moodle")
        self.assertEqual(table.decode(), with_marks(text, "6,67", "10,00"))

    def test_a_brightspace_number_must_come_with_the_right_name(self):
        text = with_marks(EXPORTS["brightspace"]).replace("Díaz,Ana", "Park,Di")
        self.assertNotIn(b"6.67", self.fill(text, "brightspace"))

    def test_a_folder_may_bear_any_id_but_a_download_only_its_services(self):
        text, results = EXPORTS["canvas"], [graded("ADiaz", 30), graded("78", 60)]
        table = self.fill(with_marks(text), "folders", "Lab 1 (501)", results)
        self.assertEqual(table.decode(), with_marks(text, "1.00", "2.00"))
        self.assertRaisesRegex(UsageError, "nobody in", self.fill, text, "canvas", "Lab 1", results)
        twice = [graded("adiaz", 30), graded("311", 60)]
        self.assertRaisesRegex(UsageError, "both Díaz", self.fill, text, "folders", "Lab 1", twice)

    def test_a_teams_number_is_no_participants(self):
        text = (
            with_marks(EXPORTS["moodle"])
            .replace("Status", "Group")
            .replace("No submission", "Ana Díaz")
        )
        self.assertNotIn(b"6.67", self.fill(text, "moodle"))

    def test_cells_that_are_kept_or_replaced_are_named(self):
        text = EXPORTS["canvas"]
        results = [graded("311", 30), graded("312", 0, {"01-a": "why"}), graded("313", 30)]
        table = self.fill(with_marks(text, "EX", "9.00"), "canvas", "Lab 1", results)
        self.assertEqual(table.decode(), with_marks(text, "EX", "9.00").replace("4.00", "1.00"))
        self.assertRegex("\n".join(self.notes), "says EX\n.*1.00 .* of 4.00")

    def test_marks_that_are_not_numbers_are_marks_too(self):
        results = [graded("311", 0, {"01-a": "why"}), graded("312", 30)]
        table = self.fill(with_marks(EXPORTS["canvas"], "A-", "90%"), "canvas", "Lab 1", results)
        self.assertEqual(table.decode(), with_marks(EXPORTS["canvas"], "A-", "1.00"))
        self.assertRegex("\n".join(self.notes), "1.00 takes the place of 90%")
        text = EXPORTS["blackboard"]
        table = self.fill(with_marks(text, "Exempt(3.00)", "Needs Grading"), "blackboard")
        self.assertEqual(table.decode(), with_marks(text, "Exempt(3.00)", "10.00"))
        self.assertNotIn("Needs Grading", str(self.notes))

    def test_a_column_for_another_assignment_is_not_filled_unasked(self):
        book = Gradebook(self.write("export.csv", with_marks(EXPORTS["blackboard"])))
        self.assertRaisesRegex(UsageError, "no columns called 'Lab 2'", book.column, None, "Lab 2")
        self.assertEqual(book.column(None, "lab_1"), book.column("Lab 1", "Lab 2"))

    def test_what_cannot_be_filled_is_named(self):
        canvas, moodle, blackboard, _ = map(with_marks, EXPORTS.values())
        cases = (
            (canvas, "canvas", None, r"2 columns(.|\n)*--column 'Lab 2 \(502\)'"),
            (canvas, "canvas", "Lab 3", "no columns called 'Lab 3'"),
            (canvas, "moodle", "Lab 1", "from Moodle and .* from Canvas"),
            (canvas.replace("10.00", "0"), "canvas", "Lab 1", "its points are '0'"),
            (canvas.replace("10.00", '"1,000"'), "canvas", "Lab 1", "its points are '1,000'"),
            (
                re.sub(".*Points Possible.*", "", canvas),
                "canvas",
                "Lab 1",
                "no row Points Possible",
            ),
            (canvas.replace("313", "311"), "canvas", "Lab 1", "lines 4 and 6 both have the ID"),
            (canvas.replace("313", "1.23E+11"), "canvas", "Lab 1", "csv:6: .* rounded an ID"),
            (moodle.replace("Maximum Grade", "Scale"), "moodle", None, "cannot fill Grade"),
            (blackboard.replace("10 Score] |9", "10 Letter] |9"), "blackboard", None, "as Letter"),
            (b"PK\3\4", "canvas", None, "is a workbook"),
            ("name,a,b,mark\nana,1,2,3\n", "canvas", None, "no header that is known"),
            (b"", "canvas", None, "cannot be read as a CSV table"),
        )
        for data, layout, column, said in cases:
            with self.subTest(said):
                self.assertRaisesRegex(UsageError, said, self.fill, data, layout, column)
