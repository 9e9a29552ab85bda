"""./course run: one lesson, one step, any file, or all lessons in order."""

import argparse
from pathlib import Path

from course import options
from course.base.console import CourseError, UsageError, paint, say
from course.base.system import execute
from course.catalog.lessons import Step, all_exercises, all_lessons, find_steps
from course.toolchain import gpu
from course.toolchain.programs import build_steps, compile_file

# Much more than this is refused at once, for want of memory.
SLOW_ON_THE_EMULATOR = range(20_000_000, 350_000_000)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("what", nargs="?", metavar="LESSON|FILE.cu", help="default: every lesson")
    parser.add_argument("--n", help="the number of elements: 1000000, 1e6 or 1,000,000")
    options.add_backend(parser)
    parser.epilog = "Anything after -- goes to the program."
    parser.set_defaults(passed_on=[])


def run_all(backend: str, arguments: list[str]) -> int:
    steps, failed = list(map(Step, all_lessons())), []
    for step, program in zip(steps, build_steps(steps, backend), strict=True):
        print(paint(f"\n== {step.lesson.name} ==", "bold"))
        status = execute([program, *arguments])
        if status == UsageError.status:
            return status
        failed += [step.lesson.name] if status != 0 else []
    if failed:
        raise CourseError(f"failed: {', '.join(failed)}")
    return 0


def run_file(path: Path, backend: str, arguments: list[str]) -> int:
    for lesson in all_exercises():
        if path.resolve() == lesson.exercise and b"main(" not in path.read_bytes():
            raise UsageError(f"an exercise has no main(): use `./course check {lesson.name}`")
    status = execute([compile_file(path, backend), *arguments])
    if status > 1:
        say(f"course: the program exited with status {status}")
    return int(status != 0)


def main(args: argparse.Namespace) -> int:
    arguments = ([] if args.n is None else ["--n", args.n]) + args.passed_on
    if path := options.named_file(args.what):
        return run_file(path, gpu.choose_backend(args.backend), arguments)
    steps = [] if args.what is None else find_steps(args.what)[-1:]
    size = 0 if args.n is None else options.check_size(args.n)
    backend = gpu.choose_backend(args.backend)
    if backend == "emulator" and size in SLOW_ON_THE_EMULATOR:
        say("This size can take minutes here, and shows nothing new: Ctrl-C, and leave out --n.")
    if not steps:
        return run_all(backend, arguments)
    status = execute([*build_steps(steps, backend), *arguments])
    return status if status in (0, 2) else 1
