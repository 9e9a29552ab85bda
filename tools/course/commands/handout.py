"""./course handout: writes a copy of the course for students."""

import argparse
from pathlib import Path

from course import options
from course.base.console import UsageError
from course.catalog.lessons import select_exercises
from course.classroom.copies import course_files, say_what_is_added
from course.classroom.handout_readme import readme
from course.classroom.proof import prove
from course.publishing import notebook


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    options.add_lessons(parser)


def main(args: argparse.Namespace) -> int:
    lessons = select_exercises(args.lessons)
    folder: Path = args.folder
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not empty: name a new or empty folder")
    files = course_files(lessons, private_checks=False)
    # An exercise with none but private checks is tried with those.
    unchecked = [lesson for lesson in lessons if not lesson.exercise_file("check.cu").exists()]
    prove((course_files(unchecked, private_checks=True) if unchecked else {}) | files, lessons)
    pages = {"ABOUT.md": files["README.md"], "README.md": readme(lessons).encode()}
    pages[notebook.NAME] = notebook.notebook(lessons)
    for name, data in (files | pages).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    (folder / "course").chmod(0o755)
    print(f"Wrote {folder}: {', '.join(lesson.name for lesson in lessons)}")
    for lesson in unchecked:
        print(f"{lesson.name} has no check.cu, so students cannot check it themselves.")
    say_what_is_added(files)
    return 0
