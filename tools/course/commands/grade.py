"""./course grade: grades a whole class's submissions."""

import argparse
from dataclasses import replace
from pathlib import Path

from course import options
from course.base.console import UsageError
from course.base.system import locked
from course.catalog.lessons import select_exercises
from course.classroom import reports
from course.classroom.gradebook import Gradebook
from course.classroom.likeness import leads
from course.classroom.marking import Grader
from course.classroom.marks import FAILED, check_names, grade, notes_on_lateness
from course.classroom.roster import LAYOUTS
from course.classroom.rules import read_rules
from course.classroom.services import Hints
from course.classroom.submissions import collect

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
        "--gradebook", type=Path, metavar="EXPORT", help="as your service exported it"
    )
    parser.add_argument("--column", metavar="TITLE", help="the gradebook's column to fill")
    parser.add_argument("--layout", choices=LAYOUTS, help="default: what the names show")
    parser.add_argument("--title", help="what comes before the username in each of the names")
    parser.add_argument(
        "--private",
        choices=("hidden", "visible"),
        default="hidden",
        help="whether feedback/ shows your private checks (default: hidden)",
    )
    parser.add_argument(
        "--no-sandbox",
        action="store_true",
        help="where students' code cannot be confined, run it with your files and network",
    )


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
        notes += book.match(submissions, roster.layout, rules.marks)
        column = book.column(args.column, roster.title)
    elif (out / GRADEBOOK).exists():
        notes.append(f"{GRADEBOOK} is from an earlier run: --gradebook brings it up to date")
    notes += check_names(submissions, rules)
    with locked(out / reports.STATE / "lock"):
        hidden = [source, out, *(path.resolve() for path in (args.gradebook, args.rules) if path)]
        grader = Grader(lessons, hidden, out / reports.STATE, rules, confined=not args.no_sandbox)
        if grader.sandbox.method == "none":
            notes.append("students' code ran with no sandbox, so it could read the solutions")
        results = grade(submissions, grader, rules, roster.layout)
        notes += notes_on_lateness(results, rules, roster.layout)
        if book:
            table, remarks = book.fill(column, results, sum(grader.worth.values()))
            reports.write_table(out, GRADEBOOK, table)
            notes += remarks
        alike = leads(submissions, names)
        overview = reports.summary(results, grader.worth, roster.describe(), notes, alike)
        reports.write_reports(out, results, grader.worth, overview, args.private == "visible")
    remarks = notes + reports.attention(results, grader.worth)
    for remark in remarks[:SHOWN_NOTES]:
        print(remark)
    if len(remarks) > SHOWN_NOTES:
        print(f"... and {len(remarks) - SHOWN_NOTES} more in summary.md")
    if alike:
        print("Some answers are alike. summary.md lists them, and no mark was changed.")
    marked = sum(result.total is not None for result in results)
    print(f"Students graded: {marked}. See grades.csv, summary.md and feedback/ in {args.out}")
    if book:
        print(f"{GRADEBOOK} has their marks under '{column.header}', out of {column.maximum}.")
    if waiting := reports.unmarked(results):
        print(f"\nStudents with no mark yet: {len(results) - marked}. {reports.ABOUT_UNMARKED}")
        print("\n".join(f"  {line}" for line in waiting))
    return int(any(FAILED in line for line in waiting))
