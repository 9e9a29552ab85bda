"""An exercise's files and texts, and which exercise a command is about."""

import argparse
import itertools
import os
import re
from pathlib import Path

from course import records
from course.console import CourseError
from course.encoding import read_text
from course.lessons import Lesson, all_exercises, find_lesson


def hints(lesson: Lesson) -> list[str]:
    """The paragraphs of hints.txt."""
    file = lesson.tests / "hints.txt"
    paragraphs = re.split(r"\n\s*\n", read_text(file)) if file.exists() else []
    return [" ".join(paragraph.split()) for paragraph in paragraphs if paragraph.strip()]


def task_and_hints(lesson: Lesson) -> tuple[str, list[str]]:
    """The starter's opening comment, with a blank line between paragraphs, and the hints."""
    lines = read_text(lesson.starter).splitlines()
    comment = itertools.takewhile(lambda line: line.startswith("//"), lines)
    return "\n".join(line[2:].strip() for line in comment), hints(lesson)


def shown(path: Path) -> str:
    """A path as the user would type it from where they are."""
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


def read_exercise(lesson: Lesson) -> bytes:
    try:
        return lesson.exercise.read_bytes()
    except FileNotFoundError:
        remedy = f"`./course reset {lesson.name}` restores the starter"
        raise CourseError(f"{shown(lesson.exercise)} is missing: {remedy}") from None


def unsolved() -> list[Lesson]:
    progress = records.load()
    return [lesson for lesson in all_exercises() if not records.is_solved(progress, lesson)]


def add_lesson_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lesson", nargs="?", metavar="LESSON", help="default: the first unsolved")


def chosen_exercise(text: str | None) -> Lesson | None:
    """The exercise that was named, or else the first unsolved one, if there is one."""
    if text is None:
        return next(iter(unsolved()), None)
    if Path(text).name == "exercise.cu":
        text = str(Path(text).parent)
    return find_lesson(text, all_exercises())
