"""Chooses the files for a copy of the course that holds no solutions.

python3 -m course.handout.copies writes own_files.txt, which lists the course's own.
"""

import contextlib
import hashlib
import os
import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from course.base.console import CourseError
from course.base.encoding import decode, with_includes
from course.base.paths import ROOT
from course.catalog.exercises import headers, is_secret
from course.catalog.lessons import Lesson, all_exercises
from course.classroom.archives import is_junk
from course.judge.harness import check_files

# Named one by one, so that a teacher's own files in the checkout never leak into a copy.
SHARED = (
    "course meson.build meson.options README.md CHANGELOG.md LICENSE .gitignore .clang-format "
    "common docs tools "
    ".gitattributes .clangd .devcontainer .vscode lessons/meson.build tests/support tests/common "
    "tests/lessons/meson.build tests/lessons/*.cuh"
)
LEFT_OUT = ("docs/teaching.md", "docs/writing-exercises.md", "tools/pages/")
LESSON_FILES = ("README.md", "lesson.ini", "main.cu", "steps", "*.cuh", "*.h", "*.hpp", "*.py")
PICTURES = ("*.svg", "*.png", "*.jpg")
EXERCISE_FILES = ("check.cu", "starter.cu", "hints.txt")
PART_OF_A_LESSON = (
    r"lessons/[^/]+/(README\.md|lesson\.ini|(exercise|main)\.cu|steps/.*|[^/]+\.(svg|png|jpg))"
    r"|tests/[^/]+/test\.cu"
)
OWN_FILES = Path(__file__).with_name("own_files.txt")
LINK = re.compile(r"!?\[([^\]\n]*)\]\((?![a-z]+:|#)([^)#\s]+)[^)\s]*\)")


def matching(folder: Path, patterns: Collection[str]) -> Iterator[Path]:
    for match in (match for pattern in patterns for match in folder.glob(pattern)):
        for file in (match, *match.rglob("*")):
            if file.is_file() and not any(map(is_junk, file.relative_to(match).parts)):
                yield file


def may_go_out(file: Path, private_checks: bool) -> bool:
    name = Path(os.path.relpath(file, ROOT)).as_posix()
    secrets = ("solution",) if private_checks else ("solution", "private")
    target = os.path.relpath(file.resolve(), ROOT)  # Of a link.
    is_kept_back = is_secret(f"{name}/{target}", secrets) or name.startswith(("../", *LEFT_OUT))
    return name.startswith("tools/course/") or not is_kept_back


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
            checks = [
                one for one in check_files(lesson) if private_checks or not is_secret(one.name)
            ]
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


def fingerprint(name: str) -> str:
    """Of a file in which an answer could be written, however it was saved."""
    if (
        not name.startswith(("lessons/", "common/", "tests/", "docs/", "README"))
        or not (ROOT / name).is_file()
    ):
        return "-"
    if name.endswith(("/exercise.cu", "meson.build", ".ipynb")):  # What goes out is not this file.
        return "-"
    return hashlib.sha256(decode((ROOT / name).read_bytes()).encode()).hexdigest()[:12]


def listing(names: Collection[str]) -> bytes:
    return "".join(f"{fingerprint(name)} {name}\n" for name in sorted(names)).encode()


def own_files() -> dict[str, str]:
    """The fingerprint of each file that came with the course."""
    lines = OWN_FILES.read_text(encoding="utf-8").splitlines()
    return {name: held for held, _, name in (line.partition(" ") for line in lines)}


def unvetted(files: Mapping[str, bytes], lessons: Collection[Lesson]) -> list[str]:
    """What could give an answer away: a file that was edited, or added and is of no exercise."""
    own = own_files()
    needed = {lesson.exercise_file(name) for lesson in lessons for name in EXERCISE_FILES}
    for lesson in lessons:
        programs = [lesson.starter, lesson.exercise_file("check.cu"), lesson.folder / "main.cu"]
        for program in filter(Path.exists, programs):
            needed |= with_includes(program, [lesson.folder, ROOT]).keys()
    found = [
        f"{name} is edited" for name in files if own.get(name) not in (None, fingerprint(name))
    ]
    return found + [
        f"{name} is added, and no exercise needs it"
        for name in files.keys() - own.keys()
        if ROOT / name not in needed and not re.fullmatch(PART_OF_A_LESSON, name)
    ]


def say_what_is_added(names: Collection[str]) -> None:
    if added := sorted(set(names) - own_files().keys()):
        print("These files are not the course's own, and went with it:")
        print("\n".join(f"  {name}" for name in added))


if __name__ == "__main__":
    OWN_FILES.touch()
    OWN_FILES.write_bytes(listing(course_files(all_exercises(), private_checks=True)))
