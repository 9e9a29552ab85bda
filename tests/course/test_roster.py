"""Who is who in a download: no two students are merged, and none is split."""

import contextlib
import random
import string

from support import Case, zipped
from tiers import ALL

from course.base.console import UsageError
from course.catalog.lessons import Lesson, all_exercises
from course.classroom.roster import find_students
from course.classroom.services import FOLDERS, SERVICES, Hints
from course.classroom.submissions import collect

LESSONS = [lesson.name for lesson in all_exercises()]
SAXPY, STRIDE = "02-many-blocks", "03-grid-stride"
RIGHT = {name: (Lesson(name).tests / "solution.cu").read_text() for name in (SAXPY, STRIDE)}
WHEN = "attempt_2026-10-05-19-56-31"
ZIP = zipped({"exercise.cu": RIGHT[SAXPY]})

WORDS = ["ana", "lee", "bo", "a", "CS", "4230", "001", "Lab1", "lab", "2", "02", "attempt"]
WORDS += ["late", "anon", "ex3", "main", "exercise", "20261005", "王", "Díaz"]
TITLES = ("Lab 1", "CS_4230_001_Lab1", "hw_2_attempt", "2026_10_05", "Lab 1: c = a + b", "x")
FILES = (
    "exercise.cu|main.cu|submission.zip|03_grid.cu|lab_20261005_1530_final.zip|2026_10_05.zip|"
    f"a_123_456_b.cu|LATE_exercise-1.cu|Lab 1_x_{WHEN}_y.cu|1_question_2_3_x.cu|report.pdf|"
    "Bo_7_assignsubmission_file_z.cu"
).split("|")


def awkward(chance, separators):
    words = chance.choices(WORDS, k=chance.randint(1, 3))
    return words[0] + "".join(chance.choice(separators) + word for word in words[1:])


def made_up(layout, chance):
    """Each file's name and its sender's ID, and the title."""
    title, count = chance.choice(TITLES), chance.randint(2, 8)
    users = sorted({awkward(chance, "-" if layout in FOLDERS else "_-.") for _ in range(count)})
    uploads = iter(chance.sample(range(9_000_000, 9_999_999), 100))
    files = {}
    for user, number in zip(users, chance.sample(range(100, 99_999), len(users)), strict=True):
        late, code = (
            chance.choice(["", "LATE_"]),
            "".join(chance.choices(string.ascii_letters, k=5)),
        )
        name = chance.choice(
            ["leeana", "leeana", "libo", "王芳", "late", "anon", "team_2", "o_neil"]
        )
        for file in ["exercise (1).cu", *chance.sample(FILES, chance.randint(0, 3))]:
            when = f"attempt_2026-10-0{chance.randint(1, 9)}-19-56-31"
            path, identity = {
                "canvas": (f"{name}_{late}{number}_{next(uploads)}_{file}", number),
                "anonymous": (f"{late}anon_{code}_{next(uploads)}_{file}", code),
                "moodle": (
                    f"{name}_{number}_assignsubmission_file{chance.choice('/_')}{file}",
                    number,
                ),
                "blackboard": (f"{title}_{user}_{when}_{file}", user),
                "github": (f"{title}-submissions/{title}-{user}/{file}", user),
                "brightspace": (f"{number}-77 - {name} - Oct 5, 2026 926 PM/{file}", number),
                "classroom50": (f"o_submissions_2026_10_05_T_19_56_31/cs-1-{user}/{file}", user),
                "folders": (f"{user}/{file}", user),
            }[layout]
            files[path] = str(identity)
    return files, title


class Who(Case):
    def roster(self, files, stack=None, **hints):
        files = files if isinstance(files, dict) else dict.fromkeys(files, ZIP)
        with contextlib.ExitStack() as own:
            path = self.write("download.zip", zipped(files))
            return find_students(path, LESSONS, stack or own, Hints(**hints))

    def ids(self, files, **hints):
        return [student.id for student in self.roster(files, **hints).students]

    def test_seeded_classes_are_neither_merged_nor_split(self):
        for layout in (*SERVICES, "anonymous", "folders"):
            stops, seeds = 0, 300 if ALL else 30
            for seed in range(seeds):
                files, title = made_up(layout, random.Random(seed))
                senders = set(files.values())
                with self.subTest(layout=layout, seed=seed), contextlib.ExitStack() as stack:
                    try:
                        roster = self.roster(files, stack)
                        if roster.layout == "one" and len(senders) > 1:  # Such as Lab1/ and ex3/.
                            self.assertTrue(roster.students[0].may_be_several)
                            raise UsageError
                    except UsageError:
                        stops += 1
                        option = "one" if (layout, len(senders)) == ("folders", 1) else layout
                        title = "cs-1" if layout == "classroom50" else title
                        roster = self.roster(files, stack, layout=option, title=title)
                    # Each file holds its sender's ID.
                    read = [
                        {one.read(99).decode() for one in who.entries} for who in roster.students
                    ]
                    self.assertCountEqual(read, [{sender} for sender in senders], files)
                    if roster.title in ("", title, "cs-1"):
                        self.assertEqual([{who.id} for who in roster.students], read, files)
            self.assertLess(stops, seeds / (2 if layout == "folders" else 5), layout)

    def test_downloads_as_the_services_name_them(self):
        three = ("aright", "bwrong", "cnone")
        repositories = [f"lab1-submissions/lab1-{name}/exercise.cu" for name in three]
        cases = {
            "Blackboard, assignment 'Lab 1'. Found 2": (
                [f"Lab 1_{name}_{WHEN}_submission.zip" for name in ("ana_lee", "bo_lee")],
                ["ana_lee", "bo_lee"],
            ),
            "assignment 'CS_4230_001_Lab1'. Found 3": (
                [f"CS_4230_001_Lab1_{name}_{WHEN}_submission.zip" for name in three],
                list(three),
            ),
            "GitHub Classroom, assignment 'lab1'. Found 3": (repositories, list(three)),
            "Classroom 50, assignment 'cs-lab1'. Found 3": (
                [f"uni_submissions_2026_10_05_T_19_56_31/cs-lab1-{name}/a.cu" for name in three],
                list(three),
            ),
            "Classroom 50, assignment 'cs-lab1'. Found 1": (
                ["cs-lab1_submissions_2026_10_05_T_19_56_31/cs-lab1-ana-lee/a.cu"],
                ["ana-lee"],
            ),
            "Brightspace. Found 2": (
                [
                    "4417-902 - Ana Lee-Kim - Sep 24, 2026 926 PM/exercise.cu",
                    "4417-902 - Ana Lee-Kim - Sep 25, 2026 1102 AM/exercise.cu",
                    "4418-902 - Bo Li - 24 septembre 2026 2126 - submission.zip",
                    "index.html",
                ],
                ["4417", "4418"],
            ),
            "Canvas. Found 1 student.": (
                ["anon_aB3xZ_9900100_exercise.cu", "anon_aB3xZ_9900101_exercise-1.cu"],
                ["aB3xZ"],
            ),
            "Blackboard, assignment 'Lab 1'. Found 1": (
                [f"Lab 1_aright_{WHEN}_lab_20261005_1530_final.zip", f"Lab 1_aright_{WHEN}.txt"],
                ["aright"],
            ),
        }
        for said, (names, ids) in cases.items():
            self.assertIn(said, self.roster(names).describe())
            self.assertEqual(self.ids(names), ids)

    def test_names_that_only_look_like_a_services(self):
        self.assertEqual(self.ids(["w/lab1-ana/a.cu", "w/lab1-bo/a.cu"]), ["lab1-ana", "lab1-bo"])
        self.assertEqual(self.ids(["ana/02_saxpy/main.cu", "ana/03_stride/main.cu"]), ["ana"])
        self.assertEqual(self.ids(["lab1_ana.cu", "lab2_ana.cu", "lab1_bo.cu"]), ["ana", "bo"])
        beside = [f"CS_4230_101_{name}_{WHEN}_a.cu" for name in ("ana", "bo")]
        self.assertEqual(self.ids([*beside, "CS_4230_101_marks.csv"]), ["ana", "bo"])
        numbered = ["ana/ex_2_1_a.cu", "ana/ex_3_1_b.cu", "bo/exercise.cu"]
        self.assertEqual(self.ids(numbered), ["ana", "bo"])
        inner = zipped({f"Lab_{name}_{WHEN}_a.cu": "" for name in ("ana", "bo")})
        self.assertEqual(self.ids({"gradebook_202610_12345_Lab.zip": inner}), ["ana", "bo"])
        own = zipped({"old/exercise.cu": "", "new/exercise.cu": ""})
        self.assertEqual(self.ids({"leeana_4417_90211_work.zip": own}), ["4417"])

    def test_downloads_beside_each_other_are_one_class(self):
        first, second = (
            {f"a_{n}_9{n}_exercise.cu": "" for n in ids} for ids in ((441, 442), (443, 444))
        )
        unzipped = {f"submissions/{name}": "" for name in first}
        cases = (
            unzipped | {"submissions.zip": zipped(first), "solution.cu": ""},
            first | {"submissions.zip": zipped(first)},
            {"a_441_9441_exercise.cu": "", "late/a_442_9442_exercise.cu": ""},
            {"a_441_9441_exercise.cu": "", "a_441_9442_report.pdf": "", "a_442_9443_main.cu": ""},
        )
        for files in cases:
            self.assertEqual(self.ids(files), ["441", "442"], files)
        self.assertEqual(len(self.ids({"a.zip": zipped(first), "b.zip": zipped(second)})), 4)
        self.assertEqual(self.ids(["lee_441_901_exercise.cu", "lee_441_902_report.pdf"]), ["441"])

    def test_what_is_ambiguous_stops_and_an_option_settles_it(self):
        cases = (
            (["cs_4230_101_ana.zip", "cs_4230_101_bo.zip"], {"layout": "folders"}, 2),
            (["lab_20261005_1530_ana.zip", "lab_20261005_1545_bo.zip"], {"layout": "folders"}, 2),
            (
                ["a_441_901_exercise.cu", "a_441_902_main.cu", "b.zip", "c.zip", "d.zip"],
                {"layout": "canvas"},
                4,
            ),
            (["bo.zip", "bo-2.zip"], {"layout": "folders"}, 2),
            (["ana/a.cu", "ana_resubmit/a.cu"], {"layout": "folders"}, 2),
            (["x_02.cu", "x_03.cu"], {"layout": "folders"}, 2),
            (["ana_saxpy.cu", "ana_stride.cu"], {"layout": "folders"}, 2),
            (["ana_ex2.cu", "ana_ex3_final.cu"], {"layout": "folders"}, 2),
            (["lessons/exercise.cu", "ana/exercise.cu"], {"layout": "one"}, 1),
            (["cs_4230_101_ana.zip", "cs_4230_102_bo.zip"], {"layout": "canvas"}, 1),
            (["4230_1001_submission.zip", "4230_1002_submission.zip"], {"layout": "folders"}, 2),
            (["ana.zip", "ana (1).zip"], {"layout": "folders"}, 2),
            (["Ana_exercise2.cu", "ana_exercise3.cu"], {"layout": "folders"}, 2),
            ([f"Lab_1_ana_{WHEN}_a.cu", f"Lab_2_ana_{WHEN}_a.cu"], {"title": "Lab_2"}, 1),
            (["cs_lab1_ana.cu", "cs_lab1_bo.cu"], {"layout": "folders"}, 2),
            ([f"Lab_ana_lee_{WHEN}_a.cu"], {"title": "Lab"}, 1),
            ([f"Lab 1_ana_{WHEN}_a.cu", f"Lab 2_ana_{WHEN}_a.cu"], {"title": "Lab 2"}, 1),
            (
                [f"Lab_{who}_{WHEN}_Bo_3_assignsubmission_file.zip" for who in ("ana", "bo")],
                {"layout": "blackboard"},
                2,
            ),
        )
        for names, hints, count in cases:
            with self.subTest(names):
                self.assertRaisesRegex(UsageError, f"--{min(hints)}", self.roster, names)
                self.assertEqual(len(self.ids(names, **hints)), count)
        self.assertRaisesRegex(UsageError, "by Moodle", self.roster, ["a.zip"], layout="moodle")

    def test_a_receipt_or_the_gradebook_shows_where_the_title_ends(self):
        files = {f"Lab_ana_{name}_{WHEN}_a.cu": "" for name in ("kim", "lee")}
        self.assertEqual(self.ids(files, is_enrolled="ana_lee".__eq__), ["ana_kim", "ana_lee"])
        either = {"ana_lee", "lee"}.__contains__
        self.assertRaisesRegex(UsageError, "--title", self.roster, files, is_enrolled=either)
        files[f"Lab_ana_lee_{WHEN}.txt"] = "Name: Ana (Nita) Lee (ana_lee)\r\nAssignment: Lab\r\n"
        self.assertEqual(self.ids(files), ["ana_kim", "ana_lee"])
        top = "uni_submissions_2026_10_05_T_19_56_31"
        files = {f"{top}/cs-lab-ana-{name}/a.cu": "" for name in ("kim", "lee")}
        files[f"{top}/scores.csv"] = "username,score\nAna-Kim,1\nana-lee,2\n"
        self.assertEqual(self.ids(files), ["ana-kim", "ana-lee"])

    def collect(self, files, **hints):
        path = self.write("download.zip", zipped(files))
        return collect(path, [SAXPY, STRIDE], self.scratch / "out", Hints(**hints))[1]

    def unsure(self, files, **hints):
        return {one.student for one in self.collect(files, **hints) if one.unsure}

    def test_a_class_under_numbers_is_not_taken_for_one_student(self):
        files = {f"week/0{n}/exercise.cu": f"{RIGHT[SAXPY]}// {n}" for n in (1, 2)}
        self.assertEqual(self.unsure(files), {"week"})
        self.assertEqual([one.id for one in self.collect(files, layout="folders")], ["01", "02"])
        self.assertEqual([one.id for one in self.collect(files, layout="one")], ["week"])

    def test_several_students_in_a_folder_get_no_mark_as_one(self):
        def work(*places):
            return {f"{place}/exercise.cu": RIGHT[SAXPY] for place in places}

        others = work("di", "ed", "flo", "gus")
        github = work("lab1-submissions/lab1-ana", "lab1-submissions/lab1-bo")
        canvas = {f"a_{n}_9{n}_exercise.cu": RIGHT[SAXPY] for n in (441, 442, 443)}
        loose = {f"late/{n}_exercise2.cu": f"{RIGHT[SAXPY]}// {n}" for n in "xy"}
        by_lesson = {f"{at}/{who}.cu": f"{RIGHT[at]}// {who}" for at in RIGHT for who in "xy"}
        cases = (
            (work("late/ana", "late/bo") | others, {"late"}),
            (github | others, {"lab1-submissions"}),
            ({"lab1-submissions.zip": zipped(github)} | others, {"lab1-submissions"}),
            (work("A/ana", "A/bo", "B/cy"), {"A"}),
            (work("week1/ana", "week1/bo", "week2/ana", "week2/bo"), {"week1", "week2"}),
            (loose | others, {"late"}),
            (
                {"late/bo_exercise.cu": RIGHT[SAXPY], "late/cy.cu": RIGHT[SAXPY] + ";"} | others,
                {"late"},
            ),
            ({f"late/{n}.zip": ZIP for n in "xy"} | canvas, {"late"}),
            (by_lesson, {"download"}),
            (work("ana", "ana/old", "ana/old/older", "bo"), set()),
            (canvas | {"team_444_9444_work.zip": zipped(work("ana", "bo"))}, set()),
        )
        for files, unsure in cases:
            with self.subTest(list(files)):
                self.assertEqual(self.unsure(files), unsure)
        self.assertEqual(self.unsure(work("ana/v1", "ana/v2", "bo"), layout="folders"), set())

    def test_seeded_groups_are_never_merged_in_silence(self):
        seeds, graded = 200 if ALL else 30, 0
        for seed in range(seeds):
            chance = random.Random(seed)
            places = ["", "late/", "Section B/", "lab1-submissions/lab1-", "mail/2026/"]
            users = chance.sample(["ana", "bo_lee", "s1001", "s1002", "王芳", "c.newton"], 4)
            files = {}
            for user in users:
                path, text = chance.choice(places) + user, f"{RIGHT[SAXPY]}// {user}"
                folder = {f"{path}/lessons/{SAXPY}/exercise.cu": text}
                files |= chance.choice([folder, {f"{path}.zip": zipped({"exercise.cu": text})}])
            with self.subTest(list(files)), contextlib.suppress(UsageError):
                counts = [(len(one.answers[SAXPY]), one.unsure) for one in self.collect(files)]
                self.assertEqual(sum(count for count, _ in counts), len(users))
                self.assertTrue(all(bool(unsure) == (count > 1) for count, unsure in counts))
                graded += 1
        self.assertGreater(graded, seeds / 2)

    def test_loose_files_of_one_student(self):
        (ana,) = self.collect({"ana_main.cu": RIGHT[SAXPY], "ana_solution.cu": RIGHT[STRIDE]})
        self.assertEqual((ana.student, len(ana.answers)), ("ana", 2))
