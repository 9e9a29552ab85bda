"""./course update loses no work, whatever the learner has done with git."""

import re
import shutil
import subprocess
import unittest

from support import Case, course, environment

from course.base.paths import ROOT

MINE, UNTOUCHED, HEADER = "lessons/01-a/exercise.cu", "lessons/02-b/exercise.cu", "common/a.cuh"
LINES = "".join(f"line {number}\n" for number in range(9))
WORK = (LINES + "my answer\r\n").encode()
GIT = 'git() { command git -c user.name=a -c user.email=a@example.org "$@"; }\n'
NO_SETTINGS = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_SYSTEM": "/dev/null"}


@unittest.skipUnless(shutil.which("git"), "git is not installed")
class Update(Case):
    def shell(self, script, folder="mine"):
        place, variables = self.scratch / folder, environment(**NO_SETTINGS)
        return subprocess.check_output(["bash", "-ec", GIT + script], cwd=place, env=variables)

    def setUp(self):
        super().setUp()
        origin, self.mine = self.scratch / "origin", self.scratch / "mine"
        shutil.copytree(ROOT / "tools/course", origin / "tools/course")
        for name in ("course", ".gitignore"):
            shutil.copy(ROOT / name, origin)
        for name in (MINE, UNTOUCHED, HEADER):
            self.write(f"origin/{name}", LINES)
        self.shell(
            "git init -qb main; git add .; git commit -qm old; git clone -q . ../mine", "origin"
        )
        for name in (MINE, UNTOUCHED, HEADER, "common/new.cuh"):
            self.write(f"origin/{name}", "released\n" + LINES)
        self.write("origin/tools/course/cli.py", (ROOT / "tools/course/cli.py").read_text() + "#\n")
        self.shell("git add .; git commit -qm new", "origin")
        self.write(f"mine/{MINE}", WORK)

    def update(self, status=0, *said):
        done = course("update", root=self.mine, cwd=self.mine / "lessons/02-b", **NO_SETTINGS)
        self.expect(done, status, *said)
        self.assertEqual((self.mine / MINE).read_bytes(), WORK)
        self.assertEqual((self.mine / UNTOUCHED).read_text().startswith("released"), status == 0)

    def backups(self):
        return [file.read_text() for file in self.mine.glob(".course/backups/*")]

    def test_from_a_subfolder_after_git_add(self):
        self.write(f"mine/{HEADER}", LINES + "my helper\n")
        self.write("mine/lessons/01-a/mine.cuh", "mine")
        self.shell("git add .")
        self.update(0, f"{MINE} stays yours")
        self.assertEqual((self.mine / HEADER).read_text(), f"released\n{LINES}my helper\n")
        self.assertEqual((self.mine / "lessons/01-a/mine.cuh").read_text(), "mine")
        self.assertEqual(self.backups(), [])
        self.update(0, "already")

    def test_committed_work_stays_whole_in_the_commit_too(self):
        self.shell("git commit -qam work")
        self.update()
        self.assertEqual(self.shell(f"git show HEAD:{MINE}; git status --porcelain"), WORK)

    def test_what_clashes_is_backed_up(self):
        self.write(f"mine/{MINE}", "a version that only git has")
        self.shell("git add .")
        for name, text in (
            (MINE, WORK),
            (HEADER, "my start\n" + LINES),
            ("common/new.cuh", "mine"),
        ):
            self.write(f"mine/{name}", text)
        self.update(0, f"{HEADER} is now the release's")
        kept = ["a version that only git has", "my start\n" + LINES, "mine"]
        self.assertCountEqual(self.backups(), kept)

    def test_a_commit_that_clashes_changes_nothing(self):
        self.write(f"mine/{HEADER}", "my start\n" + LINES)
        self.shell(f"git commit -qm work {HEADER}")
        self.update(1, "nothing was updated", HEADER)
        self.assertEqual(self.shell("git status --porcelain").split(), [b"M", MINE.encode()])

    def test_no_clone_gets_another_way(self):
        shutil.rmtree(self.mine / ".git")
        self.update(1, "second folder")

    def test_the_changelogs_way_from_a_release_that_lacks_the_command(self):
        (self.mine / "tools/course/commands/update.py").unlink()
        text = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
        self.shell(re.search(r"(?s)```sh\n(.*?)```", text)[1])
        self.update(0, "already")
        self.assertEqual(self.shell("git status --porcelain").split(), [b"M", MINE.encode()])
