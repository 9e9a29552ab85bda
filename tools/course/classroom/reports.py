"""Writes what grading found: grades.csv, a feedback file for each student, and summary.md."""

import codecs
import csv
import io
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path

from course.base.console import say
from course.base.system import write_atomically
from course.classroom.marks import Graded, Lateness
from course.classroom.rules import rounded

FEEDBACK_HEADING = "Feedback for "
MOST_COMMON = 15
STATE = ".progress"  # In the output folder.

ABOUT_LEADS = (
    "These are the same apart from names, comments and spacing. That is a reason to read them: it "
    "proves nothing, and has changed no mark."
)

Worth = Mapping[str, Decimal]  # The points of each lesson that is graded.


def total_of(worth: Worth) -> str:
    return f"{sum(worth.values(), Decimal(0)).normalize():f}"


def as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    start = unicodedata.normalize("NFKC", cell).lstrip()
    return f"'{cell}" if start.startswith(("=", "+", "-", "@")) else cell


def grades_csv(results: Sequence[Graded], lessons: Worth) -> bytes:
    text = io.StringIO()
    table = csv.writer(text)
    # Excel splits at semicolons in many countries, so a name that has one is quoted.
    quoted = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    table.writerow(["student", *lessons, "total", "id", "late"])
    for result in results:
        name, identity = map(as_text, (result.submission.student, result.submission.id))
        row = [name, *map(result.points, lessons), result.total, identity, result.lateness.said]
        (quoted if ";" in name + identity else table).writerow(row)
    return codecs.BOM_UTF8 + text.getvalue().encode()  # The mark tells Excel that this is UTF-8.


def printable(text: str) -> str:
    """A student's output could otherwise send commands to the teacher's terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def lesson_feedback(result: Graded, lesson: str) -> str:
    if lesson in result.marks:
        path = result.submission.answers[lesson].path
        return printable(f"File: {path}\n{result.marks[lesson].feedback}".rstrip())
    return result.submission.absent[lesson]


def late_note(lateness: Lateness) -> list[str]:
    how = "late" if lateness.said == "yes" else f"{lateness.said} late"
    lost = rounded(100 * lateness.share_lost)
    return [f"this work was {how}, which costs {lost}% of the points earned"] * (lost > 0)


def feedback(result: Graded, lessons: Worth) -> str:
    parts = [
        f"{FEEDBACK_HEADING}{result.submission.student}: {result.total} of {total_of(lessons)}"
    ]
    if notes := late_note(result.lateness) + result.submission.notes:
        parts.append("\n".join(f"Note: {note}" for note in notes))
    for lesson in lessons:
        heading = f"== {lesson}: {result.points(lesson)} of {lessons[lesson]} =="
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


def summary(
    results: Sequence[Graded],
    lessons: Worth,
    layout: str,
    notes: Sequence[str],
    leads: Sequence[str],
) -> str:
    lines = [f"# Class summary\n\n{layout} The total is out of {total_of(lessons)}.\n"]
    lines += ["| Lesson | Mean | Full marks | Missing or ambiguous | Out of |", "|---" * 5 + "|"]
    for lesson, worth in lessons.items():
        points = [result.points(lesson) for result in results]
        absent = sum(lesson in result.submission.absent for result in results)
        mean = round(sum(points, Decimal(0)) / len(points), 0 if worth >= 100 else 1)
        lines.append(f"| {lesson} | {mean} | {points.count(worth)} | {absent} | {worth} |")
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
    if leads:
        lines.append(f"\n## Answers that are alike\n\n{ABOUT_LEADS}\n")
        lines += [f"- {line}" for line in leads]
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


def write_table(out: Path, name: str, new: bytes) -> None:
    """A teacher may have corrected the last one by hand, and then it is kept."""
    table, written = out / name, out / STATE / name
    unedited = (new, written.read_bytes() if written.exists() else new)
    if table.exists() and table.read_bytes() not in unedited:
        names = (out / f"{table.stem}.edited-{number}.csv" for number in itertools.count(1))
        kept = table.rename(next(name for name in names if not name.exists()))
        say(f"{name} had been edited, and is kept as {kept.name}")
    for place in (table, written):
        write_atomically(place, new)


def write_reports(out: Path, results: Sequence[Graded], lessons: Worth, overview: str) -> None:
    names = file_names([result.submission.student for result in results])
    for old in (out / "feedback").glob("*.txt"):
        if old.name not in names and old.read_bytes().startswith(FEEDBACK_HEADING.encode()):
            old.unlink()  # Its student is no longer among the submissions.
    for name, result in zip(names, results, strict=True):
        write_atomically(out / "feedback" / name, feedback(result, lessons).encode())
    write_atomically(out / "summary.md", overview.encode())
    write_table(out, "grades.csv", grades_csv(results, lessons))
