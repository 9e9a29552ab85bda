"""Runs the benchmark at small sizes. It checks what is reported, never how fast."""

import math
import os
import subprocess
import sys
import tempfile
import unittest
import unittest.mock
from pathlib import Path

from tiers import ALL

from course.base.paths import BUILD, ROOT
from course.bench.table import read_results
from course.catalog.lessons import Step, all_lessons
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
            build.build(["tests/lessons/bench.emulator", "tests/lessons/ml.emulator"])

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
        earlier = (one for one in all_lessons()[1:] if one.setting("part") != "3")
        roles = {lesson.name: lesson.setting("bench").split()[-1:] for lesson in earlier}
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

    def test_every_contender_of_part_three_is_reported(self):
        if not EMULATED and (reason := gpu.obstacle()):
            self.skipTest(reason)
        command = (
            [BUILD / "tests/lessons/ml.emulator"]
            if EMULATED
            else [sys.executable, ROOT / "course", "bench"]
        )
        peers = {"softmax": ["copy"], "gemm-bf16": ["cublas"], "attention": [], "decode": []}
        with tempfile.TemporaryDirectory() as scratch:
            command += ["--csv", f"{scratch}/out.csv"]
            # transformers would take a minute to compile its model.
            scopes = list(peers) if EMULATED else list(peers)[:3]
            command += [f"--scope={scope}" for scope in scopes if not EMULATED]
            done = subprocess.run(
                [*command, "--n", str(SIZES[-1])], capture_output=True, text=True, check=False
            )
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            results = read_results(Path(scratch, "out.csv"))
        self.assertLessEqual({scope for scope, _ in results.times}, set(scopes))
        for scope in scopes:
            lessons = [
                one.name
                for one in all_lessons()
                if one.setting("bench").partition(" ")[2].startswith(scope)
                if EMULATED or not gpu.lacking(Step(one).needs)
            ]
            timed = [name for kind, name in results.times if kind == scope and "torch" not in name]
            self.assertEqual(timed, lessons + peers[scope] * bool(lessons))
