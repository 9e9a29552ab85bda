"""Fetches the packages that the course uses into .course/tools, without root."""

import functools
import importlib
import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from types import ModuleType

from course.base.console import CourseError, say
from course.base.paths import OWN, TOOLS
from course.base.system import Command, capture, locked, tail

# Everything that is ever fetched. The first come from PyPI, by the module that each provides.
PYPI = {
    "mesonbuild": "meson==1.12.1",
    "ninja": "ninja==1.13.0",
    "ziglang": "ziglang==0.17.1",  # It holds Clang 22.1.8.
    "charset_normalizer": "charset-normalizer==3.5.3",
    "matplotlib": "matplotlib==3.10.9",
    "zensical": "zensical==0.0.67",  # Like matplotlib's, the last that runs on Python 3.10.
    "transformers": "transformers==5.20.2",  # With the hub's client, tokenizers and safetensors.
    "jinja2": "jinja2==3.1.6",
    "ml_dtypes": "ml_dtypes==0.7.0",
    # For .ci/run alone.
    "clang_format": "clang-format==23.1.5",
    "clang_tidy": "clang-tidy==23.1.7",
    "ruff": "ruff==0.17.8",
    "mypy": "mypy==2.5.0",
    "playwright": "playwright==1.66.1",
    "nbclient": "nbclient==0.11.0 ipykernel==6.31.0",
}
# These are not on PyPI, or are needed to reach it. The version is the distribution's.
APT = {"doctest": "doctest-dev", "pip": "python3-pip-whl"}
CLANG_PARTS = re.compile(r"ziglang/(zig$|LICENSE|lib/include/)")
PIP_SETTINGS = {
    "PIP_USER": "0",
    "PIP_REQUIRE_VIRTUALENV": "0",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
}
DISK_FULL = re.compile("No space left on device|Disk quota exceeded")


def require(command: Command, cwd: Path | None = None) -> None:
    status, output = capture(command, cwd=cwd, env=os.environ | PIP_SETTINGS, timeout=900)
    if status != 0:
        raise CourseError(found[0] if (found := DISK_FULL.search(output)) else tail(output, 3))


def with_apt(package: str, folder: Path) -> None:
    """Unpacks a Debian package under folder/usr. The system's own lists may be absent or stale."""
    work = folder / "apt"
    (work / "partial").mkdir(parents=True)
    apt = ["apt-get", f"-oDir::State::Lists={work}", f"-oDir::Cache={work}", "-oDebug::NoLocking=1"]
    capture([*apt, "-oAcquire::Languages=none", "update"], timeout=900)  # One source may be dead.
    require([*apt, "download", package], work)
    require(["dpkg-deb", "--extract", *work.glob("*.deb"), folder])
    shutil.rmtree(work)


def with_pip(pip: Command, requirements: list[str], folder: Path) -> None:
    options = ["--only-binary=:all:", "--no-cache-dir", "--retries=2", "--no-input"]
    require([sys.executable, *pip, "install", *options, "--target", folder, *requirements])


def with_clang(pip: Command, requirement: str, folder: Path) -> None:
    """It is large, so pip shows its size and a progress bar, and only Clang's part is unpacked."""
    words = [
        sys.executable,
        *pip,
        "download",
        "--only-binary=:all:",
        "--no-cache-dir",
        "--retries=2",
        "--dest",
        folder,
        requirement,
    ]
    status = subprocess.run(words, stdout=2, env=os.environ | PIP_SETTINGS, check=False).returncode
    if status != 0:
        raise CourseError("pip failed, as it says above.")
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder, [name for name in archive.namelist() if CLANG_PARTS.match(name)])
    (folder / "ziglang" / "zig").chmod(0o755)
    wheel.unlink()


def pip_words() -> Command:
    """Debian and Ubuntu ship Python without pip, which runs straight from its wheel."""
    if importlib.util.find_spec("pip"):
        return ["-m", "pip"]
    return [max(package("pip").glob("usr/share/python-wheels/pip-*.whl")) / "pip"]


def folder_name(name: str) -> str:
    """A library's compiled parts fit one Python alone."""
    python = "" if name in ("mesonbuild", "ninja", "ziglang") else f"-python3.{sys.version_info[1]}"
    return PYPI[name].split()[0].replace("==", "-") + python if name in PYPI else name


def fetched(name: str) -> Path | None:
    """A read-only checkout may bring what its owner fetched."""
    return next(
        filter(Path.exists, (at / folder_name(name) for at in (TOOLS, OWN / "tools"))), None
    )


def package(name: str) -> Path:
    """The folder that holds one of PYPI or APT. It appears whole or not at all."""
    if folder := fetched(name):
        return folder
    folder, partial = TOOLS / folder_name(name), TOOLS / "partial"
    if name in APT:
        install, by_hand = functools.partial(with_apt, APT[name]), f"your system's {name} package"
    else:
        install = functools.partial(with_pip, pip_words(), PYPI[name].split())
        by_hand = f"pip install --target {shlex.quote(str(folder))} {PYPI[name]}"
    if name == "ziglang":
        install = functools.partial(with_clang, pip_words(), PYPI[name])
    with locked(TOOLS / "lock"):
        if folder.exists():
            return folder
        say(f"Installing {folder} (once; nothing outside it changes)...")
        shutil.rmtree(partial, ignore_errors=True)
        try:
            install(partial)
            return partial.rename(folder)
        except CourseError as error:
            remedy = f"Check the network and try again, or install it yourself: {by_hand}"
            if DISK_FULL.search(str(error)):
                remedy = f"Make room on the disks that hold {TOOLS} and temporary files."
            raise CourseError(f"could not fetch {folder.name}:\n{error}\n{remedy}") from error
        finally:
            shutil.rmtree(partial, ignore_errors=True)


@functools.cache
def module(name: str, dependency: str = "") -> ModuleType:
    """Imports the installed copy of a package, or else a fetched one; or what that depends on."""
    if not importlib.util.find_spec(name):
        sys.path.append(str(package(name)))
    return importlib.import_module(dependency or name)
