"""What `show` and `profile` look at: a lesson, a step, an exercise or any file."""

import argparse
import sys
from pathlib import Path

from course import options
from course.base.system import Command
from course.catalog.lessons import all_exercises, find_lesson, find_steps
from course.judge.attempt import single_call
from course.toolchain import gpu
from course.toolchain.programs import compile_program, step_command


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("what", metavar="LESSON|FILE.cu|FILE.py")
    parser.add_argument("--exercise", action="store_true", help="your exercise of that lesson")
    parser.add_argument("--n", help="the number of elements (default: one that suits the lesson)")
    parser.add_argument("--svg", type=Path, metavar="FILE", help="also write the picture there")
    parser.epilog = "Anything after -- goes to the program."
    parser.set_defaults(passed_on=[])


def command_for(
    args: argparse.Namespace, folder: Path, purpose: str, backend: str = "emulator"
) -> Command:
    """For a GPU it is empty if there is no such program: of an exercise, or for this card."""
    path = options.named_file(args.what)
    owners = [lesson for lesson in all_exercises() if path and lesson.exercise == path.resolve()]
    if path and path.suffix == ".py":
        return [sys.executable, path, *args.passed_on] if backend == "emulator" else []
    if path and not owners:
        size = [] if args.n is None else ["--n", args.n]
        return [compile_program([path], backend), *size, *args.passed_on]
    if owners or args.exercise:
        lesson = owners[0] if owners else find_lesson(args.what, all_exercises())
        n = options.check_size(lesson.size_for(f"exercise_{purpose}") if args.n is None else args.n)
        return single_call(lesson, n, folder) if backend == "emulator" else []
    step = find_steps(args.what)[-1]
    n = options.check_size(step.lesson.size_for(purpose) if args.n is None else args.n)
    if backend == "gpu" and gpu.lacking(step.needs):
        return []
    more = step.lesson.options_for(purpose)[2:]
    return step_command(step, backend, "--n", str(n), *more, *args.passed_on)
