"""Runs inside Gradescope: python3 -m course.classroom.autograder setup|run ROOT WHEN LESSON...

WHEN is Gradescope's word for when students see the private checks.
"""

import json
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from pathlib import Path

from course.base.console import CourseError
from course.base.paths import ROOT, STATE
from course.base.system import write_atomically
from course.catalog.lessons import Lesson
from course.classroom.archives import list_folder
from course.classroom.marking import Grader
from course.classroom.marks import ON_TIME, Graded, Lateness, Mark, late_by
from course.classroom.reports import late_note, lesson_feedback
from course.classroom.roster import Student
from course.classroom.rules import Rules, days_after, read_rules
from course.judge.sandbox import Stopped

RULES = "rules.ini"
DEADLINE_SECONDS = 510  # Gradescope discards a run that takes 10 minutes.
OUT_OF_TIME = "The autograder ran out of time. Mend any exercise that hangs, and submit again."
FAILED = "The autograder itself failed, so this is not your mark. Please tell your teacher."


def lateness_in(metadata: Path, rules: Rules) -> Lateness:
    """The due date is the assignment's own, or the student's if they have an extension."""
    if not rules.late_penalty or not metadata.exists():
        return ON_TIME
    facts = json.loads(metadata.read_bytes())
    dates = (
        (one.get("assignment") or {}).get("due_date")
        for one in (facts, *(facts.get("users") or ()))
    )

    def moment(text: str) -> datetime:
        return datetime.fromisoformat(text.replace("Z", "+00:00"))

    due = max(map(moment, filter(None, dates)), default=None)
    return late_by(days_after(due, moment(facts["created_at"])), rules) if due else ON_TIME


def both_marks(grader: Grader, lesson: str, text: str) -> tuple[Mark, Mark]:
    """By the public checks, and by all."""
    try:
        grader.calibrate(lesson)
        return grader.mark(lesson, text, public_only=True), grader.mark(lesson, text)
    except Stopped:
        mark = Mark(Decimal(0), OUT_OF_TIME)
    except Exception:  # The other exercises still get their marks.
        traceback.print_exc()
        mark = Mark(Decimal(0), FAILED)
    return mark, mark


def tests_of(
    grader: Grader, lesson: str, public: Graded, whole: Graded, when: str
) -> Iterator[dict[str, object]]:
    def test(name: str, score: Decimal, most: Decimal, output: str, seen: str) -> dict[str, object]:
        return {
            "name": name,
            "score": float(whole.lateness.of(score)),
            "max_score": float(most),
            "status": "passed" if score >= most else "failed",
            "output": output,
            "visibility": seen,
        }

    worth, points = grader.worth[lesson], whole.points(lesson)
    if when == "visible" or not grader.has_private_checks(lesson):
        yield test(lesson, points, worth, lesson_feedback(whole, lesson), "visible")
        return
    part, shown = grader.public_worth(lesson), public.points(lesson)
    yield test(lesson, shown, part, lesson_feedback(public, lesson), "visible")
    name, details = f"{lesson}: private checks", lesson_feedback(whole, lesson)
    if when != "hidden":
        yield test(name, points - shown, worth - part, details, when)
        return
    # Gradescope wants no points on a hidden test, so they have a test of their own.
    yield test(name, points - shown, worth - part, "", "after_published")
    yield test(f"{name}, in detail", Decimal(0), Decimal(0), details, when)


def main(step: str, root: Path, when: str, lessons: list[str]) -> None:
    deadline = time.monotonic() + DEADLINE_SECONDS
    rules = read_rules(ROOT / RULES if (ROOT / RULES).exists() else None)
    grader = Grader(list(map(Lesson, lessons)), [root], STATE / "verdicts", rules)
    if step == "setup":
        for lesson in lessons:
            grader.calibrate(lesson)
        return
    for name in ("source", "results"):  # Students' code runs as another user.
        (root / name).chmod(0o700)
    timer = threading.Timer(deadline - time.monotonic(), grader.sandbox.stop)
    timer.daemon = True
    timer.start()
    submission = grader.sorter.sort(Student("", "", list_folder(root / "submission")))
    lateness = lateness_in(root / "submission_metadata.json", rules)
    marks = [dict.fromkeys(submission.answers, Mark(Decimal(0), FAILED)) for _ in range(2)]
    public, whole = (Graded(submission, some, lateness) for some in marks)

    def write() -> None:
        tests = [
            test for lesson in lessons for test in tests_of(grader, lesson, public, whole, when)
        ]
        report = {"output": "\n".join(late_note(lateness) + submission.notes), "tests": tests}
        write_atomically(root / "results" / "results.json", json.dumps(report, indent=2).encode())

    for lesson in filter(grader.has_private_checks, lessons):
        grader.calibrate(lesson)  # What the starter passes sets the public checks' share.
    write()
    for lesson, answer in submission.answers.items():
        marks[0][lesson], marks[1][lesson] = both_marks(grader, lesson, answer.text)
        write()  # Should this process be killed, the marks so far stand.


if __name__ == "__main__":
    try:
        main(sys.argv[1], Path(sys.argv[2]).resolve(), sys.argv[3], sys.argv[4:])
    except CourseError as error:
        sys.exit(f"autograder: {error}")
