"""Runs each lesson's program on the back end that BACKEND names, and reads what it prints."""

import os
import resource
import subprocess
import unittest

from printed import check_run, holds
from tiers import ALL

from course.base.paths import BUILD
from course.catalog.lessons import all_steps, find_steps
from course.toolchain import gpu
from course.toolchain.programs import build_steps, started

BACKEND = os.environ.get("BACKEND", "emulator")
EMULATED = BACKEND == "emulator"
THOROUGH = ALL or not EMULATED
STEPS = [step for step in all_steps() if EMULATED or not gpu.lacking(step.needs)]
LESSONS = [step for step in STEPS if not step.name]
IN_CUDA = [step for step in LESSONS if not step.is_python]


def last_step(text):
    return find_steps(text)[-1]


def run(step, *words, **options):
    program = BUILD / "lessons" / f"{step.lesson.name}{step.suffix}.{BACKEND}"
    command = started(step, program, BACKEND, *words)
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


class Programs(unittest.TestCase):
    def setUp(self):
        if not EMULATED and (reason := gpu.obstacle()):
            self.skipTest(reason)

    def assert_refused(self, done, status, pattern):
        self.assertEqual((done.returncode, done.stdout), (status, ""), done.stderr)
        self.assertRegex(done.stderr, rf"\Aerror: {pattern}\n\Z")

    def test_default_size(self):
        for step in LESSONS if THOROUGH else LESSONS[:5]:
            with self.subTest(step.label):
                done = run(step)
                check_run(self, step, done, None, emulated=EMULATED)
                claim = step.lesson.setting("predicts", "True") if EMULATED else "True"
                self.assertTrue(holds(claim, done.stdout), f"{claim}\n{done.stdout}")

    def test_awkward_sizes(self):
        if ALL and EMULATED:
            build_steps(all_steps(), BACKEND)
        for step in STEPS if THOROUGH else LESSONS:
            # A step also runs at a size of several pieces, as its lesson does by default.
            sizes = [1, int(step.lesson.setting("largest_size", "1025"))]
            _, shown, *more = step.lesson.options_for("show")
            # All small sizes give a language model the same one layer.
            for n in [int(shown)] if more else sizes + [int(shown)] * bool(step.name):
                with self.subTest(step.label, n=n):
                    done = run(step, "--n", str(n), *more)
                    check_run(self, step, done, n, emulated=EMULATED)

    def test_one_block_cannot_hold_2000_threads(self):
        done = run(last_step("01"), "--n", "2000")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout + done.stderr, "at most 1,024 threads.*Lesson 02")
        self.assertRegex(done.stderr, r"add\.cuh:\d+: cudaGetLastError\(\): .*\(cudaErrorInvalid")
        self.assertNotIn("ok:", done.stdout)

    def test_ways_to_write_a_size(self):
        step = last_step("02")
        for words in (["--n", "2e3"], ["--n", "2,000"], ["--n", "2_000"], ["--n=2000"]):
            check_run(self, step, run(step, *words), 2000, emulated=EMULATED)

    def test_a_bad_size_gets_one_line(self):
        for step in IN_CUDA:
            for value in ("0", "-5", "1.5", "many", "18446744073709551616", ""):
                with self.subTest(step.label, value=value):
                    self.assert_refused(run(step, "--n", value), 2, f"--n takes .*'{value}'")

    def test_a_size_that_the_hardware_cannot_take_is_refused(self):
        for step in (one for one in LESSONS if one.label in ("26", "27", "28")):
            with self.subTest(step.label):
                done = run(step, "--n", "1000", "--inner", "12")
                self.assertEqual(done.returncode, 2)
                self.assertRegex(
                    done.stderr, r"error: .* is 12, but must be a multiple of (8|16), "
                )

    def test_a_text_past_the_context_is_refused(self):
        done = run(last_step("30"), "--n", "1", "--tokens", "8193")
        self.assert_refused(done, 2, "the model reads at most 8192 tokens, not 8193")

    def test_python_refuses_a_bad_size(self):
        for value in ("0", "1.5", "many"):
            done = run(last_step("32"), "--n", value)
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertRegex(done.stderr, f"argument --n: .*'{value}'")

    def test_wrong_usage_and_help(self):
        step = last_step("01")
        self.assert_refused(run(step, "--n"), 2, "--n takes .*")
        self.assert_refused(run(step, "--size", "5"), 2, "unknown argument '--size'.*")
        self.assertRegex(run(step, "--help").stdout, r"^usage: .*--n.*1000")

    def test_a_size_past_the_device_says_what_it_needs(self):
        # 2^62 floats are 2^64 bytes, which a size_t holds as zero.
        for step in IN_CUDA:
            for n in (2**40, 2**62):
                with self.subTest(step.label, n=n):
                    needs = (
                        f"--n {n} needs ({4 * n >> 20}|{8 * n >> 20}|{12 * n >> 20}) MiB of "
                        "device memory, but .*"
                    )
                    self.assert_refused(run(step, "--n", str(n)), 1, needs)


class SmallHost(unittest.TestCase):
    def test_a_size_past_the_host_says_what_it_needs(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

        done = run(last_step("02"), "--n", str(2**27), preexec_fn=limit)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, r"\Aerror: .* needs 1536 MiB of host memory, but .*\n\Z")


if not EMULATED:  # A real driver cannot start in so small an address space.
    del SmallHost
