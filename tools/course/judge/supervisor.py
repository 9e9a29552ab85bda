"""Runs one command, watches everything that it starts, and leaves none of it alive.

sandbox.py starts this as a script: supervisor.py SETTINGS_JSON COMMAND... The command inherits
standard output and error, which must be files. The result goes to the descriptor in the settings.
"""

import contextlib
import ctypes
import json
import os
import signal
import subprocess
import sys
import time
from collections import defaultdict
from typing import NamedTuple

PR_SET_CHILD_SUBREAPER = 36
POLL_SECONDS = 0.05
MAX_FILES = 1000


class Process(NamedTuple):
    pid: int
    alive: bool
    threads: int
    memory: int
    cpu_seconds: float


def descendants() -> list[Process]:
    children = defaultdict(list)
    for name in filter(str.isdecimal, os.listdir("/proc")):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as file:
            fields = file.read().rpartition(b")")[2].split()  # See `man 5 proc`.
            threads = int(fields[17])
            children[int(fields[1])].append(
                Process(
                    pid=int(name),
                    alive=fields[0] != b"Z" or threads > 1,
                    threads=threads,
                    memory=int(fields[21]) * os.sysconf("SC_PAGE_SIZE"),
                    cpu_seconds=sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK"),
                )
            )
    family = children.pop(os.getpid(), [])
    for process in family:
        family += children.pop(process.pid, [])
    return family


def disk_use(folder: str) -> float:
    total = count = 0
    for parent, folders, files in os.walk(folder):
        count += len(folders) + len(files)
        if count > MAX_FILES or parent.count("/") - folder.count("/") > 20:
            return float("inf")
        for name in files:
            with contextlib.suppress(OSError):
                total += os.lstat(os.path.join(parent, name)).st_size
    return total


def limit_passed(limits: dict[str, float], started: float) -> str:
    family = descendants()
    used = {
        "processes": len(family),
        "threads": sum(process.threads for process in family),
        "memory": sum(process.memory for process in family),
        "output": os.fstat(1).st_size + os.fstat(2).st_size,
        "disk": disk_use(os.getcwd()),
        "cpu_seconds": sum(process.cpu_seconds for process in family),
        "wall_seconds": time.monotonic() - started,
    }
    return next((name for name, amount in used.items() if amount > limits[name]), "")


def kill_everything(leader: int) -> None:
    # The dead are collected only at the end, so until then no fork can take their places.
    with contextlib.suppress(OSError):
        os.killpg(leader, signal.SIGKILL)
    while True:
        while living := [process for process in descendants() if process.alive]:
            for process in living:
                with contextlib.suppress(OSError):
                    os.kill(process.pid, signal.SIGKILL)
        try:
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        except ChildProcessError:
            return


def start(command: list[str]) -> int:
    """In a session of its own, with signals as a program expects them. A failure ends us."""
    child = subprocess.Popen(
        command,
        start_new_session=True,
        preexec_fn=lambda: signal.pthread_sigmask(signal.SIG_SETMASK, ()),
    )
    child.returncode = 0  # So that Popen leaves the waiting to us.
    return child.pid


def main() -> None:
    settings = json.loads(sys.argv[1])
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # Orphans become our children.
    wake = {signal.SIGCHLD, signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
    signal.pthread_sigmask(signal.SIG_BLOCK, wake)
    started = time.monotonic()
    leader = start(sys.argv[2:])
    limit, ended = "", None
    while not limit and ended is None:
        received = signal.sigtimedwait(wake, POLL_SECONDS)
        if os.getppid() != settings["parent"] or (received and received[0] != signal.SIGCHLD):
            kill_everything(leader)
            return
        ended = os.waitid(os.P_PID, leader, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        limit = limit_passed(settings["limits"], started)
    kill_everything(leader)
    status = -signal.SIGKILL.value
    if ended is not None:
        status = ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status
    os.write(settings["result"], json.dumps([status, limit]).encode())


if __name__ == "__main__":
    main()
