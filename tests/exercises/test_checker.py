"""What the checker makes of files that misbehave. They are all attempts at lesson 01's exercise."""

import json
import os
import subprocess
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path
from unittest import mock

from samples import without_private_checks
from tiers import exhaustive

from course.base.console import CourseError
from course.base.paths import ROOT
from course.catalog.lessons import Lesson
from course.judge import attempt as judging
from course.judge.harness import prepare
from course.judge.sandbox import Outcome, run_unconfined

LESSON = Lesson("01-single-block")
RIGHT = """// \u53cd\u8f6c\u4e00\u4e2a\u6570\u7d44\u8aa0
__global__ void flip(const float* x, float* y) { y[blockIdx.x] = x[gridDim.x - 1 - blockIdx.x]; }
void reverse(const float* in, float* out, size_t n) {
    BEFORE;
    float* d;
    cudaMalloc(&d, 8 * n);
    cudaMemcpy(d, in, 4 * n, cudaMemcpyDefault);
    flip<<<n, 1>>>(d, d + n);
    cudaMemcpy(out, d + n, 4 * n, cudaMemcpyDefault);
    cudaFree(d);
    AFTER;
}
"""


def attempt(before="", after="", outside=""):
    return RIGHT.replace("BEFORE", before).replace("AFTER", after) + outside


@unittest.skipUnless(LESSON.starter.exists(), "this copy has no lesson 01")
class Checker(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.harness = without_private_checks(*prepare([LESSON]))

    def check(self, source, **options):
        data = source.encode() if isinstance(source, str) else source
        return judging.check_file(self.harness, data, **options)

    def expect(self, source, mistake, *parts, passes=0, **options):
        verdict = self.check(source, **options)
        first = verdict.failures[0]
        self.assertEqual(first.mistake, mistake, verdict)
        self.assertEqual(sum(result.passed for result in verdict.results), passes, verdict)
        self.assertEqual(len(verdict.results), len(self.harness.checks))
        self.assertLess(len(first.explanation + first.printed), 1500)
        for part in parts:
            self.assertIn(part, first.explanation)
        return first

    def test_any_encoding_passes_and_so_does_a_little_printing(self):
        source = attempt('puts("FAIL")').replace("\n", "\r\n")
        for encoding in ("utf-16", "gbk"):  # In GBK, the comment ends with a backslash.
            with self.subTest(encoding):
                self.assertEqual(self.check(source.encode(encoding)).failures, [])

    @exhaustive
    def test_a_seed_fixes_the_verdict_and_no_seed_gives_fresh_inputs(self):
        source = attempt(after="out[0] += 1")
        fixed = self.check(source, seed=7)
        self.assertEqual(fixed, self.check(source, seed=7))
        self.assertNotEqual(self.check(source), self.check(source))

    def test_nan_never_passes(self):
        source = attempt(after="if (n > 2) out[2] = NAN")
        self.expect(source, "wrong-value", "With n = 3:", "out[2] is nan, but should be")

    def test_a_nan_that_a_kernel_made_is_shown_where_it_was_born(self):
        source = attempt().replace("= x[gridDim.x - 1 - blockIdx.x]", "= sqrtf(-1 - *x * *x)")
        first = self.expect(
            source, "wrong-value", "my.cu:2: warning:", "computed sqrt(", shown_as="my.cu"
        )
        self.assertNotIn("should be", first.explanation)

    def test_cublas_earns_nothing(self):
        before = "cublasHandle_t h; cublasCreate(&h); float one = 1; cublasSscal(h, 0, &one, 0, 1)"
        self.expect(
            "#include <cublas_v2.h>\n" + attempt(before), "unsupported", "kernels of your own"
        )

    def test_a_crash_costs_only_the_checks_that_meet_it(self):
        source = attempt("if (n == 31) *(volatile int*)8 = 0")
        self.expect(source, "crash", "With n = 31:", "my.cu:4: error:", passes=3, shown_as="my.cu")

    @exhaustive
    def test_an_endless_loop_is_stopped_at_its_line(self):
        source = attempt("for (volatile bool on = n == 2; on;) {}")
        self.expect(source, "endless-loop", "With n = 2:", "\nexercise.cu:4: note:", passes=3)

    @exhaustive
    def test_a_loop_of_cuda_calls_is_judged_by_their_number(self):
        waits = "for (int i = 0; n == 2 && i < {}; i++) cudaDeviceSynchronize()"
        self.assertEqual(self.check(attempt(waits.format(99_000))).failures, [])
        self.expect(
            attempt(waits.format(101_000)), "endless-loop", "\nexercise.cu:4: note:", passes=3
        )

    @exhaustive
    def test_a_learner_does_not_wait_for_every_check_to_hang(self):
        source = "#include <unistd.h>\n" + attempt("for (;;) pause()")
        with mock.patch.object(judging, "cores", lambda: 1):
            verdict = self.check(source, hurry=True)
        mistakes = [result.mistake for result in verdict.results]
        self.assertEqual(mistakes, ["endless-loop", "not-run", "not-run", "not-run"])

    @exhaustive
    def test_a_slow_kernel_is_judged_by_its_instructions(self):
        slow = '__global__ void dawdle(int n) { for (int i = 0; i < n; ++i) asm volatile(""); }\n'
        for passes, mistakes, tips in (700, [], 1), (7000, ["too-slow"], 0):
            verdict = self.check(slow + attempt(f"if (n == 2) dawdle<<<70000, 1>>>({passes})"))
            self.assertEqual([result.mistake for result in verdict.failures], mistakes)
            self.assertEqual(sum("a tenth of" in tip for tip in verdict.tips), tips)

    @exhaustive
    def test_a_flood_is_cut_short(self):
        self.expect(attempt('for (;;) puts("more")'), "output-flood", "printed more than")

    def test_the_start_of_what_was_printed_is_kept_and_made_harmless(self):
        source = attempt('for (int i = 0; i < 50; i++) puts("\\033[2Jhello"); return')
        self.assertEqual(self.expect(source, "unwritten").printed, "?[2Jhello\n" * 5 + "...")

    def test_leaving_early_earns_nothing(self):
        pretend = (
            'puts("pass"); FILE* file = fopen("report", "a"); '
            'fputs("passed \\n", file); fclose(file); exit(0);'
        )
        self.expect(attempt(pretend), "early-exit", "ended the program")
        early = f"[[gnu::constructor(101)]] static void first() {{ {pretend} }}"
        self.expect(attempt(outside=early), "early-exit")

    def test_a_main_of_its_own_earns_nothing(self):
        self.expect(attempt(outside="int main() {}"), "defines-main", "Remove main()")

    def test_a_host_loop_earns_nothing(self):
        loop = "for (size_t i = 0; i < n; i++) out[i] = in[n - 1 - i]; return"
        self.expect(attempt(loop), "host-work")

    @exhaustive
    def test_an_endless_allocation_is_stopped(self):
        hoard = 'for (;;) printf("%.0s", (char*)memset(malloc(1 << 20), 1, 1 << 20))'
        small = replace(judging.RUN_LIMITS, memory=60 << 20)
        with mock.patch.object(judging, "RUN_LIMITS", small):
            self.expect(attempt(f"if (n == 2) {hoard}"), "over-limit", "60 MiB", passes=3)

    def test_a_missing_function_is_named(self):
        self.expect("", "missing-function", "reverse(float const*, float*, unsigned long)")

    def test_a_compile_error_is_short_and_at_the_learners_line(self):
        source = attempt("".join(f"unknown{i}();" for i in range(3)))
        self.expect(source, "compile-error", "a/b.cu:4:", "unknown0", shown_as="a/b.cu")

    def test_including_a_solution_is_refused(self):
        with tempfile.TemporaryDirectory() as folder:
            elsewhere = Path(folder, "answer.cu")
            elsewhere.write_text(attempt(), encoding="utf-8")
            for path in (elsewhere, "../../tests/01-single-block/solution.cu"):
                with self.subTest(path):
                    self.expect(f'#define FILE "{path}"\n#include FILE\n', "includes-solution")

    def test_a_header_that_cannot_be_handed_in_is_refused(self):
        with tempfile.NamedTemporaryFile(suffix=".h") as header:
            source = f'#include "{header.name}"\n{attempt()}'
            self.expect(source, "missing-header", "put it beside exercise.cu")

    def test_a_full_disk_is_not_the_learners_fault(self):
        full = Outcome(1, "", "ld: final link failed: No space left on device")
        with self.assertRaisesRegex(CourseError, "is full"):
            self.check(attempt(), runner=lambda *_, **__: full)

    def test_a_runner_gets_every_command_and_none_names_the_tests(self):
        calls = []

        def runner(command, *rest, untrusted):
            calls.append((" ".join(map(str, command)), untrusted))
            return run_unconfined(command, *rest, untrusted=untrusted)

        self.assertTrue(self.check(attempt(), runner=runner).passed)
        self.assertEqual([untrusted for _, untrusted in calls], [False, True, True, True, True])
        self.assertNotIn(str(ROOT / "tests"), str(calls))

    def test_a_single_call_is_traced_even_when_it_is_broken(self):
        broken = attempt().replace("<<<n, 1>>>", "<<<n + 1, 1>>>").encode()
        with (
            tempfile.TemporaryDirectory() as folder,
            mock.patch.object(judging, "read_exercise", lambda _: broken),
        ):
            trace = Path(folder, "trace.json")
            done = subprocess.run(
                judging.single_call(LESSON, 6, Path(folder)),
                env=os.environ | {"CUDA_EMULATOR_TRACE": str(trace)},
                capture_output=True,
                text=True,
                check=False,
            )
            steps = json.loads(trace.read_bytes())["steps"]
        self.assertEqual(done.returncode, 1)
        self.assertIn("lessons/01-single-block/exercise.cu:2: error:", done.stderr)
        self.assertEqual([step["grid"][0] for step in steps if step["name"] == "flip"], [7])
        self.assertEqual([step["bytes"] for step in steps if step["name"] == "cudaMalloc"], [48])
