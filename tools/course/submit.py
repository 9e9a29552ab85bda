"""./course submit: packs a student's exercises into one zip."""

import argparse
from pathlib import Path

from course.archives import write_zip
from course.console import CourseError
from course.encoding import read_text
from course.lessons import add_lessons_option, select_exercises
from course.paths import ROOT
from course.submissions import same_but_for_spacing

COMMENT = b"CUDA Step by Step submission, format 1"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE.zip", default="submission.zip")
    add_lessons_option(parser)


def main(args: argparse.Namespace) -> int:
    lessons = select_exercises(args.lessons)
    for lesson in lessons:
        if not lesson.exercise.is_file():
            raise CourseError(f"{lesson.exercise} is missing: put it back, or use ./course reset")
    files = {str(one.exercise.relative_to(ROOT)): one.exercise.read_bytes() for one in lessons}
    write_zip(args.file, files, COMMENT)
    for lesson in lessons:
        untouched = same_but_for_spacing(read_text(lesson.exercise), read_text(lesson.starter))
        print(f"  {lesson.name}{' (not started)' if untouched else ''}")
    print(f"Packed into {args.file.absolute()}")
    return 0
