"""./course submit: packs a student's exercises into one zip."""

import argparse
from pathlib import Path

from course import options
from course.base.console import CourseError
from course.base.encoding import read_text
from course.base.paths import ROOT
from course.catalog.exercises import is_untouched, own_headers
from course.catalog.lessons import select_exercises
from course.classroom.archives import write_zip

COMMENT = b"CUDA Step by Step submission, format 1"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE.zip", default="submission.zip")
    options.add_lessons(parser)


def main(args: argparse.Namespace) -> int:
    lessons = select_exercises(args.lessons)
    for lesson in lessons:
        if not lesson.exercise.is_file():
            raise CourseError(f"{lesson.exercise} is missing: put it back, or use ./course reset")
    files = {str(one.exercise.relative_to(ROOT)): one.exercise.read_bytes() for one in lessons}
    headers = sorted({name for lesson in lessons for name in own_headers(lesson)})
    write_zip(args.file, files | {name: (ROOT / name).read_bytes() for name in headers}, COMMENT)
    for lesson in lessons:
        untouched = is_untouched(lesson, read_text(lesson.exercise))
        print(f"  {lesson.name}{' (not started)' if untouched else ''}")
    if headers:
        print(f"  with the headers that they include: {', '.join(headers)}")
    print(f"Packed into {args.file.absolute()}")
    return 0
