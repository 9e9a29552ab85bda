"""Checks one exercise file: compiles it, runs each check by itself, and explains the failures.

    (harness,) = prepare([lesson])
    verdict = check_file(harness, path.read_bytes(), seed=1, runner=sandbox.run)

check_file is safe to call from several threads. A sandbox must show VISIBLE, and needs no sight
of tests/ or lessons/.
"""

import os
import re
import secrets
import shutil
import stat
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from course.base.console import CourseError
from course.base.encoding import decode, line_directive
from course.base.paths import EMULATOR
from course.base.system import cores
from course.catalog.exercises import headers, read_exercise
from course.catalog.lessons import Lesson
from course.judge import explain
from course.judge.harness import OBJECTS, Check, Harness, prepare
from course.judge.sandbox import MIB, Limits, Outcome, run_unconfined
from course.judge.verdict import Result, Verdict
from course.toolchain import compiler, diagnoses

VISIBLE = (EMULATOR, compiler.EMULATOR_PARTS, OBJECTS)
COMPILE_LIMITS = Limits(cpu_seconds=20, wall_seconds=120)
RUN_LIMITS = Limits(cpu_seconds=20, wall_seconds=30)
GPU_LIMITS = Limits(cpu_seconds=90, wall_seconds=120, memory=8192 * MIB)
WAITING_LEARNER_SECONDS = 8
RUN_VARIABLES = {
    "CUDA_EMULATOR_TIMEOUT": "1",
    "CUDA_EMULATOR_MEMORY_MIB": "256",
    diagnoses.VARIABLE: "diagnoses",
    "CUDA_EMULATOR_CARD": "none",  # No mark depends on a card.
    "OMP_NUM_THREADS": "4",
    "OMP_WAIT_POLICY": "passive",
}
HANGS = ("endless-loop", "endless-kernel", "tiny-chunks")


Runner = Callable[..., Outcome]  # Sandbox.run, or run_unconfined.


def lay_out(harness: Harness, source: bytes, folder: Path) -> None:
    """Puts the exercise in `folder`, beside the headers that it may include."""
    for name, header in headers(harness.lesson).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(decode(header.read_bytes()).encode())
    (folder / "exercise.cu").write_bytes(decode(source).encode())


def includes_a_solution(folder: Path, messages: str) -> bool:
    if re.search(r"error: [^\n]*solution[^\n/]*: No such file", messages):
        return True
    depfile = folder / "depends"
    read = compiler.dependencies(depfile) if depfile.exists() else []
    return any(name.lower().endswith(".cu") and name != "exercise.cu" for name in read)


def compile_exercise(
    harness: Harness, source: bytes, folder: Path, runner: Runner = run_unconfined
) -> tuple[str, str] | None:
    """Makes folder/program, or else returns a mistake and its explanation."""
    lay_out(harness, source, folder)
    words = ["-I.", "-MD", "-MF", "depends", "exercise.cu", *harness.objects, "-o", "program"]
    command = compiler.command(harness.backend, *map(str, words))
    limits = GPU_LIMITS if harness.backend == "gpu" else COMPILE_LIMITS
    outcome = runner(command, folder, limits, {"LC_ALL": "C"}, untrusted=False)
    messages = outcome.stdout + outcome.stderr
    if includes_a_solution(folder, messages):
        return "includes-solution", "The file includes a solution or another .cu file."
    if outcome.limit:
        return "compile-error", f"The compiler was stopped: {limits.describe(outcome.limit)}."
    return explain.compile_failure(messages) if outcome.status != 0 else None


def read_report(path: Path) -> str:
    """The learner's code could have left anything at this path."""
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            is_file = stat.S_ISREG(os.fstat(file.fileno()).st_mode)
            return file.read(1 << 16).decode(errors="replace") if is_file else ""
    except OSError:
        return ""


def run_check(check: Check, program: Path, seed: int, limits: Limits, runner: Runner) -> Result:
    ticket = secrets.token_hex(16)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        (folder / "ticket").write_text(ticket)
        try:  # A fresh copy cannot be run while another thread's child still has it open.
            os.link(program, folder / "program")
        except OSError:
            shutil.copy(program, folder)
        command = ["./program", check.title, str(seed)]
        outcome = runner(command, folder, limits, RUN_VARIABLES, untrusted=True)
        report = read_report(folder / "report")
        found = diagnoses.read_diagnoses(read_report(folder / "diagnoses"))
    if f"passed {ticket}\n" in report and "\nfailed " not in report and not outcome.limit:
        return Result(check.name, passed=True, tips=explain.tips(report))
    return explain.run_failure(check.name, report, found, outcome, limits)


def check_file(
    harness: Harness,
    source: bytes,
    *,
    seed: int | None = None,
    runner: Runner = run_unconfined,
    shown_as: str = "exercise.cu",
    hurry: bool = False,
) -> Verdict:
    """The same source and seed give the same verdict. With no seed, the inputs are fresh.

    `shown_as` is the file's name in explanations. `hurry` is for a learner who is waiting: checks
    run side by side, and once one has hung, no more are started.
    """
    seed = secrets.randbits(32) if seed is None else seed
    limits = GPU_LIMITS if harness.backend == "gpu" else RUN_LIMITS
    if hurry and harness.backend == "emulator":
        limits = replace(limits, wall_seconds=WAITING_LEARNER_SECONDS)
    hung = threading.Event()

    def run(check: Check) -> Result:
        if hung.is_set():
            return Result(check.name, False, "not-run")
        result = run_check(check, folder / "program", seed, limits, runner)
        if hurry and result.mistake in HANGS:
            hung.set()
        return result

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        if failure := compile_exercise(harness, source, folder, runner):
            results = [Result(check.name, False, *failure) for check in harness.checks]
        elif hurry:
            with ThreadPoolExecutor(cores()) as pool:
                results = list(pool.map(run, harness.checks))
        else:
            results = [run(check) for check in harness.checks]
    return Verdict(
        tuple(
            replace(result, explanation=explain.renamed(result.explanation, folder, shown_as))
            for result in results
        )
    )


def single_call(lesson: Lesson, n: int, folder: Path, file: Path | None = None) -> list[str]:
    """Builds `file` or the learner's in `folder`, and returns a command that calls it at size n.

    The command judges nothing. Its trace holds that call alone, and it exits 1 after an error.
    """
    (harness,) = prepare([lesson])
    text = decode(file.read_bytes() if file else read_exercise(lesson))
    source = line_directive(file or lesson.exercise) + text.encode()
    if failure := compile_exercise(harness, source, folder.resolve()):
        raise CourseError(failure[1])
    return [str(folder.resolve() / "program"), harness.checks[0].title, "1", str(n)]
