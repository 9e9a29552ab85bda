"""./course show: runs code on the emulator and draws what it did."""

import argparse
import shutil
import tempfile
from pathlib import Path

from course import options
from course.base.console import UsageError, say
from course.base.system import Command
from course.catalog.lessons import all_exercises, find_lesson, find_steps
from course.drawing.picture import picture, usual_size
from course.drawing.svg import as_svg
from course.drawing.text import as_text
from course.judge.attempt import single_call
from course.toolchain.programs import build_steps, compile_program


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("what", metavar="LESSON|FILE.cu")
    parser.add_argument("--exercise", action="store_true", help="draw your exercise of that lesson")
    parser.add_argument("--n", help="the number of elements (default: a small one)")
    parser.add_argument("--svg", type=Path, metavar="FILE", help="also write the picture there")
    parser.epilog = "Anything after -- goes to the program."
    parser.set_defaults(passed_on=[])


def command_for(args: argparse.Namespace, folder: Path) -> Command:
    path = options.named_file(args.what)
    owners = [lesson for lesson in all_exercises() if path and lesson.exercise == path.resolve()]
    if path and not owners:
        size = [] if args.n is None else ["--n", args.n]
        return [compile_program([path], "emulator"), *size, *args.passed_on]
    if owners or args.exercise:
        lesson = owners[0] if owners else find_lesson(args.what, all_exercises())
        n = options.check_size(usual_size(lesson, exercise=True) if args.n is None else args.n)
        return single_call(lesson, n, folder)
    step = find_steps(args.what)[-1]
    n = options.check_size(usual_size(step.lesson) if args.n is None else args.n)
    return [*build_steps([step], "emulator"), "--n", str(n), *args.passed_on]


def holds_something_else(path: Path) -> bool:
    start = path.read_bytes()[:1024] if path.is_file() else b""
    return start != b"" and b"<svg" not in start


def main(args: argparse.Namespace) -> int:
    if args.svg and holds_something_else(args.svg):
        raise UsageError(f"--svg would overwrite {args.svg}, which is not a picture")
    with tempfile.TemporaryDirectory() as scratch:
        panels = picture(command_for(args, Path(scratch)))
    print(as_text(panels, min(shutil.get_terminal_size().columns, 120)))
    if args.svg:
        args.svg.write_text(as_svg(panels), encoding="utf-8")
        say(f"Wrote {args.svg}")
    return 0
