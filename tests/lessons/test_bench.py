"""Runs the benchmark at small sizes. It checks what is reported, never how fast."""

import subprocess
import tempfile
import unittest
import unittest.mock
from pathlib import Path

from course import gpu
from course.lessons import all_lessons
from course.paths import BUILD
from course.results import read_results


def bench(*words):
    program = BUILD / "tools" / "bench" / "bench"
    return subprocess.run([program, *words], capture_output=True, text=True, check=False)


class Bench(unittest.TestCase):
    def test_a_bad_size_is_wrong_usage(self):
        self.assertEqual(bench("--n", "0").returncode, 2)

    def test_without_a_gpu_it_says_so(self):
        hidden = {"CUDA_VISIBLE_DEVICES": "-1"}
        with unittest.mock.patch.dict("os.environ", hidden):
            done = bench()
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("no usable GPU", done.stderr)

    def test_every_contender_is_reported(self):
        if reason := gpu.obstacle():
            self.skipTest(reason)
        with tempfile.TemporaryDirectory() as scratch:
            self.assertIn("cannot write", bench("--csv", scratch).stderr)
            done = bench("--csv", f"{scratch}/out.csv", "--n", "10003")
            self.assertEqual(done.returncode, 0, done.stderr)
            results = read_results(Path(scratch, "out.csv"))
        kernels = [lesson.name for lesson in all_lessons()[1:]] + ["thrust"]
        kernels += [] if "CUB is left out" in done.stdout else ["cub"]
        trips = ["06-cpu-comparison", "10-pinned-memory", "11-streams", "12-staging", "zero-copy"]
        trips += ["copies-only", "uploads-only", "cpu-one", "cpu-all"]
        for scope, names in (("kernel", kernels), ("round-trip", trips)):
            for name in names:
                self.assertEqual(list(results.times[scope, name]), [1000, 10000, 10003])
                self.assertIn(name, done.stdout)
        self.assertEqual(list(results.times["kernel", "01-single-block"]), [1000])
