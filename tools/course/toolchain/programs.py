"""Builds a lesson or any FILE.cu for either back end, and runs it."""

import hashlib
import os
import re
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from course.base.console import CourseError, Progress
from course.base.encoding import with_includes
from course.base.paths import BUILD, CACHE
from course.base.system import capture, locked
from course.catalog.lessons import Step
from course.toolchain import build, gpu
from course.toolchain.compiler import command, compile_cached, environment

# What nvcc says when code is used on the wrong side of the line between host and device.
WRONG_SIDE = re.compile(
    r": error: .*(__host__|__device__|__global__|__shared__|__constant__|device code"
    r"|(host|device) (function|variable)|must have a constant value)"
)
# Book programs often use these through the toolkit's libraries. Only a real GPU has them.
LIBRARIES = {"cublas": "cublas", "curand.h": "curand", "cufft": "cufft", "cusparse": "cusparse"}


def wrong_side_errors(source: Path, folder: Path, *flags: str) -> str:
    """g++ lets a kernel call a host function, so nvcc looks too where it is installed.

    The flags name a phase: `--cuda`, or `--ptx`, which is quicker and sees device code alone.
    """
    if gpu.find_nvcc() is None:
        return ""
    _, messages = compile_cached("gpu", source, folder / "nvcc-check.ii", *flags)
    errors = "".join(f"{line}\n" for line in messages.splitlines() if WRONG_SIDE.search(line))
    return errors and errors + "note: this comes from nvcc, so it would not build for a GPU\n"


def libraries_for(sources: Sequence[Path]) -> list[str]:
    text = "".join(text for source in sources for text in with_includes(source, []).values())
    return [f"-l{name}" for header, name in LIBRARIES.items() if header in text]


def compile_one(backend: str, source: Path, output: Path, flags: list[str]) -> tuple[int, str]:
    if backend == "gpu":
        return compile_cached("gpu", source, output, *flags)
    with ThreadPoolExecutor() as pool:
        own = [flag for flag in flags if flag != "-c"]
        second_opinion = pool.submit(
            wrong_side_errors, source, output.parent, "--cuda", "-rdc=true", *own
        )
        status, messages = compile_cached("emulator", source, output, "--warn", "--timed", *flags)
        if status == 0 and (errors := second_opinion.result()):
            return 1, errors
    return status, messages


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
                status, messages = compile_one(backend, path, target, [*flags, *step])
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
    """Returns their programs."""
    targets = [f"lessons/{step.lesson.name}{step.suffix}.{backend}" for step in steps]
    build.build(targets, cuda=True if backend == "gpu" else None)
    return [BUILD / target for target in targets]
