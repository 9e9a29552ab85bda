"""The limits of a run, and what a program is told when it meets one."""

import signal
import subprocess

from harness import PROGRAMS, Case, build, launch, run
from tiers import exhaustive


class Limits(Case):
    @exhaustive
    def test_a_slow_kernel_that_makes_progress_is_not_stopped(self):
        program, _ = self.build_text(
            "__global__ void k(int* v) { for (int i = 0; i < 20000; ++i) atomicAdd(v, 1); }\n"
            "int main() { int* v; cudaMallocManaged(&v, 4); *v = 0; k<<<32, 32>>>(v);\n"
            'cudaDeviceSynchronize(); printf("%d", *v); cudaFree(v); }\n'
        )
        result = run([program], TIMEOUT="0.002")
        self.assertEqual((result.stdout, result.stderr), ("20480000", ""))

    def test_a_long_launch_tells_what_it_has_found_before_it_ends(self):
        program, _ = self.build_text(
            "__global__ void k(int* v) { v[1] = 1; for (volatile int i = 0; i < 9999; ++i) {} }\n"
            "int main() { int* v; cudaMalloc(&v, 4);\n"
            "k<<<1 << 30, 1>>>(v); cudaDeviceSynchronize(); }\n"
        )
        with subprocess.Popen(launch([program]), stderr=subprocess.PIPE, text=True) as running:
            first = running.stderr.readline()
            running.terminate()
        self.assertRegex(first, r"program.cu:1: error: .*\[out-of-bounds\]")
        self.assertEqual(running.returncode, -signal.SIGTERM)

    def test_the_memory_limit(self):
        program, _ = build(PROGRAMS / "textbook.cu", self.folder)
        self.assertEqual(run([program], MEMORY_MIB="3").returncode, 0)
        small = run([program], MEMORY_MIB="2")
        self.assertIn("out of memory", small.stdout)
        self.assertIn("CUDA_EMULATOR_MEMORY_MIB", small.stderr)
        self.assertEqual(small.diagnoses, [])
        wrong = run([program], MEMORY_MIB="lots")
        self.assertEqual((wrong.returncode, wrong.stderr.count("\n")), (2, 1))

    def test_the_default_limit_is_4_gib(self):
        program, _ = self.build_text(
            "int main() { void *a, *b;\n"
            'printf("%d", cudaMalloc(&a, 4ul << 30)); printf(" %d", cudaMalloc(&b, 1));\n'
            'cudaFree(a); printf(" %d", cudaMalloc(&b, 1)); cudaFree(b); }\n'
        )
        self.assertEqual(run([program]).stdout, "0 2 0")

    @exhaustive
    def test_more_allocations_and_streams_than_linux_has_mappings(self):
        program, _ = build(PROGRAMS / "load.cu", self.folder)
        for work in ("allocations 70000", "streams 3000"):
            result = run([program, *work.split()])
            self.assertEqual((result.stdout, result.stderr), ("ok\n", ""))

    def test_a_full_queue_says_so_and_loses_no_work(self):
        program, _ = self.build_text(
            "__global__ void k(int* v) { ++*v; }\n"
            "int main() { int* v; cudaMallocManaged(&v, 4); *v = 0; cudaEvent_t e;\n"
            "cudaEventCreate(&e); for (int i = 0; i < 50; ++i) { k<<<1, 1>>>(v);\n"
            "for (int j = 0; j < 4100; ++j) cudaEventRecord(e); }\n"
            'cudaDeviceSynchronize(); printf("%d", *v); cudaFree(v); }\n'
        )
        result = run([program])
        self.assertEqual((result.stdout, result.diagnoses), ("50", []))
        self.assertRegex(result.stderr, r"\A.*program.cu:4: note: 200000 pieces .*\n\Z")

    def test_a_kernel_may_allocate_until_it_fails(self):
        program, _ = self.build_text(
            '__global__ void k() { int n = 0; while (malloc(1000)) ++n; printf("%d", n / 1000); }\n'
            "int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }\n"
        )
        result = run([program])
        self.assertEqual((result.stdout, result.returncode), ("8", 0))
        self.assertIn("cudaLimitMallocHeapSize", result.stderr)

    def test_output_that_is_cut_says_so(self):
        program, _ = self.build_text(
            '__global__ void k() { printf("%1023d\\n", 1); }\n'
            "int main() { k<<<10, 1000>>>(); cudaDeviceSynchronize(); }\n"
        )
        result = run([program])
        self.assertEqual(result.stdout.count("\n"), 8193)
        self.assertRegex(result.stderr, r"\A.*has printed 8192 KiB.*\n\Z")
