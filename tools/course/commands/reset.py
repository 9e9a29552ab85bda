"""./course reset: the starter again, with the learner's version kept in a backup."""

import argparse

from course import options
from course.base.console import CourseError, UsageError
from course.base.paths import shown
from course.base.system import write_atomically
from course.catalog import progress
from course.catalog.exercises import chosen_exercise

add_arguments = options.add_exercise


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
        print(f"Your version is kept in {shown(progress.back_up(current, lesson.name, '.cu'))}")
    write_atomically(lesson.exercise, fresh)
    progress.update(lesson, solved="")
    print(f"{shown(lesson.exercise)} is the starter again.")
    return 0
