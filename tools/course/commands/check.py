"""./course check: one exercise, on the emulator and then on the GPU if there is one."""

import argparse

from course import options
from course.base.paths import shown
from course.catalog.exercises import chosen_exercise, unsolved
from course.judge.practice import ALL_SOLVED, backends, check_lesson


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_exercise(parser)
    options.add_backend(parser)
    parser.epilog = "The emulator always runs. `--backend emulator` leaves the GPU out."


def main(args: argparse.Namespace) -> int:
    lesson = chosen_exercise(args.lesson)
    wanted = backends(args.backend)
    if lesson and not check_lesson(lesson, wanted):
        return 1
    left = unsolved()
    print(
        f"Next: {shown(left[0].folder / 'README.md')} and its exercise.cu" if left else ALL_SOLVED
    )
    return 0
