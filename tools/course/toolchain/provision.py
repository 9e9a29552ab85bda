"""Finds the programs and headers that a build needs, installed or fetched."""

import functools
import os
import shutil
import sys
from pathlib import Path

from course.base import fetch
from course.base.console import CourseError
from course.base.system import capture, dotted, version_of

# Each one's package, and the oldest version that will do. Older Mesons may miss an edit to a
# header of a CUDA source; meson.build asks for the same.
PROGRAMS = {"meson": ("mesonbuild", (1, 12)), "ninja": ("ninja", (1, 10))}
OLDEST_GCC = (11,)
DOCTEST_HEADER = "doctest/doctest.h"

# Unlike the script that pip writes, this one finds its package wherever the checkout moves.
MESON_LAUNCHER = b"""#!/usr/bin/env python3
import os, sys
sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
from mesonbuild.mesonmain import main
sys.exit(main())
"""


def compiler() -> list[str]:
    return os.environ.get("CXX", "").split() or ["g++"]


def compiler_problem() -> str | None:
    version = version_of([*compiler(), "-dumpversion"])
    if version >= OLDEST_GCC:
        return None
    state = f"is version {dotted(version)}" if version else "is not installed"
    return (
        f"{compiler()[-1]} {state}, and the course needs g++ {dotted(OLDEST_GCC)} or later. "
        "On Debian and Ubuntu: sudo apt install g++"
    )


def find_program(name: str) -> str | None:
    """Our own Meson or Ninja, or else one on PATH that is new enough."""
    package, oldest = PROGRAMS[name]
    if folder := fetch.fetched(package):
        return str(folder / "bin" / name)
    on_path = shutil.which(name)
    return on_path if on_path and version_of([on_path, "--version"]) >= oldest else None


@functools.cache
def program(name: str) -> str:
    package = PROGRAMS[name][0]
    path = Path(find_program(name) or fetch.package(package) / "bin" / name)
    if name == "meson" and fetch.fetched(package) and path.read_bytes() != MESON_LAUNCHER:
        path.write_bytes(MESON_LAUNCHER)
    return str(path)


def find_doctest() -> str | None:
    """The folder to include for doctest, "" if the compiler finds it alone, None if missing."""
    if folder := fetch.fetched("doctest"):
        return str(folder / "usr/include")
    status, _ = capture([*compiler(), "-xc++", "-M", "-include", DOCTEST_HEADER, os.devnull])
    return "" if status == 0 else None


def doctest() -> str:
    found = find_doctest()
    return str(fetch.package("doctest") / "usr/include") if found is None else found


def find_clang() -> str | None:
    folder = fetch.fetched("ziglang")
    return str(folder) if folder else None


def clang() -> Path:
    """The folder of the emulator's compiler."""
    return fetch.package("ziglang") / "ziglang"


if __name__ == "__main__":  # Meson runs this for doctest, or for clang with a file to name it in.
    try:
        Path(sys.argv[2]).write_bytes(os.fsencode(clang())) if sys.argv[1:] else print(doctest())
    except (CourseError, OSError) as failure:
        sys.exit(str(failure))
