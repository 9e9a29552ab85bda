"""./course nvcc, as another project's Makefile calls it."""

import shlex
import shutil
import subprocess
import unittest

from support import Case, course, environment
from tiers import exhaustive

from course.base.console import UsageError
from course.base.paths import ROOT
from course.toolchain.nvcc_flags import read_request

FILES = {
    "inc/twice.cuh": "__device__ int twice(int x);\nint count();\n",
    "twice.cu": '#include "twice.cuh"\n__device__ int twice(int x) { return FACTOR * x; }\n',
    "host.cpp": "#include <cuda_runtime.h>\n"
    "#if defined(__CUDA_RUNTIME_H__) && defined(__DRIVER_TYPES_H__) && !defined(__CUDACC__)\n"
    "int count() { int n; cudaGetDeviceCount(&n); return n; }\n#endif\n",
    "main.cu": """#include <cstdio>
#include "twice.cuh"
__global__ void k(int x) { printf("%d\\n", twice(x)); }
int main() { k<<<1, 1>>>(20 + count()); cudaDeviceSynchronize(); }
""",
    "Makefile": """FLAGS = -I inc -std=c++14 -gencode arch=compute_80,code=sm_80 -Xcompiler -Wall
program: main.o twice.o host.o
\t$(NVCC) -arch=sm_80 $^ -L/usr/local/cuda/lib64 -lcudart -lm -o $@
%.o: %.cu
\t$(NVCC) $(FLAGS) -D FACTOR=2 -dc $<
%.o: %.cpp
\t$(NVCC) $(FLAGS) -c $< -o $@
""",
}
STRAY_READ = """__global__ void k(int* v) { for (int i = 0; i < 8; i++) v[i] = 0; }
int main() { int* v; cudaMalloc(&v, 4); cudaMemset(v, 0, 4); k<<<1, 1>>>(v); cudaFree(v); }
"""


class StandIn(Case):
    def nvcc(self, *words):
        return course("nvcc", *words, cwd=self.scratch)

    def test_the_standard_and_constexpr_functions_are_as_with_nvcc(self):
        self.write(
            "a.cu",
            "#include <algorithm>\n__global__ void k(int* v) { *v = std::min(v[1], v[2]); }\n"
            'int main() { printf("%ld", __cplusplus); }\n',
        )
        self.expect(self.nvcc("a.cu"), 1, "a.cu:2: error:", "host function")
        for words, printed in ([], "201703"), (["-std=c++14"], "201402"):
            done = self.nvcc("a.cu", "--expt-relaxed-constexpr", *words, "-run")
            self.assertEqual((done.returncode, done.stdout), (0, printed))
        self.expect(self.nvcc("a.cu", "-std=c++99"), 2, "-std=c++99")

    @unittest.skipUnless(shutil.which("make"), "make is not installed")
    def test_a_makefile_with_several_sources(self):
        for name, text in FILES.items():
            self.write(name, text)
        make = ["make", "-sj2", f"NVCC={shlex.quote(str(ROOT / 'course'))} nvcc"]
        subprocess.run(make, cwd=self.scratch, env=environment(CUDACXX="no-nvcc"), check=True)
        self.assertEqual(subprocess.check_output([self.scratch / "program"]), b"42\n")

    @exhaustive
    def test_course_run_takes_the_same_sources(self):
        for name, text in FILES.items():
            self.write(name, text.replace("int main() {", "int main() { int spare;"))
        words = ["main.cu", "twice.cu", "host.cpp", "-I", "inc", "--backend", "emulator"]
        for factor, printed in ((2, "42\n"), (3, "63\n")):
            done = course("run", *words, f"-DFACTOR={factor}", cwd=self.scratch)
            self.assertEqual(done.stdout, printed, done.stderr)
            self.assertRegex(done.stderr, r"main.cu:4:\d+: warning: unused variable")
            self.assertEqual(done.stderr.count("warning:"), 1)

    def test_no_flag_weakens_a_check(self):
        self.write("a.cu", STRAY_READ)
        flags = ["-O3", "-Xcompiler", "-O3,-fno-sanitize=all,-g0", "-use_fast_math"]
        self.expect(self.nvcc(*flags, "a.cu", "-run"), 1, "a.cu:1: error:", "[out-of-bounds]")

    def test_the_source_is_never_the_output(self):
        source = self.write("a.cu", "int main() {}")
        self.expect(self.nvcc("a.cu", "-o", "a.cu"), 2, "would overwrite")
        self.assertEqual(source.read_text(), "int main() {}")

    def test_what_is_unknown_is_refused_by_name(self):
        for words in (["--frobnicate"], ["-ptx"], ["-Xcompiler", "-specs=x"], ["a.txt"], ["-o"]):
            with self.subTest(words), self.assertRaisesRegex(UsageError, words[-1]):
                read_request(["a.cu", *words])

    def test_each_spelling_of_a_flag(self):
        for words in ("-Ia,b -DX=1", "-I a -I=b -D X=1", "--include-path a,b --define-macro=X=1"):
            self.assertEqual(read_request(words.split()).compiling, ["-Ia", "-Ib", "-DX=1"])
