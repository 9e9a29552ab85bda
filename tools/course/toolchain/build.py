"""Keeps one Meson build folder configured, and builds targets in it.

The folder starts with the emulator alone. nvcc and the tests are switched on by the first
command that needs them, and then stay on.
"""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from course.base.console import CourseError, Progress
from course.base.paths import BUILD, CACHE, ROOT
from course.base.system import capture, cores, locked, tail, write_atomically
from course.toolchain import compiler, gpu, listing, provision

LOCK = CACHE / "lock"
UNFINISHED = CACHE / "configuring"  # Exists while Meson runs, and after it was interrupted.
CUDA_SETTINGS = CACHE / "cuda-settings"
BUILT = CACHE / "built.json"  # made_by_ninja() after the last build.
FIRST_OPTIONS = {"gpu": "disabled", "tests": "disabled"}
NINJA_STATUS = re.compile(r"(\[\d+/\d+\]) ")


def environment() -> dict[str, str]:
    """The environment for Meson and Ninja."""
    ninja = {"NINJA": provision.program("ninja"), "NINJA_STATUS": "[%f/%t] "}
    return compiler.environment() | ninja


def environment_with_tools() -> dict[str, str]:
    """In this, a copy of the checkout finds the same Meson and Ninja."""
    variables = environment()
    path = variables.get("PATH", os.defpath).split(os.pathsep)
    folders = (os.path.dirname(provision.program(name)) for name in ("meson", "ninja"))
    return variables | {
        "PATH": os.pathsep.join([*(one for one in folders if one not in path), *path])
    }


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
    """Refuses a folder with someone's files in it, which a build could overwrite."""
    names = {entry.name for entry in BUILD.glob("*")}
    if names and not names & {CACHE.name, "meson-private"}:
        raise CourseError(f"{BUILD} holds other files: set COURSE_BUILD_DIR to an empty folder")


def remove(entries: Iterable[Path]) -> None:
    for entry in list(entries):
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        else:
            entry.unlink(missing_ok=True)


def made_by_ninja() -> dict[str, list[object]]:
    """For each file: when Ninja made it, by its log, then its size and time now."""
    log = (BUILD / ".ninja_log").read_text("utf-8", "replace")
    made = {name: when for when, name in re.findall(r"(?m)^(\d+\t\d+)\t\d+\t(.*)\t", log)}
    made.pop("build.ninja", None)
    states = {name: (BUILD / name).stat() for name in made if (BUILD / name).is_file()}
    return {name: [made[name], now.st_size, now.st_mtime_ns] for name, now in states.items()}


def remove_damaged() -> None:
    """Ninja trusts any file that looks new, even one that a power cut has left empty.

    A container's image keeps times only to the second, and that is no damage.
    """
    with contextlib.suppress(OSError, ValueError):
        now = made_by_ninja()
        remove(BUILD / name for name in now if now[name][1] == 0)
        for name, then in json.loads(BUILT.read_bytes()).items():
            unpacked = [*then[:2], then[2] - then[2] % 10**9]
            if name in now and now[name] not in (then, unpacked) and now[name][0] == then[0]:
                remove([BUILD / name])


def configure(options: dict[str, str], *, afresh: bool) -> None:
    if problem := provision.compiler_problem():
        raise CourseError(problem)
    command = [provision.program("meson"), "setup", str(BUILD), str(ROOT)]
    variables = environment()
    if afresh:
        remove([*BUILD.glob("meson-*"), BUILD / "build.ninja"])  # Ninja knows what else is stale.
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
    command = [provision.program("ninja"), f"-j{cores()}", *targets]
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
    output = output.replace(os.path.relpath(ROOT, BUILD) + "/", f"{ROOT}/")
    return output.replace(f"{ROOT}/", "") if Path.cwd() == ROOT else output


def build(targets: Sequence[str], *, cuda: bool | None = None, tests: bool = False) -> Path:
    """Builds Ninja targets and returns the build folder. `cuda=None` leaves nvcc as it is."""
    claim_folder()
    if not cuda:
        provision.clang()  # Meson would fetch it too, but out of sight.
    with locked(LOCK) as lock:
        current = current_options()
        wanted: dict[str, str] = {}
        if cuda is not None:
            wanted["gpu"] = "auto" if cuda else "disabled"
        if cuda:
            wanted["gpu_arch"] = gpu.architecture()
            # Meson keeps the nvcc that it saw first, so another toolkit needs a fresh start.
            toolkit = ascii((gpu.find_toolkit(), os.environ.get("NVCC_CCBIN")))
            if CUDA_SETTINGS.exists() and CUDA_SETTINGS.read_text() != toolkit:
                current = None
        if tests:
            wanted["tests"] = "auto"
            if not (current and (Path(current["doctest_dir"]) / provision.DOCTEST_HEADER).exists()):
                wanted["doctest_dir"] = provision.doctest()
        remove_damaged()
        listing.refresh_clean_copies()
        if current is None or current | wanted != current or listing.has_changed():
            configure(wanted, afresh=current is None)
        status, output = run_ninja(targets, lock)
        if status != 0 and re.search("ninja: error: (?!unknown target)", output):
            # The folder is at fault, not a source.
            remove(BUILD.glob(".ninja_*"))
            configure(wanted, afresh=True)
            status, output = run_ninja(targets, lock)
        with contextlib.suppress(OSError):
            write_atomically(BUILT, json.dumps(made_by_ninja()).encode())
        if cuda:
            CUDA_SETTINGS.write_text(toolkit)
    if status != 0:
        print(compiler_messages(output), end="", file=sys.stderr)
        hint = " If the fault is not in the source, run `./course doctor`." if cuda else ""
        raise CourseError(f"the build failed.{hint}")
    return BUILD


def prepare(backend: str) -> None:
    """Builds what compiler.command needs."""
    if backend == "emulator":
        build(["emulator"])
    else:
        claim_folder()
