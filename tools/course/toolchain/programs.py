"""Builds a lesson or any FILE.cu for either back end, and runs it."""

import hashlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from course.base.console import CourseError, Progress
from course.base.encoding import with_includes
from course.base.paths import BUILD, CACHE
from course.base.system import Command, capture, locked
from course.catalog.lessons import Step
from course.toolchain import build
from course.toolchain.compiler import command, compile_cached, environment

# Book programs often use these through the toolkit's libraries.
LIBRARIES = {
    "cublas": "cublas",
    "cublasLt": "cublasLt",
    "curand.h": "curand",
    "cufft": "cufft",
    "cusparse": "cusparse",
    "cuTensorMapEncodeTiled": "cuda",
}


def libraries_for(sources: Sequence[Path]) -> list[str]:
    text = "".join(text for source in sources for text in with_includes(source, []).values())
    return [f"-l{name}" for header, name in LIBRARIES.items() if header in text]


def compile_program(sources: Sequence[Path], backend: str, flags: Sequence[str] = ()) -> Path:
    """Returns the program. The compiler's messages go to standard error."""
    build.prepare(backend)
    paths = [path.absolute() if str(path).startswith("-") else path for path in sources]
    named = "".join(f"{path.absolute()}\0{path}\0" for path in paths)
    output = CACHE / "programs" / hashlib.sha256(os.fsencode(named)).hexdigest()[:16] / backend
    objects = [output.with_name(str(index)) / f"{backend}.o" for index in range(len(paths))]
    libraries = libraries_for(paths) if backend == "gpu" else []
    with locked(output.with_name("lock")):
        for path, target in zip(paths, objects if paths[1:] else [output], strict=True):
            step = ["-dc" if backend == "gpu" else "-c"] if paths[1:] else libraries
            with Progress(f"Compiling {path}...") as progress:
                if sys.stderr.isatty():
                    progress.update()
                status, messages = compile_cached(
                    backend, path, target, *flags, *step, *["--warn"] * (backend == "emulator")
                )
            print(messages, end="", file=sys.stderr)
            if status != 0:
                raise CourseError(f"{path} does not compile.")
        if paths[1:]:
            line = command(backend, *objects, *libraries, "-o", output)
            status, messages = capture(line, env=environment())
            if status != 0:
                raise CourseError(f"the files do not link:\n{messages.rstrip()}")
    return output


def build_steps(steps: list[Step], backend: str) -> list[Path]:
    """Returns their programs, or for those in Python their libraries."""
    targets = [f"lessons/{step.lesson.name}{step.suffix}.{backend}" for step in steps]
    build.build(targets, cuda=True if backend == "gpu" else None)
    return [BUILD / target for target in targets]


def step_command(step: Step, backend: str, *arguments: str) -> Command:
    """Builds the step first."""
    (built,) = build_steps([step], backend)
    return started(step, built, backend, *arguments)


def started(step: Step, built: Path, backend: str, *arguments: str) -> Command:
    """The command that runs what was built from a step."""
    if not step.is_python:
        return [built, *arguments]
    usual = step.lesson.setting("emulator_options").split() * (backend == "emulator")
    return [sys.executable, "-B", step.folder / "main.py", built, *(arguments or usual)]
