"""Finds the tools that the course needs, and fetches the missing ones into .course/tools."""

import functools
import importlib.util
import os
import shlex
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from course.base.console import CourseError, say
from course.base.paths import OWN, TOOLS
from course.base.system import capture, dotted, locked, version_of
from course.toolchain import fetch

# The oldest version that will do, and the one to fetch. Older Mesons may miss an edit to a header
# of a CUDA source; meson.build asks for the same.
PROGRAMS = {"meson": ((1, 12), "1.12.1"), "ninja": ((1, 10), "1.13.0")}
OLDEST_GCC = (11,)
DOCTEST_URL = "https://github.com/doctest/doctest/archive/refs/tags/v2.5.3.tar.gz"
DOCTEST_SHA256 = "174ebc4e769928959614789c5b4e9c3d0a0f81a62bb608756b127bfebfb21331"
DOCTEST_HEADER = "doctest/doctest.h"

# Unlike the script that pip writes, this one finds its package wherever the checkout moves.
MESON_LAUNCHER = """#!/usr/bin/env python3
import os, sys
sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
from mesonbuild.mesonmain import main
sys.exit(main())
"""


def install(name: str, proof: str, by_hand: str, *ways: Callable[[Path], None]) -> Path:
    """Tries each way until the file `proof` exists. The folder appears whole or not at all."""
    folder = TOOLS / name
    if (folder / proof).exists():
        return folder
    with locked(TOOLS / "lock"):
        if (folder / proof).exists():
            return folder
        say(f"Installing {name} into {folder} (once; nothing outside it changes)...")
        partial = TOOLS / f"{name}.partial"
        reasons = ""
        for way in ways:
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(exist_ok=True)
            try:
                way(partial)
            except CourseError as error:
                reasons += "".join(f"\n  {line}" for line in str(error).splitlines())
                continue
            if (partial / proof).exists():
                shutil.rmtree(folder, ignore_errors=True)
                return partial.rename(folder)
        shutil.rmtree(partial, ignore_errors=True)
    raise CourseError(
        f"could not fetch {name}:{reasons}\n"
        f"Check the network and try again, or install it yourself: {by_hand}"
    )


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


def find_fetched(name: str) -> Path | None:
    """A read-only checkout may bring tools that its owner fetched."""
    return next((tools / name for tools in (TOOLS, OWN / "tools") if (tools / name).exists()), None)


def find_program(name: str) -> str | None:
    """Our own Meson or Ninja, or else one on PATH that is new enough."""
    oldest, version = PROGRAMS[name]
    if fetched := find_fetched(f"{name}-{version}/bin/{name}"):
        return str(fetched)
    on_path = shutil.which(name)
    return on_path if on_path and version_of([on_path, "--version"]) >= oldest else None


@functools.cache
def program(name: str) -> str:
    oldest, version = PROGRAMS[name]

    def way(folder: Path) -> None:
        fetch.with_pip([f"{name}=={version}"], folder)
        if name == "meson":
            (folder / "bin" / name).write_text(MESON_LAUNCHER)

    proof, by_hand = f"bin/{name}", f"pip install '{name}>={dotted(oldest)}'"
    return find_program(name) or str(install(f"{name}-{version}", proof, by_hand, way) / proof)


def find_doctest() -> str | None:
    """The folder to include for doctest, "" if the compiler finds it alone, None if missing."""
    if fetched := find_fetched(f"doctest/usr/include/{DOCTEST_HEADER}"):
        return str(fetched.parents[1])
    status, _ = capture([*compiler(), "-xc++", "-M", "-include", DOCTEST_HEADER, os.devnull])
    return "" if status == 0 else None


def doctest() -> str:
    found = find_doctest()
    if found is not None:
        return found
    header = f"usr/include/{DOCTEST_HEADER}"
    member = f"doctest-2.5.3/{DOCTEST_HEADER}"
    folder = install(
        "doctest",
        header,
        "the package doctest-dev (Debian, Ubuntu) or doctest-devel (Fedora)",
        functools.partial(fetch.with_apt, "doctest-dev"),
        lambda folder: fetch.from_archive(DOCTEST_URL, DOCTEST_SHA256, member, folder / header),
        functools.partial(fetch.with_conda, "doctest"),
    )
    return str(folder / "usr" / "include")


def packages(module: str, *requirements: str) -> Path:
    """A folder for this Python's path, which holds `module` and the other requirements."""
    pins = (pin.partition("==")[2] for pin in requirements)
    name = "-".join([module, *filter(None, pins), f"python{dotted(sys.version_info[:2])}"])
    by_hand = f"pip install --target {shlex.join([str(TOOLS / name), *requirements])}"
    way = functools.partial(fetch.with_pip, list(requirements))
    return find_fetched(name) or install(name, module, by_hand, way)


def use_matplotlib() -> None:
    """Makes `import matplotlib` work in this process."""
    if not importlib.util.find_spec("matplotlib"):
        sys.path.insert(0, str(packages("matplotlib", "matplotlib>=3.6,<4")))


if __name__ == "__main__":  # meson.build runs this when it finds no doctest.
    try:
        print(doctest())
    except (CourseError, OSError) as failure:
        sys.exit(str(failure))
