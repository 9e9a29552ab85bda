"""Writes what grading found: grades.csv, a feedback file for each student, and summary.md."""

import codecs
import csv
import io
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from pathlib import Path

from course.base.console import say
from course.base.system import write_atomically
from course.classroom.marking import Mark
from course.classroom.marks import Graded, Lateness
from course.classroom.rules import rounded

FEEDBACK_HEADING = "Feedback for "
MOST_COMMON = 15
STATE = ".progress"  # In the output folder.

MISSING = "missing: no exercise.cu was found for it"
ABOUT_UNMARKED = (
    "No total is written for these. Mend their files, or use [days late] or [marks] in --rules."
)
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
        (quoted if ";" in name + identity else table).writerow(row)  # None is an empty cell.
    return codecs.BOM_UTF8 + text.getvalue().encode()  # The mark tells Excel that this is UTF-8.


def printable(text: str) -> str:
    """A student's output could otherwise send commands to the teacher's terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def lesson_feedback(result: Graded, lesson: str, text: Callable[[Mark], str]) -> str:
    if lesson not in result.marks:
        return MISSING
    answer, mark = result.marks[lesson]
    return printable(f"File: {answer.path}\n{text(mark)}".rstrip())


def late_note(lateness: Lateness) -> list[str]:
    how = "late" if lateness.said == "yes" else f"{lateness.said} late"
    lost = rounded(100 * lateness.share_lost)
    return [f"this work was {how}, which costs {lost}% of the points earned"] * (lost > 0)


def out_of(points: Decimal | None, worth: object) -> str:
    return "no mark yet" if points is None else f"{points} of {worth}"


def feedback(result: Graded, lessons: Worth, text: Callable[[Mark], str]) -> str:
    total = out_of(result.total, total_of(lessons))
    parts = [f"{FEEDBACK_HEADING}{result.submission.student}: {total}"]
    how = late_note(result.lateness) if result.by_hand is None else ["your teacher set this mark"]
    if notes := how + result.reasons + result.submission.notes:
        parts.append("\n".join(f"Note: {note}" for note in notes))
    for lesson, worth in lessons.items():
        heading = f"== {lesson}: {out_of(result.points(lesson), worth)} =="
        parts.append(f"{heading}\n{lesson_feedback(result, lesson, text)}")
    return "\n\n".join(parts) + "\n"


def unmarked(results: Sequence[Graded]) -> list[str]:
    return [f"{one.submission.student}: {why}" for one in results for why in one.reasons]


def attention(results: Sequence[Graded], lessons: Worth) -> list[str]:
    """What was missing, passed over or unreadable, and what was marked by hand."""
    lines = []
    for result in results:
        own = [note for note in result.submission.notes if note not in str(result.reasons)]
        if result.by_hand is not None:
            own.append(f"{result.by_hand} is the mark that your rules give")
        elif missing := [one for one in lessons if one not in {*result.marks, *result.doubts}]:
            own.append(f"{', '.join(missing)}: {MISSING}")
        lines += [f"{result.submission.student}: {line}" for line in own]
    return lines


def summary(
    results: Sequence[Graded],
    lessons: Worth,
    layout: str,
    notes: Sequence[str],
    leads: Sequence[str],
) -> str:
    lines = [f"# Class summary\n\n{layout} The total is out of {total_of(lessons)}.\n"]
    if waiting := unmarked(results):
        lines += [f"## No mark yet\n\n{ABOUT_UNMARKED}\n", *(f"- {one}" for one in waiting), ""]
    lines += [
        "## Means\n",
        "| Lesson | Mean | Full marks | Missing or unsure | Out of |",
        "|---" * 5 + "|",
    ]
    for lesson, worth in lessons.items():
        points = [own for result in results if (own := result.points(lesson)) is not None]
        absent = sum(lesson not in one.marks or lesson in one.doubts for one in results)
        mean = round(sum(points, Decimal(0)) / len(points), int(worth < 100)) if points else ""
        lines.append(f"| {lesson} | {mean} | {points.count(worth)} | {absent} | {worth} |")
    mistakes = Counter(
        (lesson, mistake)
        for result in results
        for lesson, (_, mark) in result.marks.items()
        for mistake in dict.fromkeys(mark.mistakes)
    )
    lines.append("\n## Most common mistakes\n")
    lines += ["| Students | Lesson | Mistake |", "|---|---|---|"] if mistakes else ["None."]
    for (lesson, mistake), count in mistakes.most_common(MOST_COMMON):
        lines.append(f"| {count} | {lesson} | {printable(mistake)} |")
    lines.append("\n## Needs your attention\n")
    lines += [f"- {line}" for line in [*notes, *attention(results, lessons)]] or ["Nothing."]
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


def write_feedback(folder: Path, texts: Mapping[str, str]) -> None:
    for old in folder.glob("*.txt"):
        if old.name not in texts and old.read_bytes().startswith(FEEDBACK_HEADING.encode()):
            old.unlink()  # Its student is no longer among the submissions.
    for name, text in texts.items():
        write_atomically(folder / name, text.encode())


def write_reports(
    out: Path, results: Sequence[Graded], lessons: Worth, overview: str, shows_private: bool = False
) -> None:
    named = dict(zip(file_names([one.submission.student for one in results]), results, strict=True))
    whole, told = (
        {name: feedback(one, lessons, text) for name, one in named.items()}
        for text in (lambda mark: mark.private or mark.feedback, lambda mark: mark.feedback)
    )
    write_feedback(out / "feedback", whole if shows_private else told)
    write_feedback(out / "private", {} if shows_private or whole == told else whole)
    write_atomically(out / "summary.md", overview.encode())
    write_table(out, "grades.csv", grades_csv(results, lessons))
