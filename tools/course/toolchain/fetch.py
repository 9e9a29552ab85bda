"""Ways to get a package into a folder, with the system's own clients and without root."""

import hashlib
import importlib.util
import io
import os
import shutil
import sys
from pathlib import Path

from course.base.console import CourseError
from course.base.system import Command, capture, tail

TIMEOUT_SECONDS = 900
PIP_WITH_DISTUTILS = """
import distutils, runpy, sys
distutils.__path__.append(sys.argv.pop(1))
sys.path.insert(0, sys.argv.pop(1))
runpy.run_module("pip", run_name="__main__")
"""


def require(command: Command, cwd: Path | None = None, **variables: str) -> None:
    status, output = capture(command, cwd=cwd, env=os.environ | variables, timeout=TIMEOUT_SECONDS)
    if status != 0:
        raise CourseError(tail(output, 3))


def with_apt(package: str, folder: Path) -> None:
    """Unpacks a Debian or Ubuntu package, so that its files lie under folder/usr."""
    work = folder / "apt"
    (work / "lists" / "partial").mkdir(parents=True, exist_ok=True)
    try:
        require(["apt-get", "download", package], work)
    except CourseError:  # The system's package lists are absent or stale: fetch private ones.
        apt = ["apt-get", f"-oDir::State::Lists={work / 'lists'}", f"-oDir::Cache={work}"]
        apt += ["-oDebug::NoLocking=1", "-oAcquire::Retries=0", "-oAcquire::Languages=none"]
        capture([*apt, "update"], timeout=TIMEOUT_SECONDS)  # One dead source is no obstacle.
        require([*apt, "download", package], work)
    for archive in work.glob("*.deb"):
        require(["dpkg-deb", "--extract", archive, folder])
    shutil.rmtree(work)


def with_conda(package: str, folder: Path) -> None:
    """Installs a conda-forge package, so that its files lie under folder/usr."""
    client = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
    if client is None:
        raise CourseError("conda: not installed")
    options = ["--yes", "--no-deps", "--override-channels", "--channel", "conda-forge"]
    require(
        [client, "create", *options, "--prefix", folder / "usr", package],
        CONDA_PKGS_DIRS=str(folder / "packages"),
    )


def from_archive(url: str, sha256: str, member: str, target: Path) -> None:
    """Takes one file from a tar archive on the web."""
    import tarfile  # These two are slow to import and seldom needed.
    import urllib.request

    try:
        with urllib.request.urlopen(url, timeout=20) as response:
            data = response.read()
    except OSError as error:
        raise CourseError(f"{url}: {error}") from error
    if hashlib.sha256(data).hexdigest() != sha256:
        raise CourseError(f"{url}: the download has the wrong checksum")
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        file = archive.extractfile(member)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(file.read() if file else b"")


def pip_command(scratch: Path) -> Command:
    """A pip for this Python. Debian and Ubuntu ship Python with neither pip nor ensurepip."""
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    # pip runs straight from its wheel.
    wheels = sorted(Path(os.__file__).parent.glob("ensurepip/_bundled/pip-*.whl"))
    if not wheels:
        with_apt("python3-pip-whl", scratch)
        wheels = sorted(scratch.glob("usr/share/python-wheels/pip-*.whl"))
    if not wheels:
        raise CourseError("this Python has no pip")
    if sys.version_info >= (3, 12) or importlib.util.find_spec("distutils.cmd"):
        return [sys.executable, wheels[-1] / "pip"]
    with_apt("python3-distutils", scratch)  # Ubuntu 22.04 leaves it out, and its pip needs it.
    distutils = scratch / f"usr/lib/python3.{sys.version_info[1]}/distutils"
    return [sys.executable, "-c", PIP_WITH_DISTUTILS, distutils, wheels[-1]]


def with_pip(requirements: list[str], folder: Path) -> None:
    """Installs Python packages into `folder`, and their programs into folder/bin."""
    scratch = folder / "pip-itself"
    options = ["--only-binary=:all:", "--no-cache-dir", "--retries=2", "--no-input"]
    require(
        [*pip_command(scratch), "install", *options, "--target", folder, *requirements],
        PIP_USER="0",
        PIP_REQUIRE_VIRTUALENV="0",
        PIP_DISABLE_PIP_VERSION_CHECK="1",
    )
    shutil.rmtree(scratch, ignore_errors=True)
