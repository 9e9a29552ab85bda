"""A checkout's hard life: an odd path, a killed build, two commands at once, an edit, a move."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import Case, copy_checkout, course, environment
from tiers import exhaustive

from course.base.paths import ROOT

RUN = ("run", "01", "--backend", "emulator")


class Checkout(Case):
    def kill_when_it_says(self, root, word):
        with subprocess.Popen(
            [sys.executable, root / "course", *RUN],
            env=environment(COURSE_BUILD_DIR=None),
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as process:
            self.assertTrue(any(word in line for line in process.stderr))
            os.killpg(process.pid, signal.SIGKILL)

    @exhaustive
    def test_it_runs_through_all_of_it(self):
        root = copy_checkout(self.scratch / "我的 CUDA course")
        (root / ".course/build/tools/emulator/prelude.h.host.pch").unlink()
        self.kill_when_it_says(root, b"Configuring")
        self.kill_when_it_says(root, b"Building")
        root = root.rename(self.scratch / "moved 课程")
        with ThreadPoolExecutor() as pool:
            for done in pool.map(lambda _: course(*RUN, root=root), range(2)):
                self.expect(done, 0)
        self.assertNotIn("Building", course(*RUN, root=root).output)

        (root / ".course/build/lessons/01-single-block.emulator").write_bytes(b"")
        self.expect(course(*RUN, root=root), 0)

        mine = self.write("mine.cu", "int main() {}")
        runtime = root / ".course/build/tools/emulator/libruntime.a"
        for damaged in (b"", b"\0" * runtime.stat().st_size):
            runtime.write_bytes(damaged)
            self.expect(course("run", mine, *RUN[2:], root=root), 0)

        header = root / "lessons/01-single-block/add.cuh"
        text = header.read_text(encoding="utf-8")
        header.write_text(text.replace("a[i] + b[i]", "a[i + 1] + b[i]"), encoding="utf-16")
        self.expect(course(*RUN, root=root), 1, "\nlessons/01-single-block/add.cuh:8: error:")
        header.write_text(text + "#error edited\n", encoding="utf-8")
        done = course(*RUN, root=root)
        self.expect(done, 1, "edited", "the build failed")
        self.assertRegex(done.output, r"(?m)^lessons/01-single-block/add.cuh:\d+")

    @exhaustive
    def test_a_read_only_checkout_keeps_everything_in_the_build_folder(self):
        root = copy_checkout(self.scratch / "shared")
        (root / "mine").mkdir()  # As deep as the usual place, so that the lent build still fits.
        build = root.joinpath(".course/build").rename(root / "mine" / "build")
        through = []
        if os.geteuid() == 0:  # Root may write anywhere, unless it gives that up.
            through = ["setpriv", "--bounding-set=-dac_override"]
        subprocess.run(["chmod", "-R", "a-w", root], check=True)
        subprocess.run(["chmod", "-R", "u+w", build], check=True)
        self.addCleanup(subprocess.run, ["chmod", "-R", "u+w", root], check=True)
        if subprocess.run([*through, "test", "!", "-w", root], check=False).returncode != 0:
            self.skipTest("nothing is read-only to this user")
        place = {"root": root, "through": through}
        self.expect(course("hint", "2", **place), 1, "read-only", "COURSE_BUILD_DIR")
        self.expect(course("hint", "2", COURSE_BUILD_DIR=build, **place), 0, "Hint 1")
        self.expect(course("hint", "2", COURSE_BUILD_DIR=build, **place), 0, "Hint 2")
        self.expect(course("check", "2", COURSE_BUILD_DIR=build, **place), 1, "is right when")

    def test_a_killed_command_takes_its_program_along(self):
        text = '#include <unistd.h>\nint main() { dprintf(1, "%d\\n", getpid()); sleep(60); }'
        command = [sys.executable, ROOT / "course", "run", self.write("a.cu", text), *RUN[2:]]
        variables = environment(CUDACXX="no-nvcc")
        with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE) as process:
            program = Path(f"/proc/{int(process.stdout.readline())}/exe")
            process.kill()
        deadline = time.monotonic() + 30
        while program.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        self.assertFalse(program.exists())
