"""./course run: one lesson, one step, any file, or all lessons in order."""

import argparse
from pathlib import Path

from course import options
from course.base.console import CourseError, UsageError, paint, say
from course.base.system import execute
from course.catalog.exercises import HEADER_SUFFIXES
from course.catalog.lessons import Step, all_exercises, all_lessons, all_steps, find_steps
from course.toolchain import gpu
from course.toolchain.programs import build_steps, compile_program, step_command

# Much more than this is refused at once, for want of memory.
SLOW_ON_THE_EMULATOR = range(20_000_000, 350_000_000)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "what",
        nargs="*",
        metavar="LESSON|FILE.cu",
        help="a lesson, or one program's files (default: every lesson)",
    )
    parser.add_argument("-I", action="append", default=[], metavar="DIR", help="has more headers")
    parser.add_argument("-D", action="append", default=[], metavar="NAME[=VALUE]", help="a macro")
    parser.add_argument("--n", help="the number of elements: 1000000, 1e6 or 1,000,000")
    options.add_backend(parser)
    options.add_card(parser)
    parser.epilog = "Anything after -- goes to the program."
    parser.set_defaults(passed_on=[])


def run_all(backend: str, arguments: list[str]) -> int:
    steps, failed = list(map(Step, all_lessons())), []
    build_steps([one for one in steps if backend != "gpu" or not gpu.lacking(one.needs)], backend)
    for step in steps:
        print(paint(f"\n== {step.lesson.name} ==", "bold"))
        own = gpu.choose_backend(None, "It", step.needs) if backend == "gpu" else backend
        status = execute(step_command(step, own, *arguments))
        if status == UsageError.status:
            return status
        failed += [step.lesson.name] if status != 0 else []
    if failed:
        raise CourseError(f"failed: {', '.join(failed)}")
    return 0


def run_files(args: argparse.Namespace, arguments: list[str]) -> int:
    paths = list(map(Path, args.what))
    for path in paths:
        if not path.is_file():
            raise UsageError(f"there is no file {path}; name one lesson, or one program's files")
        if path.suffix in HEADER_SUFFIXES and not paths[1:]:
            raise UsageError(f"{path} is a header: run the lesson or the file that includes it")
    for lesson in all_exercises():
        if [lesson.exercise] == [
            path.resolve() for path in paths
        ] and b"main(" not in lesson.exercise.read_bytes():
            raise UsageError(f"an exercise has no main(): use `./course check {lesson.name}`")
    flags = [*(f"-I{Path(name).absolute()}" for name in args.I), *(f"-D{name}" for name in args.D)]
    owners = [step for step in all_steps() if step.folder == paths[0].resolve().parent]
    if owners and owners[0].is_python and paths[0].stem == "main":
        raise UsageError(f"{paths[0]} is half of a program: use `./course run {owners[0].label}`")
    backend = gpu.choose_backend(args.backend, str(paths[0]), owners[0].needs if owners else "")
    flags += [step.lesson.options_flag for step in owners if backend == "emulator"]
    status = execute([compile_program(paths, backend, flags), *arguments])
    if status > 1:
        say(f"course: the program exited with status {status}")
    return int(status != 0)


def main(args: argparse.Namespace) -> int:
    options.use_card(args.card)
    args.backend = args.backend or ("emulator" if args.card else None)
    arguments = ([] if args.n is None else ["--n", args.n]) + args.passed_on
    if args.what[1:] or any(map(options.named_file, args.what)):
        return run_files(args, arguments)
    if args.I or args.D:
        raise UsageError("-I and -D are for your own files, not for a lesson")
    steps = find_steps(args.what[0])[-1:] if args.what else []
    size = 0 if args.n is None else options.check_size(args.n)
    needs = (f"Lesson {steps[0].label}", steps[0].needs) if steps else ()
    backend = gpu.choose_backend(args.backend, *needs)
    if backend == "emulator" and size in SLOW_ON_THE_EMULATOR:
        say("This size can take minutes here, and shows nothing new: Ctrl-C, and leave out --n.")
    if not steps:
        return run_all(backend, arguments)
    status = execute(step_command(steps[0], backend, *arguments))
    return status if status in (0, 2) else 1
