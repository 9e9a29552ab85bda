"""./course submit: packs a student's exercises into one zip."""

import argparse
from pathlib import Path

from course.archives import write_zip
from course.lessons import select_exercises
from course.paths import ROOT

COMMENT = b"CUDA Step by Step submission, format 1"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE.zip", default="submission.zip")
    parser.add_argument("--lessons", help="such as 1-6 or 1,3,5 (default: all)")


def main(args: argparse.Namespace) -> int:
    lessons = select_exercises(args.lessons)
    files = {str(one.exercise.relative_to(ROOT)): one.exercise.read_bytes() for one in lessons}
    write_zip(args.file, files, COMMENT)
    print(f"Packed {len(files)} exercises into {args.file.absolute()}")
    return 0
