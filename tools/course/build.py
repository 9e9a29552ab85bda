"""Keeps one Meson build folder configured, and builds targets in it.

The folder starts with the emulator alone. nvcc and the tests are switched on by the first
command that needs them, and then stay on.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from course import gpu, provision
from course.console import CourseError, Progress
from course.paths import BUILD, CACHE, ROOT
from course.system import capture, cores, locked, tail

LOCK = CACHE / "lock"
UNFINISHED = CACHE / "configuring"  # Exists while Meson runs, and after it was interrupted.
CUDA_SETTINGS = CACHE / "cuda-settings"
FIRST_OPTIONS = {"gpu": "disabled", "tests": "disabled"}
NINJA_STATUS = re.compile(r"(\[\d+/\d+\]) ")


def compiler_environment() -> dict[str, str]:
    variables = dict(os.environ)
    if "CONDA_PREFIX" in variables:  # conda's flags break nvcc's link step and drop assert().
        for name in ("CFLAGS", "CPPFLAGS", "CXXFLAGS", "LDFLAGS"):
            variables.pop(name, None)
    if nvcc := gpu.find_nvcc():
        variables["CUDACXX"] = nvcc
    return variables


def environment() -> dict[str, str]:
    """The environment for Meson and Ninja."""
    return compiler_environment() | {"NINJA": provision.ninja(), "NINJA_STATUS": "[%f/%t] "}


def introspect(name: str) -> Any:
    return json.loads((BUILD / "meson-info" / f"{name}.json").read_bytes())


def current_options() -> dict[str, str] | None:
    """The folder's options, or None if it is new, half made, or made for another place."""
    if UNFINISHED.exists() or not (BUILD / "build.ninja").exists():
        return None
    try:
        places = introspect("meson-info")["directories"]
        if (Path(places["source"]).resolve(), Path(places["build"]).resolve()) != (ROOT, BUILD):
            return None
        return {option["name"]: option["value"] for option in introspect("intro-buildoptions")}
    except (OSError, ValueError, KeyError):
        return None


def has_cuda() -> bool:
    return "cuda" in introspect("intro-compilers")["host"]


def claim_folder() -> None:
    """Refuses a folder with someone's files in it, because a build folder may be emptied."""
    names = {entry.name for entry in BUILD.glob("*")}
    if names and not names & {CACHE.name, "meson-private"}:
        raise CourseError(f"{BUILD} holds other files: set COURSE_BUILD_DIR to an empty folder")


def empty_folder() -> None:
    for entry in [*BUILD.iterdir(), *CACHE.iterdir()]:
        if entry.is_dir() and not entry.is_symlink() and entry != CACHE:
            shutil.rmtree(entry)
        elif entry not in (CACHE, LOCK):
            entry.unlink()


def configure(options: dict[str, str], *, afresh: bool) -> None:
    if problem := provision.compiler_problem():
        raise CourseError(problem)
    command = [provision.meson(), "setup", str(BUILD), str(ROOT)]
    variables = environment()
    if afresh:
        empty_folder()
        options = FIRST_OPTIONS | options
    else:
        command.append("--reconfigure")
    UNFINISHED.touch()
    with Progress("Configuring the build...") as progress:
        progress.update()
        command += [f"-D{name}={value}" for name, value in options.items()]
        status, output = capture(command, env=variables)
    if status == 0:
        UNFINISHED.unlink()
    elif afresh:
        raise CourseError(f"Meson failed. `./course doctor` may know why.\n{tail(output)}")
    else:
        configure(options, afresh=True)


def run_ninja(targets: Sequence[str], lock: int) -> tuple[int, str]:
    """Returns Ninja's status, and what it printed besides its progress."""
    command = [provision.ninja(), f"-j{cores()}", *targets]
    lines = []
    with (
        Progress("Building") as progress,
        subprocess.Popen(
            command,
            cwd=BUILD,
            env=environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=[lock],  # If this process is killed, Ninja still holds the folder.
            errors="replace",
        ) as ninja,
    ):
        try:
            for line in ninja.stdout or ():
                if status := NINJA_STATUS.match(line):
                    progress.update(status[1])
                else:
                    lines.append(line)
        except KeyboardInterrupt:
            ninja.terminate()
            raise
    return ninja.returncode, "".join(lines)


def compiler_messages(output: str) -> str:
    """Ninja's output without its own lines, and with paths that an editor can follow."""
    output = re.sub(r"^FAILED: .*\n.*\n|^ninja: build stopped.*\n", "", output, flags=re.MULTILINE)
    way_up = os.path.relpath(ROOT, BUILD) + "/"
    return output.replace(way_up, "" if Path.cwd() == ROOT else f"{ROOT}/")


def build(targets: Sequence[str], *, cuda: bool | None = None, tests: bool = False) -> Path:
    """Builds Ninja targets and returns the build folder. `cuda=None` leaves nvcc as it is."""
    claim_folder()
    with locked(LOCK) as lock:
        current = current_options()
        wanted: dict[str, str] = {}
        if cuda is not None:
            wanted["gpu"] = "auto" if cuda else "disabled"
        if cuda:
            wanted["gpu_arch"] = gpu.architecture()
            current = None if toolkit_changed() else current
        if tests:
            wanted["tests"] = "auto"
            if not (current and (Path(current["doctest_dir"]) / provision.DOCTEST_HEADER).exists()):
                wanted["doctest_dir"] = provision.doctest()
        if current is None or any(current.get(name) != value for name, value in wanted.items()):
            configure(wanted, afresh=current is None)
        status, output = run_ninja(targets, lock)
        if status != 0 and re.search("ninja: error: (?!unknown target)", output):
            # The folder is at fault, not a source.
            configure(wanted, afresh=True)
            status, output = run_ninja(targets, lock)
        if cuda:
            CUDA_SETTINGS.write_text(cuda_settings())
    if status != 0:
        print(compiler_messages(output), end="", file=sys.stderr)
        hint = " If the fault is not in the source, run `./course doctor`." if cuda else ""
        raise CourseError(f"the build failed.{hint}")
    return BUILD


def cuda_settings() -> str:
    return ascii((gpu.find_toolkit(), os.environ.get("NVCC_CCBIN")))


def toolkit_changed() -> bool:
    """Meson keeps the nvcc that it saw first, so another toolkit needs a fresh folder."""
    return CUDA_SETTINGS.exists() and CUDA_SETTINGS.read_text() != cuda_settings()


def build_emulator() -> Path:
    """Builds what tools/emulator/driver.py needs, and returns its --build-dir."""
    return build(["emulator"])
