"""./course watch: checks an exercise each time it is saved, and moves on once it is right."""

import argparse
import time

from course import options
from course.base.console import CourseError, say
from course.base.paths import shown
from course.catalog.exercises import chosen_exercise, unsolved
from course.catalog.lessons import Lesson, all_exercises
from course.judge import practice

POLL_SECONDS = 0.05

Saved = tuple[int, bytes] | None  # A file's time and content.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_exercise(parser)
    options.add_backend(parser)


def look_at(lesson: Lesson) -> Saved:
    try:
        return lesson.exercise.stat().st_mtime_ns, lesson.exercise.read_bytes()
    except OSError:
        return None  # Some editors remove a file before they write it.


def next_save(seen: dict[Lesson, Saved]) -> Lesson:
    """Waits until any exercise has been saved, and the editor has finished writing it."""
    while True:
        changed = {one: now for one in seen if (now := look_at(one)) and now != seen[one]}
        time.sleep(POLL_SECONDS)
        for lesson, saved in changed.items():
            if look_at(lesson) == saved:
                return lesson


def following(lesson: Lesson) -> Lesson | None:
    """The next unsolved exercise, or else one that was skipped."""
    order, left = all_exercises(), unsolved()
    later = [one for one in left if order.index(one) > order.index(lesson)]
    return next(iter(later or left), None)


def passes(lesson: Lesson, backends: list[str]) -> bool:
    try:
        return practice.check_lesson(lesson, backends)
    except CourseError as error:
        say(f"course: {error}")
        return False


def main(args: argparse.Namespace) -> int:
    lesson = chosen_exercise(args.lesson)
    backends = practice.backends(args.backend)
    seen = {one: look_at(one) for one in all_exercises()}
    while lesson is not None:
        seen[lesson] = look_at(lesson)
        if not passes(lesson, backends):
            print(f"Waiting for you to save {shown(lesson.exercise)}. Ctrl-C stops.")
            lesson = next_save(seen)
        elif lesson := following(lesson):
            print(f"Moving on to {lesson.name}. Read {shown(lesson.folder / 'README.md')} first.")
        print("\n" + "-" * 60)
    print(practice.ALL_SOLVED)
    return 0
