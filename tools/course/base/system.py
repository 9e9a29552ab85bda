"""Small helpers for processes and files."""

import contextlib
import ctypes
import fcntl
import os
import re
import signal
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from course.base.console import say

Command = Sequence[str | Path]
PR_SET_PDEATHSIG = 1


def cores() -> int:
    """How many jobs to run at once."""
    chosen = os.environ.get("COURSE_JOBS", "")
    return max(1, int(chosen)) if chosen.isdecimal() else len(os.sched_getaffinity(0))


def capture(
    command: Command,
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> tuple[int, str]:
    """Returns a command's exit status and all that it printed, also if it cannot start."""
    try:
        done = subprocess.run(
            command,
            cwd=cwd,
            env=env,
            timeout=timeout,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
    except OSError as error:
        return 127, f"{command[0]}: {error.strerror}"
    except subprocess.TimeoutExpired:
        return 124, f"{command[0]}: no answer in {timeout} s"
    return done.returncode, done.stdout.decode(errors="replace")


def execute(command: Command, last_word: int = signal.SIGKILL, **options: Any) -> int:
    """Runs a program in the user's sight. It gets `last_word` if this process is killed."""
    prctl = ctypes.CDLL(None).prctl
    status = subprocess.call(
        command, preexec_fn=lambda: prctl(PR_SET_PDEATHSIG, int(last_word), 0, 0, 0), **options
    )
    if status == -signal.SIGINT:
        raise KeyboardInterrupt
    if status < 0 and status != -signal.SIGPIPE:
        say(f"course: the program was stopped: {signal.strsignal(-status)}")
    return status


def version_of(command: Command, before: str = "") -> tuple[int, ...]:
    """The first version number that a command prints after `before`, or () if it fails."""
    status, output = capture(command, timeout=60)
    found = re.search(before + r"(\d+(?:\.\d+)*)", output)
    return tuple(map(int, found[1].split("."))) if found and status == 0 else ()


def dotted(version: Sequence[int]) -> str:
    return ".".join(map(str, version))


def tail(text: str, lines: int = 15) -> str:
    return "\n".join(text.strip().splitlines()[-lines:])


def write_atomically(path: Path, data: bytes) -> None:
    """A reader sees the old file or the new one, whenever this process is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}-{threading.get_ident()}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_if_changed(path: Path, data: bytes) -> None:
    if not path.is_file() or path.read_bytes() != data:
        write_atomically(path, data)


@contextlib.contextmanager
def locked(path: Path) -> Iterator[int]:
    """Waits for other commands to release `path`. A child that inherits the descriptor holds it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            notice = threading.Timer(2, say, ["Waiting for another ./course command..."])
            notice.daemon = True
            notice.start()
            fcntl.flock(file, fcntl.LOCK_EX)
            notice.cancel()
        except OSError:
            pass  # Some clusters' file systems have no locks.
        yield file.fileno()
