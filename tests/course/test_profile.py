"""./course profile and ./course calibrate."""

import csv
import unittest
from xml.etree import ElementTree

from support import Case, course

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
    cudaMemcpy(&first, v, 4, cudaMemcpyDeviceToHost); cudaFree(v);
}
"""


class Profile(Case):
    def profile(self, which, *options):
        return course("profile", "a.cu", *options, "--", which, cwd=self.scratch)

    def test_findings_the_table_and_the_picture(self):
        self.write("a.cu", PROGRAM)
        for which, start in {
            "s": "a.cu:2: scattered access: when a warp writes `v`, it touches 32.0 sectors",
            "b": "a.cu:5: a bank conflict",
            "q": "a.cu:9: threads queue up",
            "w": "a.cu:22: `walk` fills 0.0%",
            "t": "a.cu:23: each block fills only 1 of",
            "o": "a.cu:13: divergence",
            "g": "Nothing stands out",
        }.items():
            with self.subTest(which):
                done = self.profile(which)
                self.expect(done, 0, "predicted for the card NVIDIA H100", "occupancy")
                self.assertTrue(done.stdout.startswith(start), done.stdout)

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
        self.expect(done, 0, "scattered access")
        self.assertNotIn("redicted", done.output)
        self.expect(self.profile("f"), 1, "[out-of-bounds]", "mend that first")

    def test_a_lesson(self):
        self.expect(course("profile", "02"), 0, "add.cuh:10  global-load", "10-pinned-memory")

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
