"""Chooses the files for a copy of the course that holds no solutions."""

import posixpath
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from course.base.paths import ROOT
from course.catalog.lessons import Lesson
from course.classroom.archives import is_junk

# Named one by one, so that a teacher's own files in the checkout never leak into a copy.
SHARED = (
    "course meson.build meson.options README.md LICENSE .gitignore .clang-format common docs tools "
    "lessons/meson.build tests/support tests/common "
    "tests/lessons/meson.build tests/lessons/*.cuh"
)
LEFT_OUT = ("docs/teaching.md", "tools/pages/")
LESSON_FILES = ("README.md", "lesson.ini", "main.cu", "steps", "*.cuh", "*.h", "*.py")
PICTURES = ("*.svg", "*.png", "*.jpg")
EXERCISE_FILES = ("check.cu", "starter.cu", "hints.*")
LINK = re.compile(r"!?\[([^\]\n]*)\]\((?![a-z]+:|#)([^)#\s]+)[^)\s]*\)")


def matching(folder: Path, patterns: Collection[str]) -> Iterator[str]:
    for match in (match for pattern in patterns for match in folder.glob(pattern)):
        for file in (match, *match.rglob("*")):
            name = file.relative_to(ROOT).as_posix()
            secret = name.startswith(LEFT_OUT) or file.name.lower().startswith("solution")
            junk = any(map(is_junk, file.relative_to(match).parts))
            if file.is_file() and not secret and not junk:
                yield name


def without_dead_links(name: str, page: bytes, present: Collection[str]) -> bytes:
    def link_or_text(link: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(name), link[2]))
        is_lost = (ROOT / target).exists() and target not in present
        return link[1] if is_lost else link[0]

    return LINK.sub(link_or_text, page.decode(errors="surrogateescape")).encode(
        errors="surrogateescape"
    )


def course_files(lessons: list[Lesson], *, private_checks: bool) -> dict[str, bytes]:
    """Each file's content by its path. Every exercise is its starter."""
    names = list(matching(ROOT, SHARED.split()))
    for lesson in lessons:
        exercise = [*EXERCISE_FILES, *(["private*"] if private_checks else [])]
        names += matching(lesson.folder, [*LESSON_FILES, *PICTURES])
        names += matching(lesson.folder / "exercise", exercise)
        names += matching(lesson.tests, ["test.cu", *exercise])
    files = {name: (ROOT / name).read_bytes() for name in sorted(names)}
    for lesson in lessons:
        files[f"lessons/{lesson.name}/exercise.cu"] = lesson.starter.read_bytes()
    files["tests/meson.build"] = b"subdir('support')\nsubdir('lessons')\n"
    present = {*files, *(str(parent) for name in files for parent in Path(name).parents)}
    return {
        name: without_dead_links(name, data, present) if name.endswith(".md") else data
        for name, data in files.items()
    }
