"""Runs a student's code under limits, confined by bubblewrap or else by Landlock."""

import contextlib
import itertools
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import IO

from course.base.console import CourseError
from course.base.system import Command, tail
from course.toolchain import compiler, provision

MIB = 1 << 20
ADDRESS_SPACE = 3072 * MIB
SUPERVISOR = Path(__file__).with_name("supervisor.py")
LANDLOCK = Path(__file__).with_name("landlock.py")
SYSTEM_PATHS = "/usr /bin /lib /lib32 /lib64 /sbin /etc/alternatives /etc/ld.so.cache"
KEPT_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "CXX")
CONFINING = ("bubblewrap", "landlock")
SPARE_USER_IDS = range(50_000, 60_000)
CURE = """Install bubblewrap:  sudo apt install bubblewrap
On Ubuntu 24.04, also:  sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
In a container or a virtual machine that holds nothing of yours, --no-sandbox goes without."""


@dataclass(frozen=True)
class Limits:
    """For one command and all that it starts. CPU time comes first: load does not change it."""

    cpu_seconds: float
    wall_seconds: float
    memory: int = 600 * MIB
    output: int = 1 * MIB
    disk: int = 128 * MIB
    processes: int = 32
    threads: int = 128

    def describe(self, limit: str) -> str:
        return {
            "cpu_seconds": f"it used more than {self.cpu_seconds:g} s of processor time",
            "wall_seconds": f"it took more than {self.wall_seconds:g} s",
            "memory": f"it used more than {self.memory // MIB} MiB of memory",
            "output": f"it printed more than {self.output // MIB} MiB",
            "disk": f"it wrote more than {self.disk // MIB} MiB, or too many files",
            "processes": f"it started more than {self.processes} processes",
            "threads": f"it started more than {self.threads} threads",
        }[limit]


@dataclass(frozen=True)
class Outcome:
    status: int  # Negative for a signal.
    stdout: str
    stderr: str
    limit: str = ""  # The field of Limits that stopped it.


class Stopped(Exception):
    """The sandbox was stopped while the command ran, so there is no outcome."""


def tasks_of_this_user() -> int:
    count = 0
    for name in filter(str.isdecimal, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            if os.stat(f"/proc/{name}").st_uid == os.getuid():
                count += len(os.listdir(f"/proc/{name}/task"))
    return count


def toolchain_folders() -> list[Path]:
    """Where Python and g++ are installed, if that is not /usr."""
    compiler = Path(shutil.which(provision.compiler()[0]) or "/usr/bin/g++")
    folders = {Path(sys.prefix), Path(sys.base_prefix), compiler.resolve().parents[1]}
    folders -= {Path("/"), Path("/usr"), Path.home()}
    return sorted({*folders, *(folder.resolve() for folder in folders)})


def start_of(file: IO[bytes], size: int) -> str:
    file.seek(0)
    return file.read(size).decode(errors="replace")


class Supervised:
    """Runs commands under supervisor.py, from any thread."""

    def __init__(self) -> None:
        self.running: set[subprocess.Popen[bytes]] = set()
        self.lock = threading.Lock()
        self.stopped = False

    def supervise(
        self, command: Command, folder: Path, limits: Limits, environment: dict[str, str]
    ) -> Outcome:
        with (
            tempfile.TemporaryFile() as stdout,
            tempfile.TemporaryFile() as stderr,
            tempfile.TemporaryFile() as result,
        ):
            settings = {"limits": asdict(limits), "result": result.fileno(), "parent": os.getpid()}
            with self.lock:
                if self.stopped:
                    raise Stopped
                process = subprocess.Popen(
                    [sys.executable, "-I", "-S", SUPERVISOR, json.dumps(settings), *command],
                    cwd=folder,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stderr,
                    pass_fds=[result.fileno()],
                    start_new_session=True,  # So it outlives a kill of ours, and cleans up.
                )
                self.running.add(process)
            process.wait()
            with self.lock:
                self.running.remove(process)
            if self.stopped:
                raise Stopped
            texts = [start_of(file, limits.output) for file in (stdout, stderr)]
            if process.returncode != 0:
                cause = tail(texts[1], 1) or f"status {process.returncode}"
                raise CourseError(f"the checker itself failed, so nothing is judged: {cause}")
            status, limit = json.loads(start_of(result, 100))
        return Outcome(status, texts[0], texts[1], limit)

    def stop(self) -> None:
        """Ends every running command, and refuses new ones."""
        with self.lock:
            self.stopped = True
            for process in self.running:
                process.terminate()


class Sandbox(Supervised):
    """`visible` paths can be read. `hidden` ones cannot, even inside the toolchain's.

    It takes the first of `methods` that works here. The method "none" has the limits alone.
    """

    def __init__(
        self,
        visible: Sequence[Path] = (),
        hidden: Sequence[Path] = (),
        methods: Sequence[str] = CONFINING,
    ) -> None:
        super().__init__()
        if not shutil.which("prlimit"):
            raise CourseError("grading needs prlimit, from the package util-linux")
        self.toolchain = [*map(Path, SYSTEM_PATHS.split()), *toolchain_folders()]
        self.visible, self.hidden = visible, hidden
        self.runaways = 0
        self.users_lent = 0
        reasons = {"bubblewrap": "bubblewrap is not installed"}
        # The kernel puts no limit on root's processes, so root runs programs as another user.
        choices = (True, False) if os.geteuid() == 0 else (False,)
        for method, changes_user in itertools.product(methods, choices):
            if method == "bubblewrap" and not shutil.which("bwrap"):
                continue
            self.method, self.changes_user = method, changes_user
            with tempfile.TemporaryDirectory() as folder:
                trial = self.run(["ls", folder], Path(folder), Limits(10, 60), untrusted=True)
            if trial.status == 0:
                return
            reasons[method] = tail(trial.stderr, 1)
        causes = "; ".join(reasons.values())
        raise CourseError(f"students' code cannot be confined here ({causes}).\n{CURE}")

    def landlock(self, untrusted: bool) -> list[str]:
        places = {"toolchain": self.toolchain, "visible": self.visible, "hidden": self.hidden}
        settings = json.dumps(places | {"untrusted": untrusted}, default=str)
        return [sys.executable, "-I", "-S", str(LANDLOCK), settings]

    def bubblewrap(self, folder: Path, changes_user: bool) -> list[str]:
        words = ["bwrap", "--die-with-parent", "--cap-drop", "ALL"]
        words += [f"--unshare-{what}" for what in ("net", "pid", "ipc", "uts")]
        if changes_user:
            words += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        for path in (*self.toolchain, *self.visible, folder):
            words += ["--dir", str(path.parent)]  # Left to bubblewrap, only root could enter it.
        for path in self.toolchain:
            words += ["--ro-bind-try", str(path), str(path)]
        for path in self.hidden:
            if any(path.is_relative_to(shown) for shown in self.toolchain):
                cover = ["--tmpfs"] if path.is_dir() else ["--ro-bind", os.devnull]
                words += [*cover, str(path)]
        for path in self.visible:
            words += ["--ro-bind-try", str(path), str(path)]
        words += ["--proc", "/proc", "--dev", "/dev", "--bind", str(folder), str(folder)]
        return [*words, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", str(folder)]

    def counts_alone(self) -> bool:
        """Whether the kernel counts a command's processes apart from this user's others."""
        kernel = tuple(map(int, re.findall(r"\d+", platform.release())[:2]))
        return self.changes_user or (self.method == "bubblewrap" and kernel >= (5, 14))

    def wrapper(self, folder: Path, limits: Limits, untrusted: bool) -> list[str]:
        """The words that go before a command."""
        changes_user = untrusted and self.changes_user
        words = self.landlock(untrusted) if self.method == "landlock" else []
        if self.method == "bubblewrap":
            words = self.bubblewrap(folder, changes_user)
        if changes_user:
            with self.lock:
                self.users_lent += 1
                user = SPARE_USER_IDS[(os.getpid() * 97 + self.users_lent) % len(SPARE_USER_IDS)]
            words += ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
            words += ["--no-new-privs"]
            for path in folder.iterdir():
                if not path.is_symlink():
                    path.chmod(0o755)
            folder.chmod(0o777)
        # The supervisor names the limit that was passed. These hold between two of its looks.
        tasks = 2 * limits.threads + (0 if self.counts_alone() else tasks_of_this_user())
        words += ["prlimit", f"--as={ADDRESS_SPACE}", f"--fsize={limits.disk}", "--core=0"]
        return [*words, *([f"--nproc={tasks}"] if untrusted else []), "--"]

    def run(
        self,
        command: Command,
        folder: Path,
        limits: Limits,
        variables: Mapping[str, str] | None = None,
        *,
        untrusted: bool,
    ) -> Outcome:
        """Runs in `folder`, the one place it can write. What a student wrote is `untrusted`."""
        kept = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
        fixed = {"LC_ALL": "C.UTF-8", "OMP_NUM_THREADS": "4", "MALLOC_ARENA_MAX": "2"}
        environment = kept | fixed | {"TMPDIR": str(folder)} | dict(variables or {})
        while True:
            runaways = self.runaways
            words = self.wrapper(folder, limits, untrusted)
            outcome = self.supervise([*words, *command], folder, limits, environment)
            if outcome.limit in ("processes", "threads"):
                self.runaways += 1
            elif runaways != self.runaways and not self.counts_alone():
                continue  # Another student's program may have used up this one's processes.
            if self.method == "bubblewrap" and outcome.status > 128:  # A signal, as in a shell.
                return replace(outcome, status=128 - outcome.status)
            return outcome


def run_unconfined(
    command: Command,
    folder: Path,
    limits: Limits,
    variables: Mapping[str, str] | None = None,
    **_: bool,
) -> Outcome:
    """For a learner's own code: limits but no sandbox, so a GPU stays within reach."""
    kept = {key: value for key, value in compiler.environment().items() if "EMULATOR" not in key}
    return Supervised().supervise(command, folder, limits, kept | dict(variables or {}))
