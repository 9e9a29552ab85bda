"""./course run on lessons and on a learner's own files."""

import time
import unittest

from support import Case, copy_checkout, course
from tiers import exhaustive

from course.catalog.lessons import all_lessons
from course.toolchain import gpu

PROGRAM = """#include <cstdio>
#include "lib/value.cuh"
__global__ void fill(int* out) {
    // 赋值 乗
    out[threadIdx.x] = value;
}
int main(int argc, char** argv) {
    int *out, host[4];
    cudaMalloc(&out, sizeof host);
    fill<<<1, THREADS>>>(out);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    cudaFree(out);
    std::printf("%d %s\\n", host[3], argv[argc - 1]);
}
"""
CALLS_THE_HOST = """int twice(int x) { return 2 * x; }
__global__ void kernel(int x) { twice(x); }
int main() { kernel<<<1, 1>>>(1); }
"""
EMULATOR = ("--backend", "emulator")


class Lessons(Case):
    @exhaustive
    def test_all_lessons_run_in_order(self):
        done = course("run", "--n", "1,000", *EMULATOR, cwd=self.scratch)
        self.expect(done, 0)
        headings = [line for line in done.stdout.splitlines() if line.startswith("== ")]
        self.assertEqual(headings, [f"== {lesson.name} ==" for lesson in all_lessons()])
        self.assertEqual(done.stderr.count("CPU emulator"), 1)

    @exhaustive
    def test_a_step_runs_by_its_number(self):
        done = course("run", "06.3", "--n", "10", *EMULATOR)
        self.expect(done, 0, "CPU, one core", "ok: all 10 ")
        self.assertNotIn("round trip", done.stdout)

    def test_a_failing_lesson_fails_the_command(self):
        self.expect(course("run", "single-block", "--n", "2000", *EMULATOR), 1)

    def test_with_no_gpu_one_line_says_so(self):
        done = course("run", "1", CUDA_VISIBLE_DEVICES="", CUDACXX=None)
        self.expect(done, 0)
        self.assertRegex(done.stderr, r"\ANo usable GPU \(.+\).* emulator.*\n")


class Files(Case):
    def run_file(self, *words, nvcc="no-nvcc"):
        return course("run", "my 程序.cu", *words, cwd=self.scratch, CUDACXX=nvcc)

    def save(self, threads=4, value=7, encoding="utf-8", header_encoding="utf-8"):
        text = PROGRAM.replace("THREADS", str(threads)).replace(
            "\n", "\r\n" * (encoding != "utf-8") or "\n"
        )
        self.write("my 程序.cu", text.encode(encoding))
        self.write("lib/value.cuh", f"constexpr int value = {value};\n".encode(header_encoding))

    def test_includes_arguments_and_a_rebuild_after_a_header_edit(self):
        self.save()
        self.assertEqual(self.run_file("--", "--backend", "a b").stdout, "7 a b\n")
        self.save(value=8)
        self.assertEqual(self.run_file("--", "x").stdout, "8 x\n")

    def test_an_unchanged_file_is_not_compiled_again(self):
        self.write("my 程序.cu", "#include <cstdio>\nint main() { std::puts(__TIME__); }")
        first = self.run_file(*EMULATOR)
        time.sleep(1)
        self.assertEqual(self.run_file(*EMULATOR).stdout, first.stdout)

    def test_other_encodings_get_the_same_diagnosis_at_the_same_line(self):
        for encoding, header_encoding in (("gbk", "utf-16"), ("utf-16", "utf-8-sig")):
            with self.subTest(encoding):
                self.save(5, 7, encoding, header_encoding)
                self.expect(self.run_file(), 1, "my 程序.cu:5: error:", "[out-of-bounds]")

    def test_a_compile_error_names_the_learners_line(self):
        self.save(threads="undeclared", encoding="utf-16")
        self.expect(self.run_file(), 1, "my 程序.cu:10:", "undeclared", "does not compile")

    def test_any_failure_is_status_1(self):
        self.write("my 程序.cu", "int main() { return 2; }")
        self.expect(self.run_file(), 1, "exited with status 2")

    def test_a_kernel_that_calls_a_host_function_is_refused(self):
        self.write("my 程序.cu", CALLS_THE_HOST)
        self.expect(self.run_file(*EMULATOR), 1, "my 程序.cu:2:", "__host__")

    @unittest.skipIf(gpu.obstacle(), "no usable GPU")
    def test_on_the_gpu(self):
        self.save(encoding="gbk", header_encoding="utf-16")
        self.assertEqual(self.run_file("--backend", "gpu", "--", "x", nvcc=None).stdout, "7 x\n")
        self.expect(
            course("run", "2", root=copy_checkout(self.scratch / "a copy"), CUDACXX=None), 0, "ok"
        )
        self.assertTrue((self.scratch / "a copy/.course/build/lessons/02-many-blocks.gpu").exists())
