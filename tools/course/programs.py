"""Compiles any FILE.cu for either back end, and remembers the result until an input changes."""

import hashlib
import json
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from course import build, gpu
from course.console import CourseError, Progress
from course.encoding import CleanSource, clean_source
from course.paths import BUILD, CACHE, EMULATOR_DRIVER, ROOT
from course.system import Command, capture, locked, write_atomically

NVCC_MESSAGE = re.compile(
    r"^(.+)\((\d+)\): (?:catastrophic )?(error|warning)[^:\n]*:", re.MULTILINE
)
# What nvcc says when code is used on the wrong side of the line between host and device.
WRONG_SIDE = re.compile(
    r": error: .*(__host__|__device__|__global__|__shared__|__constant__|device code"
    r"|(host|device) (function|variable))"
)
# Book programs often use these through the toolkit's libraries. Only a real GPU has them.
LIBRARIES = {"cublas": "cublas", "curand.h": "curand", "cufft": "cufft", "cusparse": "cusparse"}


def fingerprint(paths: list[str]) -> list[list[int]]:
    states = (os.stat(path) if os.path.exists(path) else None for path in paths)
    return [[state.st_ctime_ns, state.st_size] if state else [] for state in states]


def dependencies(depfile: Path) -> list[str]:
    """The files that a Makefile rule lists after its colon."""
    rule = os.fsdecode(depfile.read_bytes()).replace("\\\n", " ").partition(": ")[2]
    words = re.findall(r"(?:\\.|\S)+", rule)
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words]


def run_cached(command: Command, output: Path, inputs: list[Path]) -> tuple[int, str]:
    """Runs a compiler that writes `output` and `output`.d, unless its last success still holds."""
    stamp = output.with_suffix(".json")
    words = list(map(str, command))
    try:
        last = json.loads(stamp.read_bytes())
        if last["command"] == words and last["states"] == fingerprint(last["files"]):
            return 0, last["messages"]
    except (OSError, ValueError, KeyError):
        pass
    stamp.unlink(missing_ok=True)
    stamp.with_suffix(".started").touch()
    started = stamp.with_suffix(".started").stat().st_ctime_ns
    status, messages = capture(command, env=build.compiler_environment())
    if status == 0:
        files = [*map(str, inputs), *dependencies(output.with_suffix(".d"))]
        # A file saved while the compiler ran may not be in the output.
        if all(state and state[0] <= started for state in fingerprint(files)):
            files.append(str(output))
            record = {"command": words, "files": files, "states": fingerprint(files)}
            write_atomically(stamp, json.dumps(record | {"messages": messages}).encode())
    return status, messages


def uses_openmp(source: CleanSource) -> bool:
    return re.search(r"pragma\s+omp|\bomp\.h", source.text) is not None


def run_nvcc(source: CleanSource, output: Path, flags: list[str]) -> tuple[int, str]:
    nvcc = gpu.find_nvcc() or "nvcc"
    command = [nvcc, "-std=c++20", *source.include_flags, *flags]
    command += ["-Xcompiler=-fopenmp"] if uses_openmp(source) else []
    command += ["-MD", "-MF", str(output.with_suffix(".d")), "-o", str(output)]
    status, messages = run_cached([*command, "-x", "cu", source.path], output, [Path(nvcc)])
    return status, NVCC_MESSAGE.sub(r"\1:\2: \3:", messages)


def for_gpu(source: CleanSource, output: Path) -> tuple[int, str]:
    flags = ["-O3", "-lineinfo", f"-arch={gpu.architecture()}"]
    flags += [f"-l{name}" for header, name in LIBRARIES.items() if header in source.text]
    return run_nvcc(source, output, flags)


def wrong_side_errors(source: CleanSource, folder: Path, phase: str = "--cuda") -> str:
    """g++ lets a kernel call a host function, so nvcc looks too where it is installed.

    The phase `--ptx` takes half as long, and looks at device code alone.
    """
    if gpu.find_nvcc() is None:
        return ""
    _, messages = run_nvcc(source, folder / "nvcc-check.ii", [phase])
    errors = "".join(f"{line}\n" for line in messages.splitlines() if WRONG_SIDE.search(line))
    return errors and errors + "note: this comes from nvcc, so it would not build for a GPU\n"


def for_emulator(source: CleanSource, output: Path) -> tuple[int, str]:
    command = [sys.executable, str(EMULATOR_DRIVER), "--build-dir", str(BUILD), "-o", str(output)]
    command += ["--depfile", str(output.with_suffix(".d")), str(source.path), *source.include_flags]
    command += ["-fopenmp"] if uses_openmp(source) else []
    parts = [path for path in (BUILD / "tools" / "emulator").iterdir() if path.is_file()]
    with ThreadPoolExecutor() as pool:
        second_opinion = pool.submit(wrong_side_errors, source, output.parent)
        status, messages = run_cached(command, output, [EMULATOR_DRIVER, *parts])
        if status == 0 and (errors := second_opinion.result()):
            return 1, errors
    return status, messages


def compile_file(path: Path, backend: str) -> Path:
    """Returns the program. The compiler's messages go to standard error."""
    if backend == "emulator":
        build.build_emulator()
    else:
        build.claim_folder()
    if str(path).startswith("-"):
        path = path.absolute()
    key = hashlib.sha256(os.fsencode(f"{path.absolute()}\0{path}")).hexdigest()[:16]
    folder = CACHE / "programs" / key
    output = folder / backend
    with locked(folder / "lock"), Progress(f"Compiling {path}...") as progress:
        if sys.stderr.isatty():
            progress.update()
        source = clean_source(path, folder / "clean", [path.absolute().parent, ROOT])
        status, messages = (for_gpu if backend == "gpu" else for_emulator)(source, output)
    print(messages, end="", file=sys.stderr)
    if status != 0:
        raise CourseError(f"{path} does not compile.")
    return output
