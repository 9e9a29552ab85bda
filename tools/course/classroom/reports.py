"""Writes what grading found: grades.csv, a feedback file for each student, and summary.md."""

import codecs
import csv
import io
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from course.base.console import say
from course.base.system import write_atomically
from course.classroom.submissions import Submission

POINTS = 100  # For one exercise.
FEEDBACK_HEADING = "Feedback for "
MOST_COMMON = 15
STATE = ".progress"  # In the output folder.


@dataclass(frozen=True)
class Mark:
    """The result of one exercise."""

    points: int
    feedback: str
    mistakes: Sequence[str] = ()  # Short, and the same for every student who makes one.
    is_final: bool = True  # False if the grader itself failed.


@dataclass(frozen=True)
class Graded:
    submission: Submission
    marks: Mapping[str, Mark]  # By lesson, for each of submission.answers.

    def points(self, lesson: str) -> int:
        return self.marks[lesson].points if lesson in self.marks else 0


def as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    start = unicodedata.normalize("NFKC", cell).lstrip()
    return f"'{cell}" if start.startswith(("=", "+", "-", "@")) else cell


def grades_csv(results: Sequence[Graded], lessons: Sequence[str]) -> bytes:
    text = io.StringIO()
    table = csv.writer(text)
    # Excel splits at semicolons in many countries, so a name that has one is quoted.
    quoted = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    table.writerow(["student", *lessons, "total"])
    for result in results:
        name = as_text(result.submission.student)
        points = [result.points(lesson) for lesson in lessons]
        (quoted if ";" in name else table).writerow([name, *points, sum(points)])
    return codecs.BOM_UTF8 + text.getvalue().encode()  # The mark tells Excel that this is UTF-8.


def printable(text: str) -> str:
    """A student's output could otherwise send commands to the teacher's terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def lesson_feedback(result: Graded, lesson: str) -> str:
    if lesson in result.marks:
        path = result.submission.answers[lesson].path
        return printable(f"File: {path}\n{result.marks[lesson].feedback}".rstrip())
    return result.submission.absent[lesson]


def feedback(result: Graded, lessons: Sequence[str]) -> str:
    total = sum(map(result.points, lessons))
    parts = [f"{FEEDBACK_HEADING}{result.submission.student}: {total} of {POINTS * len(lessons)}"]
    if result.submission.notes:
        parts.append("\n".join(f"Note: {note}" for note in result.submission.notes))
    for lesson in lessons:
        heading = f"== {lesson}: {result.points(lesson)} of {POINTS} =="
        parts.append(f"{heading}\n{lesson_feedback(result, lesson)}")
    return "\n\n".join(parts) + "\n"


def attention(results: Sequence[Graded]) -> list[str]:
    """Everything that was missing, ambiguous or unreadable."""
    lines = []
    for result in results:
        submission = result.submission
        reasons: dict[str, list[str]] = {}
        for lesson, reason in submission.absent.items():
            reasons.setdefault(reason, []).append(lesson)
        own = [f"{', '.join(lessons)}: {reason}" for reason, lessons in reasons.items()]
        own += [f"{name}: {one.feedback}" for name, one in result.marks.items() if not one.is_final]
        lines += [f"{submission.student}: {line}" for line in submission.notes + own]
    return lines


def summary(results: Sequence[Graded], lessons: Sequence[str], notes: Sequence[str]) -> str:
    lines = [f"# Class summary\n\nStudents: {len(results)}. Each exercise is worth {POINTS}.\n"]
    lines += ["| Lesson | Mean | Full marks | Missing or ambiguous |", "|---|---|---|---|"]
    for lesson in lessons:
        points = [result.points(lesson) for result in results]
        absent = sum(lesson in result.submission.absent for result in results)
        mean = sum(points) / len(points)
        lines.append(f"| {lesson} | {mean:.0f} | {points.count(POINTS)} | {absent} |")
    mistakes = Counter(
        (lesson, mistake)
        for result in results
        for lesson, mark in result.marks.items()
        for mistake in dict.fromkeys(mark.mistakes)
    )
    lines.append("\n## Most common mistakes\n")
    lines += ["| Students | Lesson | Mistake |", "|---|---|---|"] if mistakes else ["None."]
    for (lesson, mistake), count in mistakes.most_common(MOST_COMMON):
        lines.append(f"| {count} | {lesson} | {printable(mistake)} |")
    lines.append("\n## Needs your attention\n")
    lines += [f"- {line}" for line in [*notes, *attention(results)]] or ["Nothing."]
    return "\n".join(lines) + "\n"


def file_names(students: Sequence[str]) -> list[str]:
    """Names that Windows and macOS accept, and can tell apart."""
    taken: set[str] = set()
    names = []
    for student in students:
        stem = re.sub(r'[\\/:*?"<>|]', "_", student).strip(" .")[:60] or "student"
        name, number = stem, 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem} ({number})"
        taken.add(name.casefold())
        names.append(f"{name}.txt")
    return names


def set_edited_table_aside(out: Path, new: bytes) -> None:
    """A teacher may have corrected grades.csv by hand since it was written."""
    table, written = out / "grades.csv", out / STATE / "grades.csv"
    unedited = (new, written.read_bytes() if written.exists() else new)
    if table.exists() and table.read_bytes() not in unedited:
        names = (out / f"grades.edited-{number}.csv" for number in itertools.count(1))
        kept = table.rename(next(name for name in names if not name.exists()))
        say(f"grades.csv had been edited, and is kept as {kept.name}")


def write_reports(
    out: Path, results: Sequence[Graded], lessons: Sequence[str], notes: Sequence[str]
) -> None:
    names = file_names([result.submission.student for result in results])
    for old in (out / "feedback").glob("*.txt"):
        if old.name not in names and old.read_bytes().startswith(FEEDBACK_HEADING.encode()):
            old.unlink()  # Its student is no longer among the submissions.
    for name, result in zip(names, results, strict=True):
        write_atomically(out / "feedback" / name, feedback(result, lessons).encode())
    write_atomically(out / "summary.md", summary(results, lessons, notes).encode())
    table = grades_csv(results, lessons)
    set_edited_table_aside(out, table)
    for folder in (out, out / STATE):
        write_atomically(folder / "grades.csv", table)
