"""Runs inside Gradescope: python3 -m course.classroom.autograder setup|run ROOT LESSON..."""

import json
import sys
import threading
import time
from pathlib import Path

from course.base.console import CourseError
from course.base.paths import STATE
from course.base.system import write_atomically
from course.catalog.lessons import Lesson
from course.classroom.archives import list_folder
from course.classroom.marking import Grader
from course.classroom.reports import POINTS, Graded, Mark, lesson_feedback
from course.judge.sandbox import Stopped

DEADLINE_SECONDS = 510  # Gradescope discards a run that takes 10 minutes.
OUT_OF_TIME = "The autograder ran out of time. Mend any exercise that hangs, and submit again."


def mark_in_time(grader: Grader, lesson: str, text: str) -> Mark:
    try:
        grader.calibrate(lesson)
        return grader.mark(lesson, text)
    except Stopped:
        return Mark(0, OUT_OF_TIME)


def results(graded: Graded, lessons: list[str]) -> dict[str, object]:
    tests = [
        {
            "name": lesson,
            "score": graded.points(lesson),
            "max_score": POINTS,
            "status": "passed" if graded.points(lesson) == POINTS else "failed",
            "output": lesson_feedback(graded, lesson),
            "visibility": "visible",
        }
        for lesson in lessons
    ]
    return {"output": "\n".join(graded.submission.notes), "tests": tests}


def main(step: str, root: Path, lessons: list[str]) -> None:
    deadline = time.monotonic() + DEADLINE_SECONDS
    grader = Grader(list(map(Lesson, lessons)), hidden=[root], store=STATE / "verdicts")
    if step == "setup":
        for lesson in lessons:
            grader.calibrate(lesson)
        return
    (root / "results").mkdir(exist_ok=True)
    for name in ("source", "results"):  # Students' code runs as another user.
        (root / name).chmod(0o700)
    timer = threading.Timer(deadline - time.monotonic(), grader.sandbox.stop)
    timer.daemon = True
    timer.start()
    submission = grader.sorter.sort("", list_folder(root / "submission"))
    marks = {name: mark_in_time(grader, name, one.text) for name, one in submission.answers.items()}
    report = results(Graded(submission, marks), lessons)
    write_atomically(root / "results" / "results.json", json.dumps(report, indent=2).encode())


if __name__ == "__main__":
    try:
        main(sys.argv[1], Path(sys.argv[2]).resolve(), sys.argv[3:])
    except CourseError as error:
        sys.exit(f"autograder: {error}")
