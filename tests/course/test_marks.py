"""From a download to totals: a number where that is sure, and a reason where it is not.

The checks are left out. An answer earns what its comment says.
"""

import re
from decimal import Decimal
from types import SimpleNamespace

from support import Case, zipped

from course.base.console import UsageError
from course.catalog.lessons import Lesson
from course.classroom.gradebook import Gradebook
from course.classroom.marking import Mark
from course.classroom.marks import check_names, grade, notes_on_lateness
from course.classroom.rules import read_rules
from course.classroom.services import Hints
from course.classroom.submissions import collect

SAXPY, STRIDE = "02-many-blocks", "03-grid-stride"
STARTER = Lesson(SAXPY).starter.read_text()
DAILY = "[class]\ndue = 2026-10-05\nlate_penalty = 10% a day\n"
WORKSHEET = (
    "Identifier,Full name,Status,Due date,Grade,Maximum grade,Last modified (submission)\n"
    'Participant 7,Ana,Submitted for grading{},{},,10.00,"{}"\n'
    "Participant 8,Bo,No submission,-,,10.00,-\n"
)


def earning(points, lesson=SAXPY):
    return f"{Lesson(lesson).starter.read_text()}int earns_{points};\n"


def mark(_lesson, answer):
    points = re.search(r"earns_(\d+)|$", answer.text)[1]
    if points == "13":
        raise OSError("no room")
    return Mark(Decimal(points or 0), "")


class Marks(Case):
    def totals(self, files, rules="", export=None, lessons=(SAXPY,)):
        """Each student's total, or the reasons why there is none."""
        rules = read_rules(self.write("rules.ini", rules))
        grader = SimpleNamespace(mark=mark, stored=lambda *_: None, harnesses=(), calibrate=None)
        grader.on_all_cores = lambda _, work, items: {item: work(item) for item in items}
        grader.worth = dict.fromkeys(lessons, Decimal(100))
        download = self.write("download.zip", zipped(files))
        roster, submissions = collect(download, list(lessons), self.scratch / "out", Hints())
        if book := export and Gradebook(self.write("export.csv", export)):
            book.match(submissions, roster.layout, rules.marks)
        self.notes = check_names(submissions, rules)
        results = grade(submissions, grader, rules, roster.layout)
        self.notes += notes_on_lateness(results, rules, roster.layout)
        if book:
            self.table = book.fill(book.column(None, ""), results, 100)[0].decode()
        return [" ".join(one.reasons) or one.total for one in results]

    def expect_total(self, files, total, *rest, **options):
        (found,) = self.totals(files, *rest, **options)
        if isinstance(total, str):
            self.assertRegex(str(found), total)
        else:
            self.assertEqual(found, total)

    def test_older_copies_beside_the_answer_cost_nothing(self):
        own, old = f"lessons/{SAXPY}/exercise.cu", earning(30)
        for other in (
            {f"lessons/{SAXPY}/exercise_old.cu": old},
            {f"lessons/{SAXPY}/exercise (1).cu": old},
            {f"lessons/{SAXPY}/main.cu": old},
            {f"lessons/{SAXPY}/try.cu": old},
            {f"lessons/{SAXPY}/exercise.cu.bak": old},
            {f"backup/{own}": old},
            {"submission.zip": zipped({own: old})},
            {"submission.zip": zipped({own: STARTER})},
            {"notes.rar": ""},
        ):
            with self.subTest(list(other)):
                files = {own: earning(100)} | other
                self.expect_total({f"ana/{name}": text for name, text in files.items()}, 100)
                self.expect_total({"lee_441_901_work.zip": zipped(files)}, 100)
        uploads = {"a_441_901_exercise.cu": earning(100), "a_441_902_exercise_old.cu": old}
        uploads |= {"b_442_903_exercise.cu": old, "b_442_904_exercise-1.cu": earning(100)}
        self.assertEqual(self.totals(uploads), [100, 100])
        self.expect_total({"ana/exercise.cu": STARTER + "// Ana", "ana/solution.cu": old}, 30)

    def test_where_another_reading_earns_more_there_is_no_number(self):
        for other, said in (
            (
                {"ana/exercise_final.cu": earning(100)},
                "exercise.cu earns 30, and exercise_final.cu 100",
            ),
            ({"ana/submission.zip": zipped({"exercise.cu": earning(100)})}, "earns 30"),
            ({"ana/final.rar": ""}, "final.rar is not opened"),
            ({"ana/final.zip": "damaged"}, "not a readable zip"),
            ({"ana/exercise.cu": earning(13)}, "the grader failed: no room"),
        ):
            self.expect_total({"ana/exercise.cu": earning(30)} | other, said)
        team = {f"{who}/exercise.cu": earning(n) for who, n in (("ana", 100), ("bo", 30))}
        self.expect_total({"team_441_901_work.zip": zipped(team)}, "earns 100")
        self.expect_total({"ana/report.pdf": ""}, "no answer")

    def test_no_answer_or_header_is_passed_over_in_silence(self):
        both, first = {"lessons": (SAXPY, STRIDE)}, {"ana/exercise.cu": earning(100)}
        self.expect_total({"ana/lab.cu": earning(100) + earning(100, STRIDE)}, 200, **both)
        self.expect_total(first | {"ana/ex3.txt": earning(30, STRIDE)}, 130, **both)
        self.expect_total(first | {"ana/lesson3.pdf": ""}, "lesson3.pdf is not", **both)
        own = {f"ana/{SAXPY}/exercise.cu": '#include "mine.h"\n' + earning(30)}
        own |= {f"ana/{SAXPY}/mine.h": "int a;"}
        self.expect_total(own | {"ana/other.h": "", "ana/copy/mine.h": "int a;"}, 30)
        for other in ("ana/fixed/mine.h", "ana/check.cuh"):
            self.expect_total(own | {other: "int b;"}, "may be the one meant")

    def test_an_exercise_that_was_not_done_is_a_sure_zero(self):
        both = {"lessons": (SAXPY, STRIDE)}
        self.expect_total({"ana/exercise.cu": earning(30), "ana/report.pdf": ""}, 30, **both)
        self.expect_total({"ana/exercise.cu": STARTER, "ana/hello.cu": "int x;"}, 0)
        self.expect_total({"ana/exercise.cu": earning(30), "ana/b.cu": "int x;"}, "b.cu is", **both)

    def test_the_latest_attempt_counts_and_is_late_from_when_it_first_came(self):
        names = (
            "Lab_ana_attempt_2026-10-{:02}-13-26-00_exercise.cu",
            "441-9 - Ana Lee - Oct {}, 2026 126 PM/exercise.cu",
        )
        for attempts, total in (
            ({5: earning(100), 9: earning(100).replace("\n", "\r\n")}, 100),
            ({5: earning(30), 7: earning(100), 9: earning(100)}, 80),
            ({4: earning(100), 5: earning(30)}, 30),
            ({5: earning(100), 9: earning(100, STRIDE)}, 120),
            ({5: earning(100), 9: earning(0, STRIDE)}, 100),
            ({4: earning(100), 5: STARTER}, "an earlier one an answer"),
            ({30: earning(100)}, 0),
        ):
            for name in names:
                with self.subTest(name, days=list(attempts)):
                    files = {name.format(day): text for day, text in attempts.items()}
                    self.expect_total(files, total, DAILY, lessons=(SAXPY, STRIDE))
        late = {"Lab_ana_attempt_2026-10-05-23-59-59_exercise.cu": earning(100)}
        self.expect_total(late, 100, DAILY)
        self.expect_total(late, 90, DAILY.replace("10-05", "10-05 23:58"))
        self.expect_total(late, 90, DAILY.replace("10-05", "10-01").replace(" a day", ""))
        self.expect_total(late, 70, DAILY + "[days late]\nANA = 3")
        french = {"441-9 - Ana - 5 octobre 2026 1326/exercise.cu": earning(100)}
        self.expect_total(french, "time of sending cannot be read", DAILY)
        self.expect_total(french, 100)

    def test_moodles_dates(self):
        files = {"Ana_7_assignsubmission_file/exercise.cu": earning(100)}
        sent, own = "Tuesday, 13 October 2026, 2:00 AM", '"Monday, 12 October 2026, 11:59 PM"'
        until = " - Extension granted until: 10 October 2026 11:59 PM - 2 days late"
        for cells, total in (
            ((" - 2 hours 1 min late", own, sent), 90),
            (("", own, "Monday, 12 October 2026, 19:56"), 100),
            ((" - 7 days late", "-", sent), 20),
            ((until, "-", sent), 70),
            (("", "-", sent), "8 days late by your rules, and on time in Moodle"),
            (("", "12/10/26", sent), "cannot be read"),
            ((" - 1 day late", "-", "13/10/26"), "by how many days"),
        ):
            with self.subTest(cells):
                self.expect_total(files, total, DAILY, WORKSHEET.format(*cells))
                cell = "" if isinstance(total, str) else f"{total / 10:.2f}"
                self.assertIn(f',{cell},10.00,"', self.table)

    def test_canvas_says_only_that_work_is_late(self):
        files = {"lee_LATE_441_901_exercise.cu": earning(100)}
        self.expect_total(files, "by how many days", DAILY)
        self.expect_total(files, 100)
        self.assertEqual(self.notes, [])
        self.expect_total(files, 80, DAILY + "[days late]\n441 = 2")
        self.expect_total(files, 90, DAILY.replace(" a day", ""))
        self.assertIn("penalised twice", self.notes[0])

    def test_a_mark_by_hand_stands_in_for_any_other(self):
        files = {"Ana_7_assignsubmission_file/exercise.rar": ""}
        export = WORKSHEET.format(" - 1 day late", "-", "-")
        self.assertEqual(self.totals(files, DAILY + "[marks]\n7 = 85\nbo = 50%", export), [85, 50])
        self.assertEqual(re.findall(r",([\d.]*),10.00", self.table), ["8.50", "5.00"])

    def test_a_line_of_the_rules_must_name_one_student_once(self):
        files = {f"lee_{n}_9{n}_exercise.cu": earning(100) for n in (441, 442)}
        for rules, said in (
            ("[days late]\n441 = 1\nlee (441) = 2", "keep one line"),
            ("[days late]\nDíaz = 1", "nobody in this class"),
            ("[marks]\nlee = 1", "nobody in this class"),
            ("[marks]\n441 = 101", "more than the total of 100"),
        ):
            self.assertRaisesRegex(UsageError, said, self.totals, files, rules)
        export = (
            'Student,ID,Section,Lab (1)\nPoints Possible,,,10\n"Lee, A",441,,\n"Lee, A",442,,\n'
        )
        self.assertRaisesRegex(
            UsageError, "fits two", self.totals, files, "[marks]\nLee, A = 1", export
        )
        self.totals(files, "[days late]\n441 = 1\ncy = 1")
        self.assertRegex("\n".join(self.notes), "names cy.*\n.*no `late_penalty`")
