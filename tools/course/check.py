"""./course check: one exercise, on the emulator and then on the GPU if there is one."""

import argparse
import tempfile
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from course import gpu, records
from course.checking import check_file
from course.console import paint
from course.encoding import clean_source
from course.exercises import add_lesson_argument, chosen_exercise, read_exercise, shown, unsolved
from course.harness import prepare
from course.lessons import Lesson
from course.paths import ROOT
from course.programs import wrong_side_errors
from course.verdict import Verdict

ALL_SOLVED = "Every exercise is solved. Well done!"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_lesson_argument(parser)
    gpu.add_backend_option(parser)
    parser.epilog = "The emulator always runs. `--backend emulator` leaves the GPU out."


def backends(wanted: str | None) -> list[str]:
    if wanted == "gpu":
        gpu.require_gpu()
    return ["emulator"] if wanted == "emulator" or gpu.obstacle() else ["emulator", "gpu"]


def print_verdict(verdict: Verdict) -> None:
    """Lists the checks, and explains the smallest failure. The others often follow from it."""
    failed = verdict.explanations()
    for result in verdict.results:
        # A check that trips over another's mistake has not got as far as its own question.
        mark = paint("FAIL", "red") if result in failed else paint("todo", "dim")
        print(f"  {paint('pass', 'green') if result.passed else mark}  {result.name}")
    for result in verdict.failures[:1]:
        print(f"\n{result.explanation}")
        if result.printed:
            print(f"\nYour code printed:\n{textwrap.indent(result.printed, '  ')}")


def nvcc_objections(lesson: Lesson) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        source = clean_source(Path(shown(lesson.exercise)), folder / "clean", [lesson.folder, ROOT])
        return wrong_side_errors(source, folder, "--ptx")


def check_lesson(lesson: Lesson, source: bytes, wanted: list[str]) -> bool:
    """Prints the verdict, and records it."""
    name = shown(lesson.exercise)
    passed = True
    # With no GPU to build for, nvcc still looks at the file, while the emulator's checks run.
    pool = ThreadPoolExecutor()
    second_opinion = pool.submit(nvcc_objections, lesson) if "gpu" not in wanted else None
    pool.shutdown(wait=False)
    for backend in wanted:
        (harness,) = prepare([lesson], backend)
        if harness.checks:
            print(paint(f"Checking {name} on the {'GPU' if backend == 'gpu' else backend}", "bold"))
            verdict = check_file(harness, source, shown_as=name, hurry=True)
            print_verdict(verdict)
            passed = verdict.passed
        if not passed:
            break
    if passed and second_opinion and (errors := second_opinion.result()):
        print(f"\n{errors.rstrip()}")
        passed = False
    if passed:
        records.update(lesson, solved=records.digest(source))
        print(paint(f"\n{lesson.name} is solved.", "green"))
        return True
    if records.is_solved(records.load(), lesson):
        records.update(lesson, solved="")
    print(f"\nNot yet. The task is at the top of the file. For help: ./course hint {lesson.name}")
    return False


def main(args: argparse.Namespace) -> int:
    lesson = chosen_exercise(args.lesson)
    wanted = backends(args.backend)
    if lesson and not check_lesson(lesson, read_exercise(lesson), wanted):
        return 1
    left = unsolved()
    print(
        f"Next: {shown(left[0].folder / 'README.md')} and its exercise.cu" if left else ALL_SOLVED
    )
    return 0
