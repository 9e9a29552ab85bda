"""./course show: runs code on the emulator and draws what it did."""

import argparse
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from course import build
from course.checking import single_call
from course.console import CourseError, UsageError, say
from course.drawing.kernels import kernel_panels
from course.drawing.panel import Panel
from course.drawing.svg import as_svg
from course.drawing.text import as_text
from course.drawing.timeline import timeline_panel
from course.drawing.trace import read_trace
from course.lessons import Lesson, all_exercises, find_lesson
from course.programs import compile_file
from course.run import check_size

# The smallest sizes that still show a lesson's idea: (its program's, its exercise's).
SIZES = {1: (12, 12), 3: (20_000, 20), 9: (8_003, 19), 11: (1_000_000, 1000), 12: (600_000, 1000)}
USUAL_SIZES = (2500, 1000)


def usual_size(lesson: Lesson, *, exercise: bool) -> int:
    return SIZES.get(lesson.number, USUAL_SIZES)[exercise]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("what", metavar="LESSON|FILE.cu")
    parser.add_argument("--exercise", action="store_true", help="draw your exercise of that lesson")
    parser.add_argument("--n", help="the number of elements (default: a small one)")
    parser.add_argument("--svg", type=Path, metavar="FILE", help="also write the picture there")
    parser.epilog = "Anything after -- goes to the program."
    parser.set_defaults(passed_on=[])


def command_for(args: argparse.Namespace, folder: Path) -> list[str]:
    path = Path(args.what)
    if path.is_file() or path.suffix.lower() == ".cu":
        if not path.is_file():
            raise UsageError(f"there is no file {path}")
        owners = [lesson for lesson in all_exercises() if lesson.exercise == path.resolve()]
        if not owners:
            size = [] if args.n is None else ["--n", args.n]
            return [str(compile_file(path, "emulator")), *size, *args.passed_on]
        lesson, exercise = owners[0], True
    else:
        exercise = args.exercise
        lesson = find_lesson(args.what, all_exercises() if exercise else None)
    n = usual_size(lesson, exercise=exercise) if args.n is None else check_size(args.n)
    if exercise:
        return single_call(lesson, n, folder)
    target = f"lessons/{lesson.name}.emulator"
    return [str(build.build([target]) / target), "--n", str(n), *args.passed_on]


def draw(trace: str) -> list[Panel]:
    steps, unseen = read_trace(trace)
    if not any(step.stream >= 0 for step in steps):
        return []
    return [*kernel_panels(steps), timeline_panel(steps, unseen)]


def holds_something_else(path: Path) -> bool:
    start = path.read_bytes()[:1024] if path.is_file() else b""
    return start != b"" and b"<svg" not in start


def picture(args: argparse.Namespace) -> list[Panel]:
    """Runs the code. Its diagnoses go to standard error, and what else it prints is dropped."""
    with tempfile.TemporaryDirectory() as scratch:
        trace = Path(scratch) / "trace.json"
        variables = os.environ | {"CUDA_EMULATOR_TRACE": str(trace), "OMP_NUM_THREADS": "3"}
        command = command_for(args, Path(scratch))
        subprocess.run(command, env=variables, stdout=subprocess.DEVNULL, check=False)
        panels = draw(trace.read_text(encoding="utf-8")) if trace.exists() else []
    if not panels:
        raise CourseError("there is nothing to draw: the code made no launch, copy or event")
    return panels


def main(args: argparse.Namespace) -> int:
    if args.svg and holds_something_else(args.svg):
        raise UsageError(f"--svg would overwrite {args.svg}, which is not a picture")
    panels = picture(args)
    print(as_text(panels, min(shutil.get_terminal_size().columns, 120)))
    if args.svg:
        args.svg.write_text(as_svg(panels), encoding="utf-8")
        say(f"Wrote {args.svg}")
    return 0
