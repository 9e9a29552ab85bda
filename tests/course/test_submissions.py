"""Finding each student's exercises, in the shapes that students and platforms send."""

import contextlib
import os
import random
import re
import shutil
import stat
import zipfile
from unittest import mock

from support import Case, copy_checkout, zipped
from tiers import ALL

from course.base import fetch
from course.base.console import UsageError
from course.base.paths import ROOT
from course.catalog.lessons import all_lessons
from course.classroom.roster import find_students
from course.classroom.services import Hints
from course.classroom.submissions import FUNCTION, Sorter, collect, starters

ONE, TWO, THREE = LESSONS = ("01-single-block", "02-many-blocks", "03-grid-stride")
STARTERS = {
    ONE: "__global__ void scale(float* x) {\n    // TODO\n}\n",
    TWO: "__global__ void saxpy(float* x, int n) {\n    // TODO\n}\n",
    THREE: "__global__ void reverse(float* x, int n) {\n    // TODO\n}\n",
}
DONE = {lesson: text.replace("// TODO", "x[0] = 1;  // 完成") for lesson, text in STARTERS.items()}
BOTH = {ONE: DONE[ONE], TWO: DONE[TWO]}
CLEAN = {f"lessons/{lesson}/exercise.cu": text for lesson, text in BOTH.items()}
BOTH_IN_FOLDERS = {f"{lesson}/exercise.cu": text for lesson, text in BOTH.items()}


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


class Finding(Case):
    def sort(self, path, graded=(ONE, TWO)):
        with contextlib.ExitStack() as stack:
            roster = find_students(path, LESSONS, stack, Hints())
            self.notes, sorter = roster.notes, Sorter(STARTERS, graded)
            return {one.name: sorter.sort(one) for one in roster.students}

    def submissions(self, files):
        """The same files must give the same result as a folder and as a zip."""
        self.setUp()
        for name, content in files.items():
            self.write(f"week 3/{name}", content)
        found = self.sort(self.scratch / "week 3")
        self.assertEqual(self.sort(self.write("week 3.zip", zipped(files))), found)
        return found

    def assert_clean(self, found, *students):
        texts = {
            name: {lesson: own[0].text for lesson, own in submission.answers.items()}
            for name, submission in found.items()
        }
        self.assertEqual(texts, dict.fromkeys(students, BOTH))

    def pair(self, first, second):
        return {first: DONE[ONE], second: DONE[TWO]}

    def test_shapes_of_one_students_work(self):
        checkout = CLEAN | {
            f"lessons/{ONE}/main.cu": "int main() {}",
            f"lessons/{ONE}/steps/1-first/main.cu": "int main() {}",
            f"lessons/{ONE}/exercise/starter.cu": STARTERS[ONE],
            f"lessons/{ONE}/exercise/check.cu": "void scale(float* x);",
            f"lessons/{THREE}/exercise.cu": DONE[THREE],
            f"tests/{ONE}/solution.cu": DONE[ONE] + "// theirs",
            f"tests/{ONE}/wrong/exercise.cu": DONE[ONE] + "// wrong",
            f".course/backups/{ONE}/exercise.cu": DONE[ONE] + "// old",
            f"build/lessons/{ONE}.emulator.p/main.cu.o": "",
        }
        shapes = {
            "whole checkout": under("cuda-step-by-step", checkout),
            "extra levels": under("Desktop/HW 3/final", CLEAN),
            "macOS": CLEAN | {f"__MACOSX/lessons/{ONE}/._exercise.cu": "\0\5", ".DS_Store": ""},
            "letter case": {name.upper(): text for name, text in CLEAN.items()},
            "copies": self.pair(f"{ONE}/exercise (1).cu", f"{TWO}/exercise.cu.txt"),
            "beside the starter": {f"{ONE}/exercise.cu": STARTERS[ONE]}
            | self.pair(f"{ONE}/exercise - Copy.cu", f"{TWO}/exercise.cu"),
            "twice the same": CLEAN | under("backup", CLEAN),
            "beside a scratch file": CLEAN | {f"lessons/{ONE}/try.cu": DONE[ONE] + "// try"},
            "loose": self.pair("exercise (2).cu", "exercise.cu"),
            "renamed": self.pair("Single Block.cu", "my_saxpy.cu"),
            "main and solution": self.pair("main.cu", "Solution.cu"),
            "main in a checkout": self.pair(f"lessons/{ONE}/main.cu", f"lessons/{TWO}/solution.cu")
            | {f"lessons/{ONE}/exercise.cu": STARTERS[ONE]},
            "beside a lesson's program": BOTH_IN_FOLDERS | {f"{ONE}/main.cu": "int main() {}"},
            "lessons' folders": {
                name.removeprefix("lessons/"): text for name, text in checkout.items()
            },
            "numbered": self.pair("1/exercise.cu", "lesson2.cu"),
            "nested zips": {"a.zip": zipped({"b/c.ZIP": zipped(CLEAN)})},
            "encodings": {
                f"{ONE}/exercise.cu": DONE[ONE].replace("\n", "\r\n").encode("utf-16"),
                f"{TWO}/exercise.cu": DONE[TWO].encode("gbk"),
            },
        }
        for shape, files in shapes.items():
            with self.subTest(shape):
                found = self.submissions(under("Zoë Li", files) | {"王芳.zip": zipped(files)})
                self.assert_clean(found, "Zoë Li", "王芳")
                self.assertEqual((found["王芳"].notes, found["王芳"].unsure), ([], {}))

    def test_canvas(self):
        files = self.pair("diazana_4417_90211_exercise-1.cu", "diazana_4417_90212_exercise.cu")
        files["libo_LATE_5120_90400_submission-2.zip"] = zipped(CLEAN)
        files["libo_5121_90401_submission.zip"] = zipped(CLEAN)
        self.assert_clean(self.submissions(files), "diazana", "libo (5120)", "libo (5121)")

    def test_moodle(self):
        files = {"Ana Díaz_311_assignsubmission_file_/submission.zip": zipped(CLEAN)}
        files |= under("Bo Li_312_assignsubmission_file", CLEAN)
        files |= self.pair(*(f"王芳_2_assignsubmission_file_exercise{n}.cu" for n in ("", " (1)")))
        files["Ana Díaz_311_assignsubmission_onlinetext_/onlinetext.html"] = "Sorry, late."
        self.assert_clean(self.submissions(files), "Ana Díaz", "Bo Li", "王芳")

    def test_loose_files_named_for_their_students(self):
        files = self.pair("ana_exercise1.cu", f"ana-{TWO}.cu")
        files |= self.pair("Bo Li - exercise.cu", "Bo Li lesson 2.cu.txt")
        self.assert_clean(self.submissions(files), "ana", "Bo Li")

    def test_a_wrapped_class_and_a_class_of_one(self):
        two = under("ana", CLEAN) | {"bo.zip": zipped(CLEAN)}
        self.assert_clean(self.submissions(under("CS 101/hw", two)), "ana", "bo")
        self.assert_clean(self.submissions({"bulk.zip": zipped(two)}), "ana", "bo")
        self.assert_clean(self.submissions(under("ana/hw/cuda", CLEAN)), "ana")
        self.assert_clean(self.submissions(under("submissions/ana", CLEAN)), "ana")
        self.assert_clean(self.submissions({"ana.zip": zipped(CLEAN)}), "ana")
        self.assert_clean(self.submissions(under("ana", self.pair("1/e.cu", "2/e.cu"))), "ana")
        slugs = self.pair("ana/Single Block/exercise.cu", "ana/many_blocks/exercise.cu")
        self.assert_clean(self.submissions(slugs), "ana")
        self.assert_clean(self.submissions(CLEAN), "week 3")

    def test_headers_are_found_as_in_a_checkout_or_beside_the_answer(self):
        text = '#include "common/help.cuh"\n#include "common/check.cuh"\n' + DONE[ONE]
        help, check = '#include "mine.h"', (ROOT / "common/check.cuh").read_text()
        shapes = (
            {f"ana/x/lessons/{ONE}/exercise.cu": text, f"ana/x/lessons/{ONE}/mine.h": "int m;"}
            | {f"ana/x/lessons/{ONE}/check.cuh": "int unused;"}
            | {"ana/x/common/help.cuh": help, "ana/x/common/check.cuh": check.encode("utf-16")},
            {"a_441_901_exercise.cu": text, "a_441_902_help.cuh": help}
            | {"a_441_903_mine.h": "int old;", "a_441_904_mine-1.h": "int m;"},
        )
        for files in shapes:
            ((answer,),) = [one.answers[ONE] for one in self.submissions(files).values()]
            self.assertCountEqual(dict(answer.headers).values(), [help, "int m;"])

    def test_no_damage_to_a_zip_raises_an_error(self):
        generator = random.Random(1)
        self.write("class/good.zip", zipped(CLEAN))
        for _ in range(300 if ALL else 50):
            data = bytearray(zipped(CLEAN))
            for _ in range(generator.randint(1, 6)):
                data[generator.randrange(len(data))] = generator.choice([0, 255, 1, 46, 128])
            self.write("class/bad.zip", bytes(data))
            bad = self.sort(self.scratch / "class")["bad"]
            self.assertEqual(bad.student, "bad")

    def test_names_in_windows_code_pages(self):
        cases = (("王芳", "gbk"), ("刘喆", "gbk"), ("Müller", "cp437"), ("José", "cp437"))
        for name, encoding in (*cases, ("Zoë", "utf-8")):
            files = {path.replace("/", "\\"): text for path, text in under(name, CLEAN).items()}
            found = self.sort(self.write("a.zip", zipped(files, encoding)))
            # A copy older than the pinned one may take a lone accent for part of a Chinese letter.
            is_old = fetch.module("charset_normalizer").__version__ < "3.5.3"
            self.assert_clean(found, min(found) if is_old and encoding == "cp437" else name)

    def test_missing_and_ambiguous_files_are_named(self):
        files = {f"ana/{ONE}/exercise{n}.cu": DONE[ONE] + f"//{n}" for n in ("", " (1)")}
        files |= {
            "bo/exercise.cu": "int x;",
            "bo/starter.cu": DONE[ONE],
            "cy.rar": "",
            "x.pdf": "",
        }
        ana, bo, cy = self.submissions(files).values()
        self.assertEqual(
            [one.name for one in ana.answers.pop(ONE)], ["exercise.cu", "exercise (1).cu"]
        )
        self.assertEqual(ana.answers | bo.answers | cy.answers, {})
        self.assertRegex("\n".join(bo.notes), "exercise.cu is ambiguous.*\nstarter.cu is not")
        self.assertIn("cy.rar is not opened", cy.notes[0])
        self.assertIn("x.pdf", self.notes[0])

    def test_bad_zips_are_named_and_harm_nobody_else(self):
        link = zipfile.ZipInfo(f"{ONE}/exercise.cu")
        link.external_attr = (stat.S_IFLNK | 0o777) << 16
        deep = zipped(CLEAN)
        for _ in range(5):
            deep = zipped({"in.zip": deep})
        damaged = bytearray(zipped({"exercise.cu": DONE[ONE]}))
        damaged[50] ^= 0xFF
        cases = {
            "not a readable zip": zipped(CLEAN)[:-30],
            "cannot be read": bytes(damaged),
            "is a link": zipped({link: "/somewhere/solution.cu"}),
            "leaves the zip": zipped({f"../{ONE}/exercise.cu": DONE[ONE]}),
            "over the limit of 256": zipped({"exercise.cu": " " * 5_000_000}),
            "over the limit": zipped({"in.zip": b"\0" * 5_000_000}),
            "inside more than": deep,
        }
        with mock.patch("course.classroom.archives.MAX_ZIP_BYTES", 1 << 20):
            for note, data in cases.items():
                with self.subTest(note):
                    found = self.submissions({"bad.zip": data, "good.zip": zipped(CLEAN)})
                    bad = found.pop("bad")
                    self.assertEqual(bad.answers, {})
                    self.assertIn(note, bad.unread[ONE])
                    self.assert_clean(found, "good")

    def test_a_whole_checkout_draws_no_notes(self):
        ana = copy_checkout(self.scratch / "class/ana", lambda _: None)
        shutil.copy(
            ana / "tests" / TWO / "solution-other.cu", ana / "lessons" / TWO / "exercise.cu"
        )
        for name in ("meson-private/sanitycheck.cu", "tools/emulator/cards.cpp", "a.p/main.cu"):
            self.write(f"class/ana/build/{name}", "int main() {}")
        roster, (found,) = collect(self.scratch / "class", [ONE, TWO], self.scratch, Hints())
        self.assertEqual((roster.notes, found.student, found.notes), ([], "ana", []))
        paths = [answer.path for (answer,) in found.answers.values()]
        self.assertEqual(paths, [f"lessons/{lesson}/exercise.cu" for lesson in (ONE, TWO)])

    def test_links_and_pipes_in_a_folder_are_not_opened(self):
        target = self.write("class/ana/exercise.cu", DONE[ONE])
        (self.scratch / "class/bo").mkdir()
        (self.scratch / "class/bo/exercise.cu").symlink_to(target)
        os.mkfifo(self.scratch / "class/bo/exercise2.cu")
        bo = self.sort(self.scratch / "class")["bo"]
        self.assertEqual((bo.answers, len(bo.notes)), ({}, 2))

    def test_each_real_exercise_is_known_by_its_code_alone(self):
        sorter = Sorter(starters(), [])
        for lesson in all_lessons():
            # The last function is the one that every answer must keep.
            entry = FUNCTION.findall(lesson.starter.read_text(encoding="utf-8"))[-1]
            self.assertEqual(sorter.by_content(f"void {entry}() {{}}"), lesson.name, entry)
            for file in (lesson.starter, *lesson.tests.glob("solution*.cu")):
                bare = re.sub("//.*", "", file.read_text(encoding="utf-8"))
                self.assertEqual(sorter.by_content(bare), lesson.name, file)

    def test_submissions_that_are_no_folder_or_zip(self):
        for path in (self.scratch / "absent", self.write("a.zip", "text")):
            self.assertRaisesRegex(UsageError, path.name, self.sort, path)
