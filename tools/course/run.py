"""./course run: one lesson, any file, or all lessons in order."""

import argparse
import re
import signal
import subprocess
from decimal import Decimal
from pathlib import Path

from course import build, gpu
from course.console import CourseError, UsageError, paint, say
from course.lessons import Lesson, all_exercises, all_lessons, find_lesson
from course.paths import BUILD

# Much more than this is refused at once, for want of memory.
SLOW_ON_THE_EMULATOR = range(20_000_000, 350_000_000)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("what", nargs="?", metavar="LESSON|FILE.cu", help="default: every lesson")
    parser.add_argument("--n", help="the number of elements: 1000000, 1e6 or 1,000,000")
    gpu.add_backend_option(parser)
    parser.epilog = "Anything after -- goes to the program."
    parser.set_defaults(passed_on=[])


def check_size(text: str) -> int:
    """Refuses a plainly wrong size before a build is spent on it. The program has the last word."""
    digits = re.sub("[,_]", "", text.strip())
    if re.fullmatch(r"\+?\d+\.?\d*([eE][+-]?\d{1,4})?", digits):
        size = Decimal(digits)
        if size >= 2**64:
            raise UsageError(f"--n {text} is too large: it does not fit in 64 bits")
        if size >= 1 and size == int(size):
            return int(size)
    raise UsageError(f"--n takes a positive whole number such as 1000000 or 1e6, not {text!r}")


def execute(program: Path, arguments: list[str]) -> int:
    status = subprocess.run([program, *arguments], check=False).returncode
    if status == -signal.SIGINT:
        raise KeyboardInterrupt
    if status < 0 and status != -signal.SIGPIPE:
        say(f"course: the program was stopped: {signal.strsignal(-status)}")
    return status


def run_lesson(lesson: Lesson, backend: str, arguments: list[str]) -> int:
    target = f"lessons/{lesson.name}.{backend}"
    cuda = True if backend == "gpu" else None
    try:
        status = execute(build.build([target], cuda=cuda) / target, arguments)
    except OSError:
        if not (BUILD / target).exists():
            raise
        (BUILD / target).unlink()  # A power cut can leave a program that looks new and is empty.
        status = execute(build.build([target], cuda=cuda) / target, arguments)
    return status if status in (0, 2) else 1


def run_all(backend: str, arguments: list[str]) -> int:
    lessons = all_lessons()
    targets = [f"lessons/{lesson.name}.{backend}" for lesson in lessons]
    build.build(targets, cuda=True if backend == "gpu" else None)
    failed = []
    for lesson in lessons:
        print(paint(f"\n== {lesson.name} ==", "bold"))
        status = run_lesson(lesson, backend, arguments)
        if status == UsageError.status:
            return status
        if status != 0:
            failed.append(lesson.name)
    if failed:
        raise CourseError(f"failed: {', '.join(failed)}")
    return 0


def run_file(path: Path, backend: str, arguments: list[str]) -> int:
    from course.programs import compile_file  # Lessons start sooner without it.

    for lesson in all_exercises():
        if path.resolve() == lesson.exercise and b"main(" not in path.read_bytes():
            raise UsageError(f"an exercise has no main(): use `./course check {lesson.name}`")
    status = execute(compile_file(path, backend), arguments)
    if status > 1:
        say(f"course: the program exited with status {status}")
    return int(status != 0)


def main(args: argparse.Namespace) -> int:
    arguments = ([] if args.n is None else ["--n", args.n]) + args.passed_on
    if args.what and (Path(args.what).is_file() or args.what.lower().endswith(".cu")):
        if not Path(args.what).is_file():
            raise UsageError(f"there is no file {args.what}")
        return run_file(Path(args.what), gpu.choose_backend(args.backend), arguments)
    lesson = None if args.what is None else find_lesson(args.what)
    size = 0 if args.n is None else check_size(args.n)
    backend = gpu.choose_backend(args.backend)
    if backend == "emulator" and size in SLOW_ON_THE_EMULATOR:
        say("This size can take minutes here, and shows nothing new: Ctrl-C, and leave out --n.")
    return run_lesson(lesson, backend, arguments) if lesson else run_all(backend, arguments)
