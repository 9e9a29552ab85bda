"""Reads a whole class's submissions, and marks them on all cores."""

import contextlib
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from decimal import Decimal
from pathlib import Path
from typing import TypeVar

from course.base.console import CourseError, Progress, say
from course.base.system import cores
from course.classroom.marking import Grader, starters
from course.classroom.marks import Graded, Mark, lateness
from course.classroom.own_names import OwnNames, is_loose, one_or_two, stem
from course.classroom.roster import WRAPPER, Roster, find_students
from course.classroom.rules import Rules
from course.classroom.services import Hints, unclear
from course.classroom.submissions import Sorter, Submission

Item = TypeVar("Item")
Made = TypeVar("Made")


def collect(
    path: Path, lessons: list[str], out: Path, hints: Hints
) -> tuple[Roster, list[Submission]]:
    sorter = Sorter(starters(), lessons)
    submissions: list[Submission] = []
    with contextlib.ExitStack() as stack, Progress("Reading submissions") as progress:
        roster = find_students(path, list(sorter.starters), stack, hints, skip=out)
        for student in roster.students:
            progress.update(f"[{len(submissions) + 1}/{len(roster.students)}]")
            submissions.append(sorter.sort(student))
    if not submissions:
        raise CourseError(
            "\n".join([f"{path} holds no student's folder or zip.", *roster.notes[:5]])
        )
    if roster.layout == "folders" and not hints.layout:
        refuse_split_students(roster, submissions)
    if roster.layout in ("one", "folders") and not submissions[1:] and not hints.layout:
        refuse_merged_class(submissions[0], path)
    if not hints.layout:
        roster.notes += doubts_about_groups(roster, submissions, OwnNames(sorter.starters))
    return roster, submissions


def refuse_split_students(roster: Roster, submissions: list[Submission]) -> None:
    """ana_02.cu and ana_03.cu answer two exercises. seat_02.cu and seat_03.cu answer the same."""
    seen: dict[str, Submission] = {}
    for student, one in zip(roster.students, submissions, strict=True):
        if one.files and all(
            is_loose(entry) and stem(entry.path) == one.student for entry in student.entries
        ):
            other = seen.setdefault(re.split(r"[ _.-]", one.student.casefold())[0], one)
            if other.files.keys().isdisjoint(one.files):
                raise one_or_two(other.student, one.student)


def refuse_merged_class(only: Submission, download: Path) -> None:
    """A class under names that look like coursework would pass for one student."""
    for first, second, *_ in only.rivals:
        are_copies = Path(first.path).parent == Path(second.path).parent and first.well_named
        if not are_copies or only.student == stem(download.resolve().name):
            cause = f"{first.path} and {second.path} answer one exercise, and may be two people's"
            raise unclear(cause, "--layout folders", "--layout one")


def doubts_about_groups(
    roster: Roster, submissions: list[Submission], names: OwnNames
) -> list[str]:
    """Several students in a folder, such as late/, would pass for one beside the others."""
    groups = {}
    for student, one in zip(roster.students, submissions, strict=True):
        authors = max(map(names.authors, one.files.values()), key=len, default=[])
        if authors[1:] and not student.is_from_a_service:
            groups[one.student] = authors
    are_most = sum(map(len, groups.values())) > len(submissions) - len(groups)
    notes = []
    for name, (first, second, *more) in groups.items():
        cause = f"{name} holds {first} and {second}, which may be two students"
        if more or are_most or WRAPPER.fullmatch(name):
            raise unclear(
                cause,
                "a run for each such folder",
                f"--layout {roster.layout}, which takes it for one student",
            )
        notes.append(f"{cause}: they are graded as one")
    return notes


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


def grade(submissions: list[Submission], grader: Grader, rules: Rules) -> list[Graded]:
    def mark(file: tuple[str, str]) -> Mark:
        try:
            return grader.mark(*file)
        except Exception as error:  # Whatever one file does, the others are graded.
            return Mark(Decimal(0), f"The grader failed: {error!r}", is_final=False)

    pairs = ((lesson, one.text) for each in submissions for lesson, one in each.answers.items())
    files = list(dict.fromkeys(pairs))
    if done := sum(grader.stored(*file) is not None for file in files):
        say(f"{done} of {len(files)} different files were graded before, and are not run again.")
    try:
        on_all_cores("Trying the checks", grader.calibrate, list(grader.harnesses), grader)
    except CourseError as error:
        raise type(error)(f"nobody was graded: {error}") from error
    marks = on_all_cores("Grading", mark, files, grader)
    return [
        Graded(
            each,
            {lesson: marks[lesson, one.text] for lesson, one in each.answers.items()},
            lateness(each, rules),
        )
        for each in submissions
    ]
