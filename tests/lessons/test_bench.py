"""Runs the benchmark at small sizes. It checks what is reported, never how fast."""

import math
import os
import subprocess
import tempfile
import unittest
import unittest.mock
from pathlib import Path

from tiers import ALL

from course.base.paths import BUILD
from course.bench.table import read_results
from course.catalog.lessons import all_lessons
from course.toolchain import build, gpu

EMULATED = os.environ.get("BACKEND", "emulator") == "emulator"
SIZES = [35] if EMULATED else [1000, 10000, 10003]


def bench(*words):
    program = BUILD / ("tests/lessons/bench.emulator" if EMULATED else "tools/bench/bench")
    return subprocess.run([program, *words], capture_output=True, text=True, check=False)


@unittest.skipIf(EMULATED and not ALL, "COURSE_ALL_TESTS is not set")
class Bench(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        if EMULATED:
            build.build(["tests/lessons/bench.emulator"])

    def test_a_bad_size_is_wrong_usage(self):
        self.assertEqual(bench("--n", "0").returncode, 2)

    if not EMULATED:

        def test_without_a_gpu_it_says_so(self):
            with unittest.mock.patch.dict("os.environ", CUDA_VISIBLE_DEVICES="-1"):
                done = bench()
            self.assertEqual((done.returncode, done.stdout), (1, ""))
            self.assertIn("no usable GPU", done.stderr)

    def test_every_contender_is_reported(self):
        if not EMULATED and (reason := gpu.obstacle()):
            self.skipTest(reason)
        with tempfile.TemporaryDirectory() as scratch:
            self.assertIn("cannot write", bench("--csv", scratch).stderr)
            done = bench("--csv", f"{scratch}/out.csv", "--n", str(SIZES[-1]))
            self.assertEqual(done.returncode, 0, done.stderr)
            results = read_results(Path(scratch, "out.csv"))
        roles = {lesson.name: lesson.setting("bench").split()[-1:] for lesson in all_lessons()[1:]}
        for scope, library in (("sum", "cub"), ("transpose", "cublas"), ("product", "cublas")):
            names = [name for name in roles if roles[name] == [scope]]
            timed = list(results.at(scope, SIZES[-1] if scope == "sum" else math.isqrt(SIZES[-1])))
            self.assertIn(timed, (names, [*names, library]))
            roles = {name: role for name, role in roles.items() if name not in names}
        kernels = [*filter(roles.get, roles), "thrust"]
        kernels += [] if "CUB is left out" in done.stdout else ["cub"]
        trips = ["06-cpu-comparison", "10-pinned-memory", "11-streams", "12-staging", "zero-copy"]
        trips += ["copies-only", "uploads-only", "cpu-one", "cpu-all"]
        for scope, names in (("kernel", kernels), ("round-trip", trips)):
            for name in names:
                self.assertEqual(list(results.times[scope, name]), SIZES)
                self.assertIn(name, done.stdout)
        self.assertEqual(list(results.times["kernel", "01-single-block"]), SIZES[:1])
