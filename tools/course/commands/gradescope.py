"""./course gradescope: builds an autograder zip. autograder.py is what runs inside it."""

import argparse
import shlex
from pathlib import Path

from course import options
from course.catalog.lessons import all_exercises, select_exercises
from course.classroom.archives import write_zip
from course.classroom.copies import course_files
from course.classroom.reports import POINTS

COMMENT = b"CUDA Step by Step autograder, format 1"
# Gradescope copies run_autograder to /autograder, and unpacks the zip in /autograder/source.
PREAMBLE = """#!/usr/bin/env bash
set -euo pipefail
root=/autograder
here=$(cd "$(dirname "$0")" && pwd)
for place in "$here" "$(dirname "$here")"; do
  if [ -d "$place/source/cuda-step-by-step" ]; then root=$place; fi
done
export PYTHONPATH="$root/source/cuda-step-by-step/tools"
export COURSE_JOBS=1  # A run has half a CPU and 768 MB, however many cores it sees.
unset COURSE_BUILD_DIR
"""
SETUP = """if ! command -v g++ >/dev/null || ! command -v python3 >/dev/null; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends g++ python3 python3-pip
fi
python3 -m course.classroom.autograder setup "$root" {lessons}
"""
RUN = 'python3 -m course.classroom.autograder run "$root" {lessons}\n'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.zip")
    options.add_lessons(parser)


def main(args: argparse.Namespace) -> int:
    names = [lesson.name for lesson in select_exercises(args.lessons)]
    files = {
        name: (PREAMBLE + script.format(lessons=shlex.join(names))).encode()
        for name, script in (("setup.sh", SETUP), ("run_autograder", RUN))
    }
    # Every exercise goes in, so that files for other lessons are recognised and left aside.
    for name, data in course_files(all_exercises(), private_checks=True).items():
        if not name.startswith("docs/"):
            files[f"cuda-step-by-step/{name}"] = data
    write_zip(args.file, files, COMMENT)
    print(f"Wrote {args.file}. Set the assignment's autograder points to {POINTS * len(names)}.")
    return 0
