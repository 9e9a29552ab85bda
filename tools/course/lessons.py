"""The lessons in the order of lessons/order.txt, and the ways to name them."""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path

from course.console import UsageError
from course.encoding import read_text
from course.paths import ROOT


@dataclass(frozen=True)
class Lesson:
    name: str  # The folder's name, such as 03-grid-stride.

    @property
    def number(self) -> int:
        digits = self.name.partition("-")[0]
        return int(digits) if digits.isdecimal() else 0

    @property
    def slug(self) -> str:
        return self.name.partition("-")[2] if self.number else self.name

    @property
    def folder(self) -> Path:
        return ROOT / "lessons" / self.name

    @property
    def exercise(self) -> Path:
        return self.folder / "exercise.cu"

    @property
    def tests(self) -> Path:
        return ROOT / "tests" / self.name

    @property
    def starter(self) -> Path:
        return self.tests / "starter.cu"


def all_lessons() -> list[Lesson]:
    """The lessons that have a program."""
    return [Lesson(name) for name in read_text(ROOT / "lessons" / "order.txt").split()]


def all_exercises() -> list[Lesson]:
    """Everything that has a starter: the lessons, then the exercises that a teacher added."""
    listed = [lesson for lesson in all_lessons() if lesson.starter.exists()]
    found = [Lesson(file.parent.name) for file in sorted(ROOT.glob("tests/*/starter.cu"))]
    return listed + [lesson for lesson in found if lesson not in listed]


def find_lesson(text: str, among: list[Lesson] | None = None) -> Lesson:
    """Takes 3, 03, grid-stride, 03-grid-stride or a path to the folder."""
    known = all_lessons() if among is None else among
    word = text.strip().rstrip("/").lower()
    for lesson in known:
        if word in (lesson.name.lower(), lesson.slug.lower(), f"lessons/{lesson.name}".lower()):
            return lesson
        if word.isdecimal() and len(word) < 9 and int(word) == lesson.number > 0:
            return lesson
    for lesson in known:
        if text and Path(text).resolve() == lesson.folder.resolve():
            return lesson
    names = "".join(f"\n  {lesson.name}" for lesson in known)
    raise UsageError(f"there is no lesson '{text}'. The lessons:{names}")


def add_lessons_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--lessons", help="such as 1-6 or 1,3,5-7 (default: all)")


def select_exercises(text: str | None) -> list[Lesson]:
    """The exercises that a --lessons value such as `1-6` or `1,3,5-7` names; all without one."""
    known = all_exercises()
    if text is None:
        return known
    chosen: set[Lesson] = set()
    for part in text.split(","):
        span = re.fullmatch(r"\s*(\d+)\s*(?:-|\u2013|\.\.)\s*(\d+)\s*", part)
        first, last = (find_lesson(end, known) for end in (span.groups() if span else (part, part)))
        if known.index(first) > known.index(last):
            raise UsageError(f"--lessons {part} runs backwards: put the earlier lesson first")
        chosen.update(known[known.index(first) : known.index(last) + 1])
    return [lesson for lesson in known if lesson in chosen]
