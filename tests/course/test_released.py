"""What users stored with a release still opens. tests/released holds files that each one wrote."""

import csv
import shutil

from support import Case, copy_checkout, course, lend_tools
from tiers import exhaustive

from course.base.paths import ROOT
from course.bench.table import read_results
from course.catalog.exercises import is_untouched
from course.catalog.lessons import Lesson

RELEASE = ROOT / "tests" / "released" / "8fc3a52"
LATER = RELEASE.with_name("602387c")


class Released(Case):
    def test_progress_and_a_lessons_manifest(self):
        root = copy_checkout(self.scratch, lend_tools)
        shutil.unpack_archive(RELEASE / "class/ana.zip", root)
        self.write(".course/progress.json", (RELEASE / "progress.json").read_bytes())
        shutil.copy(LATER / "lesson.ini", root / "lessons/03-grid-stride")
        listed = " ".join(course("list", root=root).output.split())
        for part in ("02-many-blocks solved", "04-host-timer solved", "(hints seen: 1 of"):
            self.assertIn(part, listed)
        self.expect(course("diff", "3", root=root), 0, "Step 1 of 2")

    def test_an_earlier_starter_is_still_untouched(self):
        for path in RELEASE.parent.glob("*/starters/*"):
            self.assertTrue(is_untouched(Lesson(path.stem), path.read_text()), path)
            self.assertFalse(is_untouched(Lesson(path.stem), path.read_text() + "int x;"))

    def test_rules_a_gradebook_and_a_grade_folder_with_ids(self):
        out = shutil.copytree(LATER / "grades", self.scratch / "grades")
        words = ["--rules", LATER / "rules.ini", "--gradebook", LATER / "export.csv"]
        self.expect(course("grade", LATER / "class", "--out", out, "--lessons", "2", *words), 0)
        for name in ("grades.csv", "gradebook.csv"):
            self.assertEqual((out / name).read_bytes(), (LATER / "grades" / name).read_bytes())
        self.assertEqual(list(out.glob("*.edited*")), [])

    def test_a_card_and_a_profiles_csv(self):
        table = shutil.copy(LATER / "profile.csv", self.scratch)
        words = ["--card", LATER / "h200.card", "--csv", table, "--n", "1000"]
        self.expect(course("profile", "02", *words), 0, "NVIDIA H200")
        with open(table) as now, open(LATER / "profile.csv") as then:
            self.assertEqual(next(csv.reader(now)), next(csv.reader(then)))

    @exhaustive
    def test_submissions_and_a_grade_folder_give_the_same_grades(self):
        out = shutil.copytree(RELEASE / "grades", self.scratch / "grades")
        self.expect(course("grade", RELEASE / "class", "--out", out, "--lessons", "2-4"), 0)
        header, row = (RELEASE / "grades/grades.csv").read_bytes().splitlines()
        self.assertEqual(
            (out / "grades.csv").read_bytes().splitlines(), [header + b",id,late", row + b",ana,"]
        )
        self.assertEqual(list(out.glob("grades.edited*")), [])

    def test_the_benchmarks_csv(self):
        times = read_results(RELEASE / "bench.csv").times
        self.assertEqual(sum(map(len, times.values())), 209)
        self.assertEqual(times["kernel", "09-vector-loads"][2**28], 724.992)
