"""A checkout's hard life: an odd path, a killed build, two commands at once, an edit, a move."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from support import Case, copy_checkout, course, environment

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

    def test_it_runs_through_all_of_it(self):
        root = copy_checkout(self.scratch / "我的 CUDA course")
        self.kill_when_it_says(root, b"Configuring")
        self.kill_when_it_says(root, b"Building")
        root = root.rename(self.scratch / "moved 课程")
        with ThreadPoolExecutor() as pool:
            for done in pool.map(lambda _: course(*RUN, root=root), range(2)):
                self.expect(done, 0)
        self.assertNotIn("Building", course(*RUN, root=root).output)

        (root / ".course/build/lessons/01-single-block.emulator").write_bytes(b"")
        self.expect(course(*RUN, root=root), 0)

        header = root / "lessons/01-single-block/add.cuh"
        header.write_text(header.read_text(encoding="utf-8") + "#error edited\n", encoding="utf-8")
        done = course(*RUN, root=root)
        self.expect(done, 1, "edited", "the build failed")
        self.assertRegex(done.output, r"(?m)^lessons/01-single-block/add.cuh:\d+")
