"""The notebook is what the lessons give, and its first lessons run."""

import json
import os
import shutil
import subprocess
from unittest import mock

from needs import use
from support import Case, copy_checkout, zipped
from tiers import exhaustive

from course.base.paths import ROOT
from course.catalog.lessons import Lesson, all_lessons
from course.publishing.notebook import NAME, notebook
from course.toolchain import build

SAXPY = Lesson("02-many-blocks")
RIGHT = (SAXPY.tests / "solution.cu").read_text()


class Notebook(Case):
    def test_it_is_not_stale(self):
        text = (ROOT / NAME).read_bytes()
        self.assertTrue(text == notebook(all_lessons()), "run: python3 tools/pages")
        self.assertNotRegex(text.decode(), r"https?:|github\.com")
        sources = ["".join(cell["source"]) for cell in json.loads(text)["cells"]]
        for lesson in all_lessons():
            self.assertIn(f"!./course run {lesson.name}", sources)

    def execute(self, folder, count, repository="", *more):
        """Runs the first cells and some more, and returns what each code cell showed."""
        tools = use("nbclient")
        import nbclient
        import nbformat

        book = nbformat.read(ROOT / NAME, as_version=4)
        nbformat.validate(book)
        book.cells[count:] = map(nbformat.v4.new_code_cell, more)
        book.cells[1].source = book.cells[1].source.replace('""', repr(str(repository)), 1)
        variables = build.environment_with_tools() | {"PYTHONPATH": str(tools), "NO_COLOR": "1"}
        variables |= {"JUPYTER_PATH": str(tools / "share/jupyter"), "IPYTHONDIR": str(self.scratch)}
        variables.pop("COURSE_BUILD_DIR", None)
        with mock.patch.dict(os.environ, variables, clear=True):
            where = {"metadata": {"path": folder}}
            nbclient.NotebookClient(book, timeout=900, resources=where).execute()
        return [
            "".join(one.get("text") or "".join(one.data.values()) for one in cell.outputs)
            for cell in book.cells
            if cell.cell_type == "code"
        ]

    @exhaustive
    def test_the_first_lessons_from_a_clone(self):
        origin = copy_checkout(self.scratch / "the origin", lambda _: None)
        shutil.copy(SAXPY.starter, origin / "lessons" / SAXPY.name / "exercise.cu")
        git = "git init -q; git add .; git -c user.name=a -c user.email=a@example.org commit -qma"
        subprocess.run(git, shell=True, cwd=origin, check=True)
        answers = (RIGHT.replace("if (i < n) ", ""), RIGHT, "int x;", SAXPY.starter.read_text())
        _, page, run, first, *_, wrong, right, other, starter = self.execute(
            self.scratch, 17, origin, *(f"%%exercise 02\n{text}" for text in answers)
        )
        self.assertRegex(page, r"(?s)<svg.*## Break it.*## Questions")
        self.assertNotRegex(page, r"## Exercise|\]\(|<!-- generated")
        self.assertIn("ok: all", run)
        self.assertIn("Not yet", first)
        # Line 11 of the answer is line 12 of its cell.
        self.assertRegex(wrong, r"(?s)exercise.cu:12: error: .*out-of-bounds.*<svg")
        self.assertRegex(right, r"(?s)02-many-blocks is solved.*<svg")
        for shown in (other, starter):
            self.assertRegex(shown, r"(?s)kept in .*Not yet")

    @exhaustive
    def test_work_in_a_checkout_is_not_overwritten(self):
        root = copy_checkout(self.scratch / "mine")
        file = self.write(f"mine/lessons/{SAXPY.name}/exercise.cu", RIGHT)
        cells = [f"%%exercise 02\n{text}" for text in (SAXPY.starter.read_text(), "int broken(")]
        _, starter, broken, unknown = self.execute(root / "docs", 2, "", *cells, "%lesson 77")
        self.assertIn("is solved", starter)
        self.assertIn("does not compile", broken)
        self.assertIn("no lesson '77'", unknown)
        self.assertIn("int broken(", file.read_text())
        self.assertEqual((root / f".course/backups/{SAXPY.name}.1.cu").read_text(), RIGHT)

    @exhaustive
    def test_from_a_zip_and_from_nowhere(self):
        self.assertRaisesRegex(Exception, "Set REPOSITORY", self.execute, self.scratch, 2)
        files = (ROOT / "course", *ROOT.glob("tools/course/**/*.py"))
        self.assertRaisesRegex(Exception, "no file a.zip", self.execute, self.scratch, 2, "a.zip")
        self.write(
            "Lab.ZIP", zipped({f"a/lab/{one.relative_to(ROOT)}": one.read_bytes() for one in files})
        )
        _, usage = self.execute(self.scratch, 2, "Lab.ZIP", "!./course --help")
        self.assertIn("usage: ./course COMMAND", usage)
        self.assertIn("stays as it is", self.execute(self.scratch, 2, "week2.zip")[0])
