"""Runs inside Gradescope: python3 -m course.classroom.autograder setup|run ROOT WHEN LESSON...

WHEN is Gradescope's word for when students see the private checks.
"""

import hashlib
import json
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from course.base.console import CourseError
from course.base.paths import ROOT, STATE
from course.base.system import write_atomically
from course.catalog.lessons import Lesson
from course.classroom.archives import list_folder
from course.classroom.marking import Grader, Mark
from course.classroom.marks import ON_TIME, Graded, Lateness, late_by
from course.classroom.reports import late_note, lesson_feedback
from course.classroom.roster import Student
from course.classroom.rules import Rules, days_after, read_rules
from course.classroom.submissions import Answer, Sorter, starters
from course.judge.sandbox import Stopped

RULES = "rules.ini"
DEADLINE_SECONDS = 510  # Gradescope discards a run that takes 10 minutes.
OUT_OF_TIME = "The autograder ran out of time. Mend any exercise that hangs, and submit again."
FAILED = "The autograder itself failed, so this is not your mark. Please tell your teacher."
NOT_MARKED = Mark(Decimal(0), FAILED, public_feedback=FAILED)


def fingerprint(lesson: str, answer: Answer) -> str:
    return hashlib.sha256(repr((lesson, answer.text.split(), answer.headers)).encode()).hexdigest()


def lateness_in(facts: dict[str, Any], result: Graded, rules: Rules) -> Lateness:
    """The due date is the assignment's own, or the student's if they have an extension.

    An answer is as late as the first submission that had it.
    """

    def moment(text: str) -> datetime:
        return datetime.fromisoformat(text.replace("Z", "+00:00"))

    def first_sent(answer: str) -> datetime:
        times = [
            one["submission_time"]
            for one in facts.get("previous_submissions") or ()
            if answer in json.dumps(one.get("results"))
        ]
        return min(map(moment, [facts["created_at"], *times]))

    dates = (
        (one.get("assignment") or {}).get("due_date")
        for one in (facts, *(facts.get("users") or ()))
    )
    due = max(map(moment, filter(None, dates)), default=None)
    if due is None or not rules.late_penalty:
        return ON_TIME
    own = (fingerprint(lesson, one) for lesson, (one, mark) in result.marks.items() if mark.points)
    return late_by(days_after(due, max(map(first_sent, own), default=due)), rules)


def mark_of(grader: Grader, lesson: str, answer: Answer) -> Mark:
    try:
        grader.calibrate(lesson)
        return grader.mark(lesson, answer)
    except Stopped:
        return Mark(Decimal(0), OUT_OF_TIME, public_feedback=OUT_OF_TIME)
    except Exception:  # The other exercises still get their marks.
        traceback.print_exc()
        return NOT_MARKED


def tests_of(grader: Grader, lesson: str, result: Graded, when: str) -> Iterator[dict[str, object]]:
    def test(name: str, score: Decimal, most: Decimal, output: str, seen: str) -> dict[str, object]:
        return {
            "name": name,
            "score": float(result.lateness.of(score)),
            "max_score": float(most),
            "status": "passed" if score >= most else "failed",
            "output": output,
            "visibility": seen,
        }

    worth, mark = grader.worth[lesson], result.marks.get(lesson, (None, NOT_MARKED))[1]
    details = lesson_feedback(result, lesson, lambda one: one.private or one.feedback)
    if when == "visible" or not grader.has_private_checks(lesson):
        yield test(lesson, mark.points, worth, details, "visible")
        return
    part = grader.public_worth(lesson)
    shown = lesson_feedback(result, lesson, lambda one: one.public_feedback)
    yield test(lesson, mark.public_points, part, shown, "visible")
    if when == "hidden":  # A test that stayed hidden would keep the total from the student too.
        details, when = "", "after_published"
    rest = mark.points - mark.public_points
    yield test(f"{lesson}: private checks", rest, worth - part, details, when)


def main(step: str, root: Path, when: str, lessons: list[str]) -> None:
    deadline = time.monotonic() + DEADLINE_SECONDS
    rules = read_rules(ROOT / RULES if (ROOT / RULES).exists() else None)
    # Each run has a container of its own, which holds no solution and no other student's work.
    grader = Grader(list(map(Lesson, lessons)), [root], STATE / "verdicts", rules, confined=False)
    if step == "setup":
        for lesson in lessons:
            grader.calibrate(lesson)
        return
    for name in ("source", "results"):  # Students' code runs as another user.
        (root / name).chmod(0o700)
    timer = threading.Timer(deadline - time.monotonic(), grader.sandbox.stop)
    timer.daemon = True
    timer.start()
    submission = Sorter(starters(), lessons).sort(Student("", "", list_folder(root / "submission")))
    metadata = root / "submission_metadata.json"
    facts = json.loads(metadata.read_bytes()) if metadata.exists() else {}
    # A student sees the result at once and can submit again, so the likeliest answer is graded.
    result = Graded(
        submission, {at: (own[0], NOT_MARKED) for at, own in submission.answers.items()}
    )
    for first, *others in submission.answers.values():
        submission.notes += [f"{first.path} is graded, and not {one.path}" for one in others]

    def write() -> None:
        result.lateness = lateness_in(facts, result, rules)
        report = {
            "output": "\n".join(late_note(result.lateness) + submission.notes),
            "stdout_visibility": "hidden",
            "extra_data": {
                "answers": [fingerprint(at, own[0]) for at, own in result.marks.items()]
            },
            "tests": [test for at in lessons for test in tests_of(grader, at, result, when)],
        }
        write_atomically(root / "results" / "results.json", json.dumps(report, indent=2).encode())

    for lesson in filter(grader.has_private_checks, lessons):
        grader.calibrate(lesson)  # What the starter passes sets the public checks' share.
    write()
    for lesson, (answer, *_) in submission.answers.items():
        result.marks[lesson] = answer, mark_of(grader, lesson, answer)
        write()  # Should this process be killed, the marks so far stand.
        if private := result.marks[lesson][1].private:
            print(f"== {lesson} ==\n{private}\n", flush=True)  # Only the teacher sees this.


if __name__ == "__main__":
    try:
        main(sys.argv[1], Path(sys.argv[2]).resolve(), sys.argv[3], sys.argv[4:])
    except CourseError as error:
        sys.exit(f"autograder: {error}")
