"""Builds a lesson or any FILE.cu for either back end, and runs it."""

import hashlib
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from course.base.console import CourseError, Progress
from course.base.encoding import with_includes
from course.base.paths import BUILD, CACHE
from course.base.system import locked
from course.catalog.lessons import Step
from course.toolchain import build, gpu
from course.toolchain.compiler import compile_cached

# What nvcc says when code is used on the wrong side of the line between host and device.
WRONG_SIDE = re.compile(
    r": error: .*(__host__|__device__|__global__|__shared__|__constant__|device code"
    r"|(host|device) (function|variable))"
)
# Book programs often use these through the toolkit's libraries. Only a real GPU has them.
LIBRARIES = {"cublas": "cublas", "curand.h": "curand", "cufft": "cufft", "cusparse": "cusparse"}


def wrong_side_errors(source: Path, folder: Path, phase: str = "--cuda") -> str:
    """g++ lets a kernel call a host function, so nvcc looks too where it is installed.

    The phase `--ptx` takes half as long, and looks at device code alone.
    """
    if gpu.find_nvcc() is None:
        return ""
    _, messages = compile_cached("gpu", source, folder / "nvcc-check.ii", phase)
    errors = "".join(f"{line}\n" for line in messages.splitlines() if WRONG_SIDE.search(line))
    return errors and errors + "note: this comes from nvcc, so it would not build for a GPU\n"


def for_gpu(source: Path, output: Path) -> tuple[int, str]:
    text = "".join(with_includes(source, []).values())
    flags = [f"-l{name}" for header, name in LIBRARIES.items() if header in text]
    return compile_cached("gpu", source, output, *flags)


def for_emulator(source: Path, output: Path) -> tuple[int, str]:
    with ThreadPoolExecutor() as pool:
        second_opinion = pool.submit(wrong_side_errors, source, output.parent)
        status, messages = compile_cached("emulator", source, output)
        if status == 0 and (errors := second_opinion.result()):
            return 1, errors
    return status, messages


def compile_file(path: Path, backend: str) -> Path:
    """Returns the program. The compiler's messages go to standard error."""
    build.prepare(backend)
    if str(path).startswith("-"):
        path = path.absolute()
    key = hashlib.sha256(os.fsencode(f"{path.absolute()}\0{path}")).hexdigest()[:16]
    output = CACHE / "programs" / key / backend
    with locked(output.with_name("lock")), Progress(f"Compiling {path}...") as progress:
        if sys.stderr.isatty():
            progress.update()
        status, messages = (for_gpu if backend == "gpu" else for_emulator)(path, output)
    print(messages, end="", file=sys.stderr)
    if status != 0:
        raise CourseError(f"{path} does not compile.")
    return output


def build_steps(steps: list[Step], backend: str) -> list[Path]:
    """Returns their programs."""
    targets = [f"lessons/{step.lesson.name}{step.suffix}.{backend}" for step in steps]
    build.build(targets, cuda=True if backend == "gpu" else None)
    return [BUILD / target for target in targets]
