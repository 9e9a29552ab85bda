"""./course solution: the course's answer beside the learner's, once that has passed."""

import argparse

from course import options
from course.base.console import CourseError
from course.catalog import progress
from course.catalog.lessons import all_exercises, find_lesson
from course.judge.practice import solution_of
from course.profiling.comparison import comparison


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lesson", metavar="LESSON")
    options.add_card(parser)


def main(args: argparse.Namespace) -> int:
    options.use_card(args.card)
    lesson = find_lesson(args.lesson, all_exercises())
    if not solution_of(lesson).is_file():
        raise CourseError(f"this copy of the course has no solution to {lesson.name}")
    if not progress.is_solved(progress.load(), lesson):
        raise CourseError(f"solve it first: `./course check {lesson.name}` must pass")
    print(comparison(lesson, solution_of(lesson)))
    return 0
