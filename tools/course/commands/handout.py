"""./course handout: writes a copy of the course for students."""

import argparse
from pathlib import Path

from course import options
from course.base.console import UsageError
from course.catalog.lessons import select_exercises
from course.classroom.copies import course_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    options.add_lessons(parser)


def main(args: argparse.Namespace) -> int:
    lessons = select_exercises(args.lessons)
    folder: Path = args.folder
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not empty: name a new or empty folder")
    for name, data in course_files(lessons, private_checks=False).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    (folder / "course").chmod(0o755)
    print(f"Wrote {folder} with no solutions: {', '.join(lesson.name for lesson in lessons)}")
    return 0
