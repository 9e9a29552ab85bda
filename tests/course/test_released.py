"""What users stored with a release still opens. tests/released holds files that each one wrote."""

import re
import shutil
import subprocess
import zipfile

from support import Case, copy_checkout, course

from course.base.paths import ROOT
from course.bench.table import read_results
from course.catalog.exercises import is_untouched
from course.catalog.lessons import Lesson

RELEASE = ROOT / "tests" / "released" / "8fc3a52"
GIT = 'git() { command git -c user.name=a -c user.email=a@example.org "$@"; }\n'


class Released(Case):
    def test_the_documented_update_keeps_a_learners_exercises_and_progress(self):
        if not shutil.which("git"):
            self.skipTest("git is not installed")
        origin, mine = copy_checkout(self.scratch / "origin", lambda _: None), self.scratch / "mine"
        starters = {path.stem: path for path in RELEASE.glob("starters/*")}

        def shell(script, folder):
            subprocess.run(
                ["bash", "-ec", GIT + script], cwd=folder, check=True, capture_output=True
            )

        for name, path in starters.items():
            shutil.copy(path, origin / "lessons" / name / "exercise.cu")
        shell(f"git init; git add .; git commit -m old; git clone . '{mine}'", origin)
        for name in starters:
            shutil.copy(Lesson(name).starter, origin / "lessons" / name / "exercise.cu")
        shell("git commit -am new", origin)
        with zipfile.ZipFile(RELEASE / "class/ana.zip") as work:
            edited = {
                name: work.read(name) for name in work.namelist() if re.search("/0[24]-", name)
            }
        for name, data in edited.items():
            (mine / name).write_bytes(data)
        self.write("mine/.course/progress.json", (RELEASE / "progress.json").read_bytes())

        page = (ROOT / "docs/setup.md").read_text(encoding="utf-8")
        shell(re.search(r"(?s)## Updating.*?```sh\n(.*?)```", page)[1], mine)
        self.assertEqual({name: (mine / name).read_bytes() for name in edited}, edited)
        untouched = mine / "lessons/12-staging/exercise.cu"
        self.assertEqual(untouched.read_bytes(), Lesson("12-staging").starter.read_bytes())
        listed = " ".join(course("list", root=mine).output.split())
        for part in ("02-many-blocks solved", "04-host-timer solved", "to do (hints seen: 1 of"):
            self.assertIn(part, listed)

    def test_an_earlier_starter_is_still_untouched(self):
        for path in RELEASE.glob("starters/*"):
            self.assertTrue(is_untouched(Lesson(path.stem), path.read_text()), path)
            self.assertFalse(is_untouched(Lesson(path.stem), path.read_text() + "int x;"))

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
