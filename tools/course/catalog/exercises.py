"""An exercise's files and texts, and which exercise a command is about."""

import hashlib
import itertools
import os
import re
from collections.abc import Callable
from pathlib import Path

from course.base.console import CourseError
from course.base.encoding import decode, read_text, with_includes
from course.base.paths import ROOT, shown
from course.catalog import progress
from course.catalog.lessons import Lesson, all_exercises, find_lesson

HEADER_SUFFIXES = (".h", ".cuh", ".hpp", ".inc", ".inl")
# Anywhere in the text, so that a name in a macro counts too.
HEADER_NAME = re.compile(r'["<]([^"<>\n\0]{1,200}\.(?:h|cuh|hpp|inc|inl))[">]')
MAX_HEADERS = 100


def hints(lesson: Lesson) -> list[str]:
    """The paragraphs of hints.txt."""
    file = lesson.exercise_file("hints.txt")
    paragraphs = re.split(r"\n\s*\n", read_text(file)) if file.exists() else []
    return [" ".join(paragraph.split()) for paragraph in paragraphs if paragraph.strip()]


def task_and_hints(lesson: Lesson) -> tuple[str, list[str]]:
    """The starter's opening comment, with a blank line between paragraphs, and the hints."""
    lines = read_text(lesson.starter).splitlines()
    comment = itertools.takewhile(lambda line: line.startswith("//"), lines)
    return "\n".join(line[2:].strip() for line in comment), hints(lesson)


def is_secret(path: str, kinds: tuple[str, ...] = ("solution", "private")) -> bool:
    """Whether a name in this path from the top of the course marks it as not for students."""
    return any(part.startswith(kinds) for part in path.lower().split("/"))


def include_folders(lesson: Lesson) -> list[str]:
    """Where an answer's headers are looked for, from the top of the course."""
    return [os.path.relpath(one, ROOT) for one in (lesson.folder, lesson.starter.parent, ROOT)]


def headers(lesson: Lesson) -> dict[str, Path]:
    """The headers here that any answer may include, by their paths from the top of the course."""
    files = [*(ROOT / "common").glob("*"), *lesson.folder.glob("*")]
    # A private header is for the checks, unless the teacher's own answer needs it.
    solution = lesson.tests / "solution.cu"
    needed = with_includes(solution, [lesson.folder, ROOT]) if solution.exists() else {}
    files = [one for one in files if one in needed or not is_secret(one.name)]
    files += with_includes(lesson.starter, [lesson.folder, ROOT])
    return {
        file.relative_to(ROOT).as_posix(): file
        for file in files
        if file.is_relative_to(ROOT) and file.suffix in HEADER_SUFFIXES
        if not is_secret(file.name, ("solution",))
    }


def included(lesson: Lesson, text: str, read: Callable[[str], str | None]) -> dict[str, str]:
    """The headers that go with an answer. `check`, `submit` and `grade` all take these.

    `read` gives the text at a path from the top of the course, or None.
    """
    found: dict[str, str] = {}
    folders = include_folders(lesson)
    waiting = [(folders[0], text)]
    while waiting and len(found) < MAX_HEADERS:
        beside, text = waiting.pop()
        for name in HEADER_NAME.findall(text):
            for path in (os.path.normpath(os.path.join(at, name)) for at in (beside, *folders)):
                if path in found:
                    break
                if not path.startswith(("/", "../")) and (header := read(path)) is not None:
                    found[path] = header
                    waiting.append((os.path.dirname(path), header))
                    break
    return found


def own_headers(lesson: Lesson) -> dict[str, str]:
    """Those that go with the learner's exercise, as they are here."""

    def read(path: str) -> str | None:
        return read_text(ROOT / path) if os.path.isfile(ROOT / path) else None

    return included(lesson, decode(read_exercise(lesson)), read)


def is_untouched(lesson: Lesson, text: str, starter: str | None = None) -> bool:
    """Whether a text is the starter, of this release or an earlier one, but for spacing."""
    starter = read_text(lesson.starter) if starter is None else starter
    digest = hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:16]
    return text.split() == starter.split() or digest in lesson.setting("earlier_starters").split()


def read_exercise(lesson: Lesson) -> bytes:
    try:
        return lesson.exercise.read_bytes()
    except FileNotFoundError:
        remedy = f"`./course reset {lesson.name}` restores the starter"
        raise CourseError(f"{shown(lesson.exercise)} is missing: {remedy}") from None


def unsolved() -> list[Lesson]:
    records = progress.load()
    return [lesson for lesson in all_exercises() if not progress.is_solved(records, lesson)]


def chosen_exercise(text: str | None) -> Lesson | None:
    """The exercise that was named, or else the first unsolved one, if there is one."""
    if text is None:
        return next(iter(unsolved()), None)
    if Path(text).name == "exercise.cu":
        text = str(Path(text).parent)
    return find_lesson(text, all_exercises())
