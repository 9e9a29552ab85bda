"""The notebook's %lesson and %%exercise, as an extension of IPython."""

import re
import shlex
import tempfile
from pathlib import Path
from typing import Any

from course.base.console import CourseError
from course.base.encoding import read_text
from course.base.paths import ROOT, shown
from course.base.system import capture, write_atomically
from course.catalog import progress
from course.catalog.exercises import is_untouched
from course.catalog.lessons import Lesson, all_exercises, find_lesson
from course.publishing.markdown import LINK, in_prose, without_marks


class Magics:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.saved: dict[Lesson, str] = {}  # What each cell last wrote.

    def display(self, kind: str, text: str) -> None:
        self.shell.display_pub.publish({kind: text, "text/plain": f"({kind})"})

    def lesson(self, name: str) -> None:
        """Shows a lesson's page. Its exercise has a cell of its own."""
        if (lesson := named(name)) is None:
            return
        page = without_marks(read_text(lesson.folder / "README.md"))
        page = re.sub(r"(?s)\A# .*?\n|\n## Exercise\n.*?(?=\n## |\Z)", "", page)
        # Few notebooks show a picture by its path, and none follows a link to a source.
        for index, part in enumerate(re.split(r"(?m)^!\[.*\]\((.*\.svg)\)$", page)):
            if index % 2:
                self.display("image/svg+xml", read_text(lesson.folder / part))
            else:
                self.display("text/markdown", in_prose(LINK, lambda link: link["text"], part))

    def save(self, lesson: Lesson, cell: str) -> None:
        old = read_text(lesson.exercise) if lesson.exercise.exists() else ""
        new = f"\n{cell}"  # So that a line has the same number in the file as in the cell.
        is_work = old.strip() and not is_untouched(lesson, old)
        is_elsewhere = is_work and old != self.saved.get(lesson)  # It never was in this cell.
        if is_elsewhere and is_untouched(lesson, new):
            print(
                f"The cell holds the starter, so your {shown(lesson.exercise)} is checked as it is."
            )
            return
        is_solved = progress.is_solved(progress.load(), lesson)
        if is_work and old != new and (is_elsewhere or is_solved or is_untouched(lesson, new)):
            backup = progress.back_up(lesson.exercise.read_bytes(), lesson.name, ".cu")
            print(f"Your earlier version is kept in {shown(backup)}")
        write_atomically(lesson.exercise, new.encode())
        self.saved[lesson] = new

    def exercise(self, name: str, cell: str) -> None:
        """Saves the cell as a lesson's exercise.cu, checks it, and draws what it did."""
        if (lesson := named(name)) is None:
            return
        self.save(lesson, cell)
        self.shell.system(shlex.join([str(ROOT / "course"), "check", lesson.name]))
        with tempfile.TemporaryDirectory() as scratch:
            picture = Path(scratch, "picture.svg")
            capture([ROOT / "course", "show", lesson.name, "--exercise", "--svg", picture])
            if picture.exists():  # If not, the check has said why.
                self.display("image/svg+xml", read_text(picture))


def named(name: str) -> Lesson | None:
    try:
        return find_lesson(name, all_exercises())
    except CourseError as error:
        print(f"course: {error}")
        return None


def load_ipython_extension(shell: Any) -> None:
    magics = Magics(shell)
    shell.register_magic_function(magics.lesson, "line")
    shell.register_magic_function(magics.exercise, "cell")
