"""./course grade: grades a whole class's submissions."""

import argparse
from dataclasses import replace
from pathlib import Path

from course import options
from course.base.console import UsageError, say
from course.base.system import locked
from course.catalog.lessons import select_exercises
from course.classroom.gradebook import Gradebook
from course.classroom.likeness import leads
from course.classroom.marking import Grader
from course.classroom.marks import doubts_about_lateness, refuse_unclear_days
from course.classroom.reports import STATE, attention, summary, write_reports, write_table
from course.classroom.roster import LAYOUTS
from course.classroom.rules import read_rules
from course.classroom.services import Hints
from course.classroom.whole_class import collect, grade

SHOWN_NOTES = 20
GRADEBOOK = "gradebook.csv"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "submissions", type=Path, help="a service's download, or a folder or zip of students' work"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the reports")
    options.add_lessons(parser)
    options.add_rules(parser)
    parser.add_argument(
        "--gradebook", type=Path, metavar="EXPORT", help="from Canvas, Moodle or Blackboard"
    )
    parser.add_argument("--column", metavar="TITLE", help="the gradebook's column to fill")
    parser.add_argument("--layout", choices=LAYOUTS, help="default: what the names show")
    parser.add_argument("--title", help="what starts each name from Blackboard or GitHub Classroom")


def main(args: argparse.Namespace) -> int:
    lessons = select_exercises(args.lessons)
    names = [lesson.name for lesson in lessons]
    source, out = args.submissions.resolve(), args.out.resolve()
    if out == source or out.is_file():
        raise UsageError(f"--out {args.out} must be a folder apart from the submissions")
    if args.column and not args.gradebook:
        raise UsageError("--column names a column of the export that --gradebook gives")
    rules, hints = read_rules(args.rules), Hints(args.layout, args.title)
    if book := args.gradebook and Gradebook(args.gradebook):
        hints = replace(hints, is_enrolled=book.is_enrolled)
    roster, submissions = collect(args.submissions, names, out, hints)
    print(roster.describe())
    notes = roster.notes
    if book:
        notes += book.match(submissions, roster.layout)
        column = book.column(args.column, roster.title)
        notes += [] if args.column else book.doubts_about(column, roster.title)
    elif (out / GRADEBOOK).exists():
        notes.append(f"{GRADEBOOK} is from an earlier run: --gradebook brings it up to date")
    refuse_unclear_days(submissions, rules)
    notes += doubts_about_lateness(submissions, rules, roster.layout)
    with locked(out / STATE / "lock"):
        hidden = [source, out, *(path.resolve() for path in (args.gradebook, args.rules) if path)]
        grader = Grader(lessons, hidden, out / STATE, rules)
        for warning in grader.warnings:
            say(f"warning: {warning}")
        results = grade(submissions, grader, rules)
        if book:
            table, remarks = book.fill(column, results, sum(grader.worth.values()))
            write_table(out, GRADEBOOK, table)
            notes += remarks
        alike = leads(submissions, names)
        overview = summary(results, grader.worth, roster.describe(), notes + grader.warnings, alike)
        write_reports(out, results, grader.worth, overview)
    remarks = notes + attention(results)
    for remark in remarks[:SHOWN_NOTES]:
        print(remark)
    if len(remarks) > SHOWN_NOTES:
        print(f"... and {len(remarks) - SHOWN_NOTES} more in summary.md")
    if alike:
        print("Some answers are alike. summary.md lists them, and no mark was changed.")
    print(
        f"Students graded: {len(results)}. See grades.csv, summary.md and feedback/ in {args.out}"
    )
    if book:
        print(f"{GRADEBOOK} has their marks under '{column.header}', out of {column.maximum}.")
    return int(not all(result.is_final for result in results))
