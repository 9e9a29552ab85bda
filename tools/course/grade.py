"""./course grade: grades a whole class's submissions."""

import argparse
import contextlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import TypeVar

from course.console import CourseError, Progress, UsageError, say
from course.grading import Grader, starters
from course.lessons import add_lessons_option, select_exercises
from course.reports import STATE, Graded, Mark, attention, write_reports
from course.roster import find_students
from course.submissions import Sorter, Submission
from course.system import cores, locked

Item = TypeVar("Item")
Made = TypeVar("Made")
SHOWN_NOTES = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "submissions", type=Path, help="a folder or zip, with a folder or zip for each student"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the reports")
    add_lessons_option(parser)


def collect(path: Path, lessons: list[str], out: Path) -> tuple[list[Submission], list[str]]:
    sorter = Sorter(starters(), lessons)
    submissions: list[Submission] = []
    with contextlib.ExitStack() as stack, Progress("Reading submissions") as progress:
        students, notes = find_students(path, list(sorter.starters), stack, skip=out)
        for student in students:
            progress.update(f"[{len(submissions) + 1}/{len(students)}]")
            submissions.append(sorter.sort(student.name, student.entries))
    if not submissions:
        raise CourseError("\n".join([f"{path} holds no student's folder or zip.", *notes[:5]]))
    return submissions, notes


def on_all_cores(
    label: str, work: Callable[[Item], Made], items: Sequence[Item], grader: Grader
) -> dict[Item, Made]:
    made: dict[Item, Made] = {}
    with Progress(label) as progress, ThreadPoolExecutor(cores()) as pool:
        try:
            jobs = {pool.submit(work, item): item for item in items}
            for job in as_completed(jobs):
                made[jobs[job]] = job.result()
                progress.update(f"[{len(made)}/{len(items)}]")
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            grader.sandbox.stop()
            raise
    return made


def grade(submissions: list[Submission], grader: Grader) -> list[Graded]:
    def mark(file: tuple[str, str]) -> Mark:
        try:
            return grader.mark(*file)
        except Exception as error:  # Whatever one file does, the others are graded.
            return Mark(0, f"The grader failed: {error!r}", is_final=False)

    pairs = ((lesson, one.text) for each in submissions for lesson, one in each.answers.items())
    files = list(dict.fromkeys(pairs))
    if done := sum(grader.stored(*file) is not None for file in files):
        say(f"{done} of {len(files)} different files were graded before, and are not run again.")
    on_all_cores("Trying the checks", grader.calibrate, list(grader.harnesses), grader)
    marks = on_all_cores("Grading", mark, files, grader)
    return [
        Graded(each, {lesson: marks[lesson, one.text] for lesson, one in each.answers.items()})
        for each in submissions
    ]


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
