"""./course gradescope: builds an autograder zip. autograder.py is what runs inside it."""

import argparse
import json
import shlex
from pathlib import Path

from course import options
from course.catalog.lessons import all_exercises, select_exercises
from course.classroom.archives import refuse_zip, write_zip
from course.classroom.autograder import FAILED, RULES
from course.classroom.rules import read_rules
from course.handout.copies import course_files, say_what_is_added
from course.handout.proof import prove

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
python3 -m course.classroom.autograder setup "$root" {words}
"""
RUN = """mkdir -p "$root/results"
echo {failure} >"$root/results/results.json"  # It stands if nothing better is written.
python3 -m course.classroom.autograder run "$root" {words} || echo "The autograder failed."
"""
VISIBILITIES = ("hidden", "after_published", "after_due_date", "visible")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.zip")
    options.add_lessons(parser)
    options.add_rules(parser)
    parser.add_argument(
        "--private",
        choices=VISIBILITIES,
        default="hidden",
        help="when students see your private checks' names and messages (default: hidden)",
    )


def main(args: argparse.Namespace) -> int:
    lessons, rules = select_exercises(args.lessons), read_rules(args.rules)
    refuse_zip(args.file, COMMENT)
    # Every exercise goes in, so that files for other lessons are recognised and left aside.
    course = course_files(all_exercises(), private_checks=True)
    course = {name: data for name, data in course.items() if not name.startswith("docs/")}
    worth = prove(course, lessons, args.rules)
    words = shlex.join([args.private, *(lesson.name for lesson in lessons)])
    failure = shlex.quote(json.dumps({"score": 0, "output": FAILED}))
    files = {
        name: (PREAMBLE + script.format(words=words, failure=failure)).encode()
        for name, script in (("setup.sh", SETUP), ("run_autograder", RUN))
    }
    for name, data in (course | ({RULES: args.rules.read_bytes()} if args.rules else {})).items():
        files[f"cuda-step-by-step/{name}"] = data
    write_zip(args.file, files, COMMENT)
    print(f"Wrote {args.file}. Set the assignment's autograder points to {worth}.")
    if rules.due or rules.days_late:
        print("On Gradescope, the assignment's own due date and extensions say who is late.")
    if rules.marks:
        print("[marks] is not used on Gradescope: change a score there by hand.")
    say_what_is_added(course)
    return 0
