"""./course reset: the starter again, with the learner's version kept in a backup."""

import argparse

from course import records
from course.console import CourseError, UsageError
from course.exercises import add_lesson_argument, chosen_exercise, shown
from course.system import write_atomically

add_arguments = add_lesson_argument


def main(args: argparse.Namespace) -> int:
    lesson = chosen_exercise(args.lesson)
    if lesson is None:
        raise UsageError("every exercise is solved, so name the one to reset")
    if not lesson.starter.exists():
        raise CourseError(f"there is no starter to restore: {shown(lesson.starter)} is missing")
    fresh = lesson.starter.read_bytes()
    current = lesson.exercise.read_bytes() if lesson.exercise.exists() else None
    if current == fresh:
        print(f"{shown(lesson.exercise)} is the starter already.")
        return 0
    if current is not None:
        print(f"Your version is kept in {shown(records.back_up(current, lesson.name, '.cu'))}")
    write_atomically(lesson.exercise, fresh)
    records.update(lesson, solved="")
    print(f"{shown(lesson.exercise)} is the starter again.")
    return 0
