"""Limits and isolation, by each method. Every runaway here also ends by itself."""

import contextlib
import os
import select
import socket
import subprocess
import tempfile
import threading
from pathlib import Path
from unittest import mock

from support import Case
from tiers import ALL, exhaustive

from course.base.console import CourseError
from course.judge.sandbox import CONFINING, MIB, Limits, Sandbox, Stopped, run_unconfined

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


class LimitsAlone(Case):
    method = "none"

    def make_sandbox(self, hidden=()):
        try:
            return Sandbox(hidden=hidden, methods=[self.method])
        except CourseError as error:
            self.skipTest(str(error).splitlines()[0])

    def setUp(self):
        super().setUp()
        self.sandbox = self.make_sandbox()

    def shell(self, line, limits=QUICK):
        return self.sandbox.run(["bash", "-c", line], self.scratch, limits, untrusted=True)

    def test_status_and_output(self):
        with mock.patch.dict(os.environ, TEACHERS_TOKEN="secret"):
            outcome = self.shell("echo out$TEACHERS_TOKEN; echo err >&2; : >made; exit 3")
        self.assertEqual((outcome.status, outcome.stdout, outcome.stderr), (3, "out\n", "err\n"))
        self.assertTrue((self.scratch / "made").exists())
        self.assertEqual(self.shell("kill -SEGV $$").status, -11)

    def test_each_limit_is_named(self):
        if self.method != "none" and not ALL:
            self.skipTest("COURSE_ALL_TESTS is not set")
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

    @exhaustive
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


class Bubblewrap(LimitsAlone):
    method = "bubblewrap"

    def elsewhere(self, text="secret"):
        """A file of the teacher's that anyone could read and write."""
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        file = Path(folder.name).resolve() / "marks.txt"
        file.write_text(text)
        file.parent.chmod(0o777)
        file.chmod(0o666)
        return file

    def test_other_files_are_out_of_reach_even_for_the_compiler(self):
        other = self.elsewhere()
        for untrusted in (False, True):
            words = ["cat", other, __file__]
            outcome = self.sandbox.run(words, self.scratch, QUICK, untrusted=untrusted)
            self.assertEqual((outcome.stdout, outcome.stderr.count("cat: ")), ("", 2))

    def test_what_is_hidden_inside_the_toolchain_is_so_too(self):
        tool, secret = self.elsewhere("tool"), "course/solution.cu"
        (tool.parent / "course").mkdir()
        (tool.parent / secret).write_text("secret")
        self.sandbox = self.make_sandbox([tool.parent / "course"])
        self.sandbox.toolchain.append(tool.parent)
        self.assertEqual(self.shell(f"cat {tool} {tool.parent / secret}").stdout, "tool")

    def test_nothing_else_can_be_changed(self):
        other = self.elsewhere()
        before = other.stat()
        self.sandbox.changes_user = False  # As for a teacher who is not root.
        changes = ("echo x >", "chmod 0", "touch", "truncate -s0", "rm", "ln -s a")
        self.shell("".join(f"{change} {other}; {change} {other}.new; " for change in changes))
        self.assertEqual((other.stat(), os.listdir(other.parent)), (before, [other.name]))

    def test_the_teachers_processes_are_out_of_reach(self):
        self.sandbox.changes_user = False
        with subprocess.Popen(
            ["sleep", "30"], env={"TOKEN": "secret", "PATH": os.defpath}
        ) as other:
            outcome = self.shell(f"cat /proc/{other.pid}/environ; kill {other.pid}")
            self.assertEqual((outcome.stdout, outcome.status, other.poll()), ("", 1, None))
            other.kill()

    def test_a_server_on_this_machine_is_out_of_reach(self):
        for name, kind in (("tcp", socket.SOCK_STREAM), ("udp", socket.SOCK_DGRAM)):
            with socket.socket(type=kind) as server:
                server.bind(("127.0.0.1", 0))
                if name == "tcp":
                    server.listen()
                line = f"echo >/dev/{name}/127.0.0.1/{server.getsockname()[1]}"
                self.shell(line)
                self.assertEqual(select.select([server], [], [], 0)[0], [])
                subprocess.run(["bash", "-c", line], check=True)
                self.assertEqual(select.select([server], [], [], 30)[0], [server])


class Landlock(Bubblewrap):
    method = "landlock"


class Choice(Case):
    def test_with_neither_it_stops_and_gives_the_cure(self):
        bwrap = self.script("bin/bwrap", "echo 'no namespaces' >&2; exit 1")
        with (
            mock.patch.dict(os.environ, PATH=f"{bwrap.parent}:{os.environ['PATH']}"),
            mock.patch(
                "course.judge.sandbox.LANDLOCK", self.write("a.py", "raise SystemExit('old')")
            ),
        ):
            said = r"(?s)no namespaces; old.*apt install bubblewrap.*--no-sandbox"
            self.assertRaisesRegex(CourseError, said, Sandbox)
            self.assertEqual(Sandbox(methods=(*CONFINING, "none")).method, "none")

    def test_a_fault_of_the_supervisors_is_not_the_learners(self):
        broken = self.write("a.py", "raise NotImplementedError('setsid')")
        with (
            mock.patch("course.judge.sandbox.SUPERVISOR", broken),
            self.assertRaisesRegex(CourseError, "checker itself failed.*setsid"),
        ):
            run_unconfined(["true"], self.scratch, QUICK)
