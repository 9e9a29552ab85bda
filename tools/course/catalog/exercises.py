"""An exercise's files and texts, and which exercise a command is about."""

import hashlib
import itertools
import re
from pathlib import Path

from course.base.console import CourseError, say
from course.base.encoding import read_text, with_includes
from course.base.paths import ROOT, shown
from course.catalog import progress
from course.catalog.lessons import Lesson, all_exercises, find_lesson

HEADER_SUFFIXES = (".h", ".cuh", ".hpp", ".inc", ".inl")
OWN_FILES = Path(__file__).with_name("own_files.txt")  # In a handout, all that was handed out.


def own_files() -> set[str]:
    """The files that came with the course."""
    return set(OWN_FILES.read_text(encoding="utf-8").splitlines())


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


def headers(lesson: Lesson) -> dict[str, Path]:
    """What an answer may include, by the name that it would use. The starter's headers count."""
    files = [*(ROOT / "common").glob("*"), *lesson.folder.glob("*")]
    # A private header is for the checks, unless the teacher's own answer needs it.
    solution = lesson.tests / "solution.cu"
    needed = with_includes(solution, [lesson.folder, ROOT]) if solution.exists() else {}
    files = [one for one in files if one in needed or not one.name.lower().startswith("private")]
    files += with_includes(lesson.starter, [lesson.folder, ROOT])
    return {
        file.relative_to(base).as_posix(): file
        for base in (ROOT, lesson.starter.parent, lesson.folder)
        for file in files
        if file.is_relative_to(base) and file.suffix in HEADER_SUFFIXES
        if not file.name.lower().startswith("solution")
    }


def warn_of_own_headers(lesson: Lesson) -> None:
    """An answer that includes a header of the learner's own passes here, and nowhere else."""
    given = {*with_includes(lesson.starter, [lesson.folder, ROOT]), lesson.exercise}
    given |= {ROOT / name for name in own_files()}
    for file in sorted(with_includes(lesson.exercise, [ROOT]).keys() - given):
        say(
            f"warning: {shown(file)} did not come with the course, and a teacher grades "
            "exercise.cu alone. Move its code into exercise.cu before you hand that in."
        )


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
