"""Reads a whole class's submissions, and marks them on all cores."""

import contextlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import TypeVar

from course.base.console import CourseError, Progress, say
from course.base.system import cores
from course.classroom.marking import Grader, starters
from course.classroom.reports import Graded, Mark
from course.classroom.roster import find_students
from course.classroom.submissions import Sorter, Submission

Item = TypeVar("Item")
Made = TypeVar("Made")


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
