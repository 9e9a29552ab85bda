"""What the emulator refuses at build time, and the settings of a run."""

import tempfile
import unittest
from pathlib import Path

from harness import PROGRAMS, build, run

KERNEL = "__global__ void k(float* v) {\n    %s\n}\nint main() {}\n"


class Building(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(suffix=" 第一课")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def build_text(self, text):
        source = self.folder / "my program.cu"
        source.write_text(text)
        return build(source, self.folder)

    def test_refusals_name_the_line_and_the_cause(self):
        for text, words in [
            (KERNEL % "v[0] = __shfl_down_sync(~0u, v[0], 1);", "__shfl_down_sync"),
            (KERNEL % "v[0] = tex2D<float>(0, 1, 1);", "textures"),
            (KERNEL % 'asm volatile("exit;");', "inline PTX"),
            (KERNEL % "k<<<1, 1>>>(v);", "launches from device code"),
            (KERNEL % "__shared__ int total = 0;", "initialiser"),
            (KERNEL % "v[0] = misspelt;", "misspelt"),
            ("\n#include <cublas_v2.h>\n", "libraries (cublas_v2.h)"),
            ("\n#include <thrust/device_vector.h>\n", "libraries (thrust/"),
            ("\n__global__ int k() { return 1; }\n", "must return void"),
            ("__global__ void k() {}\nint main() { k<<<1, 1>>(); }\n", "a launch has the form"),
            ("__global__ void k(int) {}\nint main() { k<<<1, 1>>>(); }\n", "too few arguments"),
        ]:
            with self.subTest(words):
                _, built = self.build_text(text)
                self.assertEqual(built.returncode, 1)
                first = next(line for line in built.stderr.splitlines() if "error" in line)
                self.assertIn("my program.cu:2:", first)
                self.assertIn(words, first)

    def test_well_known_slips_get_a_note(self):
        for line, words in [
            ("k<<1, 2>>(v);", "three brackets"),
            ("CHECK(k<<<1, 2>>>(v));", "returns nothing"),
            ("cudaMalloc(v, 4);", "with `&`"),
            ("cudaStream_t s{}; k<<<1, 2, s>>>(v);", "and a stream"),
        ]:
            with self.subTest(words):
                head = "#define CHECK(x) x\n__global__ void k(float*) {}\n"
                _, built = self.build_text(f"{head}int main() {{ float* v; {line} }}\n")
                self.assertRegex(built.stderr, f"program.cu:3: note: .*{words}")

    def test_a_diagnosis_comes_once_with_its_count(self):
        program, _ = self.build_text(
            "__global__ void k(int* v) { v[threadIdx.x] = 1; }\n"
            "int main() { int* v; cudaMalloc(&v, 4);\n"
            "for (int i = 0; i < 3; ++i) k<<<1, 3>>>(v); }\n"
        )
        result = run([program])
        self.assertEqual(result.returncode, 1)
        self.assertEqual(
            [(one.place, one.level, one.kind) for one in result.diagnoses],
            [(f"{self.folder}/my program.cu:1", "error", "out-of-bounds")],
        )
        self.assertIn("happened 2 times", result.stderr)
        self.assertIn("happened 6 times in all", result.stderr)
        self.assertEqual(run([program]).stderr, result.stderr)

    def test_a_diagnosis_names_the_header_that_holds_the_kernel(self):
        (self.folder / "add.cuh").write_text("\n\n__global__ void k(int* v) { v[1] = 1; }\n")
        program, _ = self.build_text(
            '#include "add.cuh"\n'
            "int main() { int* v; cudaMalloc(&v, 4); for (int n : {1, 2}) k<<<1, n>>>(v); }\n"
        )
        self.assertRegex(run([program]).stderr, r"\A.*/add.cuh:3: error: .*\n.*program.cu:2: note")

    def test_a_slow_kernel_that_makes_progress_is_not_stopped(self):
        program, _ = self.build_text(
            "__global__ void k(int* v) { for (int i = 0; i < 20000; ++i) atomicAdd(v, 1); }\n"
            "int main() { int* v; cudaMallocManaged(&v, 4); *v = 0; k<<<1, 1024>>>(v);\n"
            'cudaDeviceSynchronize(); printf("%d", *v); cudaFree(v); }\n'
        )
        result = run([program], TIMEOUT="0.1")
        self.assertEqual((result.stdout, result.stderr), ("20480000", ""))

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
