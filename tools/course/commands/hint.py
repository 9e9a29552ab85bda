"""./course hint: the hints seen so far, and one more."""

import argparse
import shutil
import textwrap

from course import options
from course.base.console import CourseError, paint
from course.catalog import progress
from course.catalog.exercises import chosen_exercise, hints

add_arguments = options.add_exercise


def main(args: argparse.Namespace) -> int:
    lesson = chosen_exercise(args.lesson)
    if lesson is None:
        print("Every exercise is solved. Name a lesson to see its hints.")
        return 0
    texts = hints(lesson)
    if not texts:
        raise CourseError(f"{lesson.name} has no hints")
    count = min(progress.load().get(lesson.name, progress.Record()).hints + 1, len(texts))
    progress.update(lesson, hints=count)
    width = min(shutil.get_terminal_size().columns - 1, 100)
    for number, text in enumerate(texts[:count], 1):
        print(paint(f"Hint {number} of {len(texts)} for {lesson.name}", "bold"))
        print(textwrap.fill(text, width, break_on_hyphens=False, break_long_words=False) + "\n")
    print("The same command gives the next one." if count < len(texts) else "That was the last.")
    return 0
