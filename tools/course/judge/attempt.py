"""Checks one exercise file: compiles it, runs each check by itself, and explains the failures.

    (harness,) = prepare([lesson])
    verdict = check_file(harness, path.read_bytes(), seed=1, runner=sandbox.run)

check_file is safe to call from several threads. A sandbox must show visible(), and needs no sight
of tests/ or lessons/.
"""

import os
import secrets
import shutil
import stat
import tempfile
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from course.base.console import CourseError
from course.base.encoding import decode, line_directive, read_text
from course.base.fetch import DISK_FULL
from course.base.paths import EMULATOR, ROOT
from course.base.system import cores
from course.catalog.exercises import headers, include_folders, own_headers, read_exercise
from course.catalog.lessons import Lesson
from course.judge import explain
from course.judge.harness import OBJECTS, Check, Harness, prepare
from course.judge.sandbox import MIB, Limits, Outcome, run_unconfined
from course.judge.verdict import Result, Verdict
from course.toolchain import compiler, diagnoses, provision

COMPILE_LIMITS = Limits(cpu_seconds=20, wall_seconds=120)
# The checker has its own limits, which count instructions. These are for code that escapes them.
RUN_LIMITS = Limits(cpu_seconds=120, wall_seconds=300)
GPU_LIMITS = Limits(cpu_seconds=90, wall_seconds=120, memory=8192 * MIB)
RUN_VARIABLES = {
    "CUDA_EMULATOR_TIMEOUT": "1",
    "CUDA_EMULATOR_MEMORY_MIB": "256",
    diagnoses.VARIABLE: "diagnoses",
    "CUDA_EMULATOR_CARD": "none",  # No mark depends on a card.
    "OMP_NUM_THREADS": "4",
    "OMP_WAIT_POLICY": "passive",
}
NO_HEADERS: Mapping[str, str] = {}
HANGS = ("endless-loop", "endless-kernel", "tiny-chunks", "too-slow")


Runner = Callable[..., Outcome]  # Sandbox.run, or run_unconfined.


def visible() -> tuple[Path, ...]:
    return EMULATOR, compiler.EMULATOR_PARTS, OBJECTS, provision.clang().resolve()


def lay_out(lesson: Lesson, source: bytes, own: Mapping[str, str], folder: Path) -> str:
    """Puts the exercise and its headers in `folder` as in a checkout. Returns its name there."""
    name = lesson.exercise.relative_to(ROOT).as_posix()
    texts = {path: read_text(file) for path, file in headers(lesson).items()}
    for path, text in (texts | dict(own) | {name: decode(source)}).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode())
    return name


def compile_exercise(
    harness: Harness,
    source: bytes,
    folder: Path,
    runner: Runner = run_unconfined,
    own: Mapping[str, str] = NO_HEADERS,
) -> tuple[str, str] | None:
    """Makes folder/program, or else returns a mistake and its explanation."""
    name = lay_out(harness.lesson, source, own, folder)
    words = [*(f"-I{one}" for one in include_folders(harness.lesson)), "-MMD", "-MF", "depends"]
    command = compiler.command(harness.backend, *words, name, *harness.objects, "-o", "program")
    limits = GPU_LIMITS if harness.backend == "gpu" else COMPILE_LIMITS
    outcome = runner(command, folder, limits, {"LC_ALL": "C"}, untrusted=False)
    messages = outcome.stdout + outcome.stderr
    # nvcc lists its own headers too, and the emulator has seen the file first.
    is_listed = harness.backend == "emulator" and (folder / "depends").exists()
    read = set(compiler.dependencies(folder / "depends") if is_listed else ()) - {name}
    if failure := explain.forbidden_include(read, messages):
        return failure
    if outcome.limit:
        return "compile-error", f"The compiler was stopped: {limits.describe(outcome.limit)}."
    if outcome.status != 0 and DISK_FULL.search(messages):
        raise CourseError(f"the disk that holds {folder.parent} is full, so nothing is judged")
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
    own: Mapping[str, str] = NO_HEADERS,
    *,
    seed: int | None = None,
    runner: Runner = run_unconfined,
    shown_as: str = "exercise.cu",
    hurry: bool = False,
) -> Verdict:
    """The same source and seed give the same verdict. With no seed, the inputs are fresh.

    `own` are the answer's headers, and `shown_as` is its name in explanations. `hurry` is for a
    learner who is waiting: checks run side by side, and once one has hung, no more are started.
    """
    seed = secrets.randbits(32) if seed is None else seed
    limits = GPU_LIMITS if harness.backend == "gpu" else RUN_LIMITS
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
        if failure := compile_exercise(harness, source, folder, runner, own):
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
    own = NO_HEADERS if file else own_headers(lesson)
    if failure := compile_exercise(harness, source, folder.resolve(), own=own):
        raise CourseError(failure[1])
    return [str(folder.resolve() / "program"), harness.checks[0].title, "1", str(n)]
