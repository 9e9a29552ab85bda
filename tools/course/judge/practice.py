"""Checks a learner's own exercise, prints the verdict, and records it."""

import textwrap
from pathlib import Path

from course.base.console import paint
from course.base.paths import shown
from course.catalog import progress
from course.catalog.exercises import own_headers, read_exercise
from course.catalog.lessons import Lesson
from course.judge.attempt import check_file
from course.judge.harness import prepare
from course.judge.verdict import Verdict
from course.toolchain import gpu

ALL_SOLVED = "Every exercise is solved. Well done!"


def solution_of(lesson: Lesson) -> Path:
    return lesson.tests / "solution.cu"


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
    for tip in verdict.tips if verdict.passed else []:
        print(f"tip: {tip}")
    for result in verdict.failures[:1]:
        print(f"\n{result.explanation}")
        if result.printed:
            print(f"\nYour code printed:\n{textwrap.indent(result.printed, '  ')}")


def check_lesson(lesson: Lesson, wanted: list[str]) -> bool:
    source, name = read_exercise(lesson), shown(lesson.exercise)
    passed = True
    for backend in wanted:
        if backend == "gpu" and (lack := gpu.lacking(lesson.steps[0].needs)):
            print(f"The emulator's verdict stands: on a GPU, this exercise needs {lack}.")
            continue
        (harness,) = prepare([lesson], backend)
        if harness.checks:
            print(paint(f"Checking {name} on the {'GPU' if backend == 'gpu' else backend}", "bold"))
            verdict = check_file(harness, source, own_headers(lesson), shown_as=name, hurry=True)
            print_verdict(verdict)
            passed = verdict.passed
        if not passed:
            break
    if passed:
        progress.update(lesson, solved=progress.digest(source))
        print(paint(f"\n{lesson.name} is solved.", "green"))
        if solution_of(lesson).is_file():
            print(f"To compare it with the course's answer: ./course solution {lesson.name}")
        return True
    if progress.is_solved(progress.load(), lesson):
        progress.update(lesson, solved="")
    print(f"\nNot yet. The task is at the top of the file. For help: ./course hint {lesson.name}")
    return False
