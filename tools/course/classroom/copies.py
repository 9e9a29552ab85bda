"""Chooses the files for a copy of the course that holds no solutions.

python3 -m course.classroom.copies writes own_files.txt, the list of those that are the course's.
"""

import contextlib
import os
import posixpath
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from course.base.console import CourseError
from course.base.encoding import with_includes
from course.base.paths import ROOT
from course.catalog.exercises import OWN_FILES, headers, own_files
from course.catalog.lessons import Lesson, all_exercises
from course.classroom.archives import is_junk
from course.judge.harness import check_files, is_private

# Named one by one, so that a teacher's own files in the checkout never leak into a copy.
SHARED = (
    "course meson.build meson.options README.md LICENSE .gitignore .clang-format common docs tools "
    ".gitattributes .clangd .devcontainer .vscode lessons/meson.build tests/support tests/common "
    "tests/lessons/meson.build tests/lessons/*.cuh"
)
LEFT_OUT = ("docs/teaching.md", "docs/writing-exercises.md", "tools/pages/")
LESSON_FILES = ("README.md", "lesson.ini", "main.cu", "steps", "*.cuh", "*.h", "*.hpp", "*.py")
PICTURES = ("*.svg", "*.png", "*.jpg")
EXERCISE_FILES = ("check.cu", "starter.cu", "hints.*")
LINK = re.compile(r"!?\[([^\]\n]*)\]\((?![a-z]+:|#)([^)#\s]+)[^)\s]*\)")


def matching(folder: Path, patterns: Collection[str]) -> Iterator[Path]:
    for match in (match for pattern in patterns for match in folder.glob(pattern)):
        for file in (match, *match.rglob("*")):
            if file.is_file() and not any(map(is_junk, file.relative_to(match).parts)):
                yield file


def may_go_out(file: Path, private_checks: bool) -> bool:
    name = Path(os.path.relpath(file, ROOT)).as_posix()
    secrets = ("solution",) if private_checks else ("solution", "private")
    is_secret = any(part.startswith(secrets) for part in name.lower().split("/"))
    return name.startswith("tools/course/") or not (
        is_secret or name.startswith(("../", *LEFT_OUT))
    )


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
    found = list(matching(ROOT, SHARED.split()))
    for lesson in lessons:
        exercise = [*EXERCISE_FILES, "private*"]
        found += matching(lesson.folder, [*LESSON_FILES, *PICTURES])
        found += matching(lesson.folder / "exercise", exercise)
        found += matching(lesson.tests, ["test.cu", *exercise])
        found += headers(lesson).values()
        with contextlib.suppress(CourseError):  # A draft with no checks yet. The proof names it.
            checks = [one for one in check_files(lesson) if private_checks or not is_private(one)]
            found += (file for check in checks for file in with_includes(check, [ROOT]))
    files = {
        file.relative_to(ROOT).as_posix(): file.read_bytes()
        for file in sorted(found)
        if may_go_out(file, private_checks)
    }
    for lesson in lessons:
        files[f"lessons/{lesson.name}/exercise.cu"] = lesson.starter.read_bytes()
    files["tests/meson.build"] = b"subdir('support')\nsubdir('lessons')\n"
    present = {*files, *(str(parent) for name in files for parent in Path(name).parents)}
    return {
        name: without_dead_links(name, data, present) if name.endswith(".md") else data
        for name, data in files.items()
    }


def listing(names: Collection[str]) -> bytes:
    return "".join(f"{name}\n" for name in sorted(names)).encode()


def say_what_is_added(names: Collection[str]) -> None:
    """No program can tell whether a teacher's own file gives an answer away."""
    if added := sorted(set(names) - own_files()):
        print("These files are not the course's own, and went with it. See that you meant them to:")
        print("\n".join(f"  {name}" for name in added))


if __name__ == "__main__":
    OWN_FILES.touch()
    OWN_FILES.write_bytes(listing(course_files(all_exercises(), private_checks=True)))
