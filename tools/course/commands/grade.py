"""./course grade: grades a whole class's submissions."""

import argparse
from pathlib import Path

from course import options
from course.base.console import UsageError, say
from course.base.system import locked
from course.catalog.lessons import select_exercises
from course.classroom.marking import Grader
from course.classroom.reports import STATE, attention, write_reports
from course.classroom.whole_class import collect, grade

SHOWN_NOTES = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "submissions", type=Path, help="a folder or zip, with a folder or zip for each student"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the reports")
    options.add_lessons(parser)


def main(args: argparse.Namespace) -> int:
    lessons = select_exercises(args.lessons)
    names = [lesson.name for lesson in lessons]
    source, out = args.submissions.resolve(), args.out.resolve()
    if out == source or out.is_file():
        raise UsageError(f"--out {args.out} must be a folder apart from the submissions")
    submissions, notes = collect(args.submissions, names, out)
    with locked(out / STATE / "lock"):
        grader = Grader(lessons, hidden=[source, out], store=out / STATE)
        if grader.sandbox.warning:
            warning = (
                f"{grader.sandbox.warning}, so students' code runs with limits but no sandbox: it "
                "can use the network and read files, solutions included. See docs/teaching.md."
            )
            say(f"warning: {warning}")
            notes.append(warning)
        results = grade(submissions, grader)
        write_reports(out, results, names, notes)
    remarks = attention(results)
    for remark in remarks[:SHOWN_NOTES]:
        print(remark)
    if len(remarks) > SHOWN_NOTES:
        print(f"... and {len(remarks) - SHOWN_NOTES} more in summary.md")
    print(
        f"Students graded: {len(results)}. See grades.csv, summary.md and feedback/ in {args.out}"
    )
    return int(not all(mark.is_final for result in results for mark in result.marks.values()))
