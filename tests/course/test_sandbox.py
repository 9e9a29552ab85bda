"""Limits and isolation, with and without bubblewrap. Every runaway here also ends by itself."""

import contextlib
import os
import socket
import subprocess
import tempfile
import threading
from pathlib import Path
from unittest import mock

from support import Case

from course.judge.sandbox import MIB, Limits, Sandbox, Stopped

QUICK = Limits(cpu_seconds=20, wall_seconds=60, memory=64 * MIB, disk=8 * MIB)
# Tries for 400 children, each of which leaves its parent's session and waits a while.
FORKS = """
#include <unistd.h>
#include <cstdio>
int main() {
    int made = 0;
    for (int i = 0; i < 400; ++i) {
        const int child = fork();
        if (child == 0) { setsid(); sleep(20); return 0; }
        made += child > 0;
    }
    std::printf("%d", made);
    sleep(1);
}
"""


def running_in(folder):
    """The processes whose program lies in a folder."""
    programs = []
    for link in Path("/proc").glob("[0-9]*/exe"):
        with contextlib.suppress(OSError):  # It has ended, or it is not ours to look at.
            programs.append(os.readlink(link))
    return [program for program in programs if program.startswith(str(folder))]


class WithoutBubblewrap(Case):
    def make_sandbox(self):
        bwrap = self.script("broken/bwrap", "echo 'no namespaces' >&2; exit 1")
        with mock.patch.dict(os.environ, PATH=f"{bwrap.parent}:{os.environ['PATH']}"):
            sandbox = Sandbox()
        self.assertEqual(sandbox.warning, "bubblewrap does not work here (no namespaces)")
        return sandbox

    def setUp(self):
        super().setUp()
        self.sandbox = self.make_sandbox()

    def shell(self, line, limits=QUICK):
        return self.sandbox.run(["bash", "-c", line], self.scratch, limits, untrusted=True)

    def test_status_and_output(self):
        with mock.patch.dict(os.environ, TEACHERS_TOKEN="secret"):
            outcome = self.shell("echo out$TEACHERS_TOKEN; echo err >&2; touch made; exit 3")
        self.assertEqual((outcome.status, outcome.stdout, outcome.stderr), (3, "out\n", "err\n"))
        self.assertTrue((self.scratch / "made").exists())
        self.assertEqual(self.shell("kill -SEGV $$").status, -11)

    def test_each_limit_is_named(self):
        spin = "while [ $SECONDS -lt 30 ]; do :; done"
        cases = {
            "cpu_seconds": (spin, Limits(0.2, 60)),
            "wall_seconds": ("sleep 30", Limits(20, 0.2)),
            "output": ("yes | head -c 5000000; sleep 30", QUICK),
            "memory": ("(head -c 200000000 /dev/zero; sleep 30) | tail", QUICK),
            "disk": ("for i in 1 2 3; do head -c 4000000 /dev/zero >$i; done; sleep 30", QUICK),
        }
        for limit, (line, limits) in cases.items():
            with self.subTest(limit):
                outcome = self.shell(line, limits)
                self.assertEqual(outcome.limit, limit)
                self.assertLessEqual(len(outcome.stdout), limits.output)

    def test_forking_is_capped_and_nothing_survives(self):
        program = self.scratch / "forks"
        subprocess.run(["g++", self.write("forks.cpp", FORKS), "-o", program], check=True)
        self.assertEqual(self.shell("./forks", Limits(20, 60)).limit, "processes")
        self.assertEqual(running_in(self.scratch), [])
        # With the supervisor looking away, the kernel's own limit holds, for root too.
        user = 49_999 if os.geteuid() == 0 else None
        trial = ["prlimit", "--nproc=1", "timeout", "9", "true"]
        if subprocess.run(trial, user=user, capture_output=True, check=False).returncode == 0:
            self.skipTest("this kernel does not limit processes")
        unwatched = mock.patch(
            "course.judge.sandbox.asdict", lambda x: dict.fromkeys(vars(x), 1e12)
        )
        with unwatched:
            self.assertIn(int(self.shell("./forks").stdout), range(100, 350))
        self.assertEqual(running_in(self.scratch), [])

    def test_stop_ends_a_running_command_with_no_outcome(self):
        threading.Timer(0.2, self.sandbox.stop).start()
        self.assertRaises(Stopped, self.shell, "sleep 30")


class WithBubblewrap(WithoutBubblewrap):
    def make_sandbox(self):
        sandbox = Sandbox()
        if sandbox.warning:
            self.skipTest(sandbox.warning)
        return sandbox

    def test_other_files_are_out_of_sight_even_for_the_compiler(self):
        with tempfile.NamedTemporaryFile() as other:
            os.chmod(other.name, 0o644)
            for untrusted in (False, True):
                outcome = self.sandbox.run(
                    ["cat", other.name, __file__], self.scratch, QUICK, untrusted=untrusted
                )
                self.assertEqual(outcome.stderr.count("No such file"), 2)

    def test_nothing_else_can_be_written(self):
        outcome = self.shell("touch /made /tmp/made /dev/shm/made")
        self.assertEqual(outcome.stderr.count("cannot touch"), 3)

    def test_a_server_on_this_machine_is_out_of_reach(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            line = f"echo >/dev/tcp/127.0.0.1/{server.getsockname()[1]}"
            self.assertEqual(subprocess.run(["bash", "-c", line], check=False).returncode, 0)
            self.assertNotEqual(self.shell(line).status, 0)
