"""./course profile and ./course calibrate."""

import csv
import itertools
import math
import re
import unittest
from xml.etree import ElementTree

from support import Case, course
from tiers import exhaustive

from course.base.paths import ROOT
from course.catalog.lessons import all_lessons
from course.toolchain import gpu

PROGRAM = """#define I (blockIdx.x * blockDim.x + threadIdx.x)
template <int n> __global__ void scattered(float* v) { v[I * n] = 1; }
__global__ void banks(float* v) {
    __shared__ float tile[8192];
    for (int k = 0; k < 32; k++) tile[threadIdx.x * 32 + k] = k, __syncwarp();
    __syncthreads();
    v[I] = tile[threadIdx.x];
}
__global__ void queue(float* v) { atomicAdd(v, 1.f); }
__global__ void walk(float* v) { for (int i = I; i < 100000; i += 32) v[i] += 1; }
__global__ void odd(float* v) {
    float x = v[I];
    if (threadIdx.x % 8 == 0) for (int k = 0; k < 300; k++) x = sinf(x);
    v[I] = x;
}
__global__ void doubles(float* v) { v[I] = 0.5 * tanh(0.7 * sin(v[I] + 0.1)); }
__global__ void own(float* v, int n) {
    float table[64] = {};
    for (int k = 0; k < n; k++) table[(I + k) % 64] += k;
    v[I] = table[n % 64];
}
template <int blocks> __global__ void __launch_bounds__(256, blocks) many(float* v, int n) {
    float x[48] = {}, y = v[I];
    for (int k = 0; k < n; k++) for (int i = 0; i < 48; i++) x[i] = x[i] * y + i;
    for (int i = 0; i < 48; i++) y *= x[i];
    v[I] = y;
}
__global__ void rest(float* v, long m) { for (long k = 0, x = I; k < 20; k++) v[I] = x = x*x % m; }
__constant__ float weights[64];
__global__ void lookup(float* v) { for (int k = 0; k < 9; k++) v[I] += weights[(I + k) % 64]; }
__global__ void tail(float* v) { for (int k = 0; k < (I == 7 ? 300000 : 1); k++) v[I] *= v[I]; }
__global__ void small(float* v) {
    __shared__ float tile[2048];
    tile[threadIdx.x * 8] = v[I];
    __syncthreads();
    v[I] = tile[2040 - threadIdx.x * 8];
}
__global__ void heavy(float* v) { float x = v[I]; for (int k = 0; k < 999; k++) x *= x; v[I] = x; }
__global__ void unrolled(float* v) {
    float x[144], y = 0;
#pragma unroll
    for (int i = 0; i < 144; i++) x[i] = v[i * 16384 + I], y += x[i];
#pragma unroll
    for (int i = 0; i < 144; i++) v[i * 16384 + I] = x[i] * y;
}
#include <cuda_fp16.h>
__global__ void halves(half2* v) {
    for (int k = 0; k < 9; k++) v[I] = v[I] * h2exp(v[I]) + __float2half2_rn(normcdff(I));
}
int main(int, char** argv) {
    float *v, first; cudaMalloc(&v, 1 << 24); cudaMemset(v, 0, 1 << 24);
    const char which = argv[1][0];
    if (which == 's') scattered<32><<<512, 256>>>(v);
    if (which == 'b') banks<<<132, 256>>>(v);
    if (which == 'q') queue<<<64, 256>>>(v);
    if (which == 'w') walk<<<1, 32>>>(v);
    if (which == 't') scattered<1><<<20000, 1>>>(v);
    if (which == 'o') odd<<<132, 256>>>(v);
    if (which == 'g') scattered<1><<<512, 256>>>(v);
    if (which == 'f') scattered<1><<<1, 32>>>(v + (1 << 22) - 1);
    if (which == 'd') doubles<<<1056, 256>>>(v);
    if (which == 'l') own<<<132, 256>>>(v, 64);
    if (which == 'p') many<8><<<132, 256>>>(v, 20);
    if (which == 'r') many<1><<<264, 256>>>(v, 200);
    if (which == 'm') rest<<<264, 256>>>(v, 10000000019);
    if (which == 'c') lookup<<<264, 256>>>(v);
    if (which == 'e') tail<<<512, 256>>>(v);
    if (which == 'a') small<<<1, 256>>>(v);
    if (which == 'h' || which == 'H') heavy<<<16384, 256>>>(v - (which == 'H'));
    if (which == 'u') unrolled<<<64, 256>>>(v);
    if (which == 'x') halves<<<264, 256>>>((half2*)v);
    cudaMemcpy(&first, v, 4, cudaMemcpyDeviceToHost); cudaFree(v);
    return which == 'h';
}
"""
TILES = """#include <cuda_pipeline.h>
__global__ void tiles(const float4* v, float* out) {
    __shared__ float4 tile[256][PITCH];
    const int t = threadIdx.x;
    float d[4] = {};
    for (unsigned k = 0, r[4]; k < 16; k++) {
        for (int i = t; i < 2048; i += 256)
            __pipeline_memcpy_async(&tile[i / 8][i % 8], v + k * 2048 + i, 16);
        __pipeline_commit(), __pipeline_wait_prior(0), __syncthreads();
        for (int j = 0; j < 8; j++) {
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.b16 {%0, %1, %2, %3}, [%4];"
                : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : "l"(&tile[t][j]));
            asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                "{%4, %5, %6, %7}, {%4, %5}, {%0, %1, %2, %3};"
                : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                : "r"(r[0]), "r"(r[1]), "r"(r[2]), "r"(r[3]));
        }
        __syncthreads();
    }
    out[blockIdx.x * 256 + t] = d[0];
}
int main() {
    float4* v; cudaMalloc(&v, 1 << 21); cudaMemset(v, 0, 1 << 21);
    tiles<<<528, 256>>>(v, &v[1 << 16].x); cudaDeviceReset();
}
"""


class Profile(Case):
    def profile(self, which, *options):
        return course("profile", "a.cu", *options, "--", which, cwd=self.scratch)

    def test_findings_the_table_and_the_picture(self):
        self.write("a.cu", PROGRAM)
        for which, start in {
            "s": "a.cu:2: uncoalesced access: when a warp writes `v`, it touches 32.0 sectors",
            "b": "a.cu:5: a bank conflict",
            "q": "a.cu:9: contended atomics",
            "w": "a.cu:56: `walk` has an occupancy of 0.0%",
            "t": "a.cu:57: each block fills only 1 of",
            "o": "a.cu:13: divergence",
            "g": "Nothing stands out",
            "d": "a.cu:16: this line computes in doubles",
            "l": "a.cu:19: an array lies in local memory",
            "p": "a.cu:24: registers spill: a thread may have 32",
            "r": "Nothing stands out: `many` is at the limit",
            "m": "a.cu:28: slow division",
            "c": "a.cu:30: divergent reads of constant memory",
            "e": "a.cu:67: one block ends long after the rest",
            "a": "a.cu:3[46]: a bank conflict",
        }.items():
            with self.subTest(which):
                done = self.profile(which)
                self.expect(done, 0, "predicted for the card NVIDIA H100", "occupancy")
                self.assertRegex(done.stdout, rf"\A{start}")
                self.assertRegex(done.stdout, r"Nothing stands|would\s+save")

        self.expect(self.profile("s", "--csv", "a.csv", "--svg", "a.svg"), 0)
        (row,) = csv.DictReader((self.scratch / "a.csv").read_text().splitlines())
        self.assertEqual(
            list(row.values())[:8],
            ["1", "scattered", "a.cu", "2", "global-store", "4096", "131072", "16384"],
        )
        self.assertIn(
            "One warp writes v at a.cu:2",
            list(ElementTree.parse(self.scratch / "a.svg").getroot().itertext()),
        )

        done = self.profile("s", "--card", "none")
        self.expect(done, 0, "uncoalesced access")
        self.assertNotIn("redicted", done.output)
        self.expect(self.profile("f"), 1, "[out-of-bounds]", "mend that first")

    def test_instructions_registers_and_the_roofline(self):
        self.write("a.cu", PROGRAM)
        done = self.profile("r", "--ptx")
        self.assertRegex(done.stdout, r"about [56]\d registers a thread")
        runs = re.search(r"a.cu:24 +fma.rn.f32 +\d+ +([\d,]+)", done.stdout)[1]
        self.assertEqual(runs, f"{264 * 8 * 200 * 48:,}")
        self.assertNotIn("local", self.profile("u").stdout)
        halves = self.profile("x", "--ptx").stdout
        self.assertIn("mul.f16x2", halves)
        self.assertNotRegex(halves, "f64|doubles|ld.global.b16")
        self.assertRegex(done.stdout, r"Roofline of `many`, predicted\n\n.*HERE")

    def test_ldmatrix_asynchronous_copies_and_the_tensor_cores_share(self):
        self.write("a.cu", TILES.replace("PITCH", "8"))
        plain = self.profile("").stdout
        self.assertRegex(plain, r"^a.cu:11: a bank conflict")
        self.assertRegex(plain, r"a.cu:11 +shared-load +540,672 +32.0 wavefronts +4.0")
        self.assertRegex(plain, r"a.cu:8 +global-load +540,672 +16.0 sectors +16.0 +32.0\n")
        self.assertRegex(plain, r"top\s+is\s+the\s+tensor\s+cores'\s+peak")
        self.assertRegex(plain, r"tensor cores reach a predicted [1-9]% of their peak")
        self.write("a.cu", TILES.replace("PITCH", "9"))
        self.assertRegex(self.profile("").stdout, r"^a.cu:8: this asynchronous copy")

    def test_a_long_struct_is_copied_by_words(self):
        self.write(
            "a.cu",
            "struct Long { float v[64]; };\n"
            "__global__ void k(Long* p) { p[threadIdx.x + 32] = p[threadIdx.x]; }\n"
            "int main() { Long *p, h; cudaMalloc(&p, 16384); cudaMemset(p, 0, 16384);\n"
            "k<<<1, 32>>>(p); cudaMemcpy(&h, p + 32, 256, cudaMemcpyDefault); cudaFree(p); }\n",
        )
        self.assertRegex(self.profile("").stdout, r"global-load +64 .*\n.*global-store +64 ")

    def test_a_launch_too_large_to_run_whole(self):
        self.write("a.cu", PROGRAM)
        done = self.profile("h")
        self.expect(done, 0, "too large to run whole", "results were not checked")
        self.assertRegex(done.stdout, r"global-store +131,072 ")
        self.assertNotIn("not checked", self.profile("e").stdout)
        self.expect(self.profile("H"), 1, "[out-of-bounds]", "mend that first")

    def test_a_lesson_opens_with_its_kernel(self):
        done = course("profile", "02")
        self.expect(done, 0, "add.cuh:10  global-load")
        self.assertNotRegex(done.stdout.partition("\n\n")[0], "pinned")
        self.expect(course("profile", "01"), 0, "Nothing stands out")

    @exhaustive
    def test_each_lesson_is_told_what_the_next_cures_and_predicted_as_measured(self):
        with (ROOT / "docs/pictures/bench.csv").open(encoding="utf-8") as file:
            results = list(csv.DictReader(file))
        for lesson, following in itertools.pairwise([*all_lessons()[13:23], None]):
            with self.subTest(lesson.name):
                done = course("profile", lesson.name)
                headline = " ".join(done.stdout.partition("\n\n")[0].split())
                is_last = lesson.number in (16, 19, 23)
                self.assertIn("at the limit" if is_last else f"Lesson {following.name}", headline)
                n = int(lesson.size_for("profile"))
                (measured,) = (
                    float(one["median_us"])
                    for one in results
                    if one["name"] == lesson.name and int(one["n"]) in (n, math.isqrt(n))
                )
                predicted = re.search(r"  predicted ([\d,.]+) us", done.stdout)[1]
                self.assertAlmostEqual(float(predicted.replace(",", "")) / measured, 1, delta=0.25)

    @exhaustive
    def test_part_three_is_told_its_cures_and_no_false_ones(self):
        for label, said, unsaid in (
            ("26.1", "a tile in shared memory.*Lesson 26", "Let neighbouring"),
            ("28", "tensor cores' throughput", "32.0 idle lanes"),
            ("26", "Nothing stands out", "occupancy of"),
            ("27.2", "Lesson 27-async-copies", "occupancy of"),
            ("30", "The launches are the cost.*Lesson 31-cuda-graphs", "Launch more blocks"),
            ("31", "if launched alone", "The launches are the cost|Launch more blocks"),
        ):
            with self.subTest(label):
                text = " ".join(course("profile", label).stdout.split())
                self.assertRegex(text, said)
                self.assertNotRegex(text, unsaid)

    def test_a_vector_that_is_passed_on_moves_as_one(self):
        self.write(
            "a.cu",
            "__device__ float& at(float* p, int i) { return p[i]; }\n"
            "__device__ void by_value(float* p, int i, float4 v) { (float4&)at(p, i) = v; }\n"
            "__device__ void by_name(float* p, int i, const float4& v) { (float4&)at(p, i) = v; }\n"
            "__global__ void k(float* p) { const int i = 4 * threadIdx.x;\n"
            "by_value(p, i, {1.F * i, 2, 3, 4}); by_name(p, i + 128, {4, 3, 2, 1.F * i}); }\n"
            "int main() { float *p, h[256]; cudaMalloc(&p, 1024); k<<<1, 32>>>(p);\n"
            "cudaMemcpy(h, p, 1024, cudaMemcpyDefault); cudaFree(p); }\n",
        )
        stores = re.findall(r"global-store +(\d+) +(\S+) sectors +(\S+)", self.profile("").stdout)
        self.assertEqual(stores, [("1", "16.0", "16.0")] * 2)

    def test_bad_options_lose_nothing(self):
        source = self.write("a.cu", PROGRAM)
        self.expect(self.profile("s", "--csv", "a.cu"), 2, "would overwrite")
        self.expect(self.profile("s", "--svg", "nowhere/a.svg"), 2, "a folder that exists")
        self.expect(self.profile("s", "--card", "h900"), 2, "h100, h200, none or a file")
        self.expect(course("calibrate", source), 2, "would overwrite")
        self.assertEqual(source.read_text(), PROGRAM)

    def test_calibrate_needs_a_gpu(self):
        self.expect(course("calibrate"), 1, "GPU")

    @unittest.skipIf(gpu.obstacle(), "no usable GPU")
    def test_on_the_gpu(self):
        card = self.scratch / "my.card"
        self.expect(course("calibrate", card, CUDACXX=None), 0)
        self.expect(course("run", "5", "--n", "1000", "--card", card), 0, "predicted for the card")
        self.expect(course("profile", "1", CUDACXX=None), 0, "ncu --metrics l1tex__")
