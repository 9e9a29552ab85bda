"""Cards, and the host's clock."""

import os
import re
import subprocess

from harness import HERE, PROGRAMS, Case, build, launch, run
from tiers import exhaustive

from course.profiling.records import take_profile

CARD = (HERE.parents[1] / "tools/emulator/cards/h100.card").read_text()
UPLOAD = """#include <chrono>
int main() {
    cudaDeviceProp p; cudaGetDeviceProperties(&p, 0);
    char *host, *device; cudaMallocHost(&host, 1 << 20); cudaMalloc(&device, 1 << 20);
    const auto start = std::chrono::steady_clock::now();
    cudaMemcpy(device, host, 1 << 20, cudaMemcpyHostToDevice);
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    printf("%s; %d; %d", p.name, p.multiProcessorCount, took.count() > 1);
    cudaFreeHost(host); cudaFree(device);
}
"""
# Work that is queued behind a long kernel takes the same time however slow this machine is.
TIME = """__global__ void hold(volatile int* v) { for (int i = 0; i < 300000; i++) *v = *v + 1; }
template <class Work> void print_us(Work work, bool held = true) {
    cudaEvent_t a, b; float ms; int* v;
    cudaEventCreate(&a), cudaEventCreate(&b), cudaMalloc(&v, 4), cudaMemset(v, 0, 4);
    hold<<<1, 1>>>(v);
    if (!held) cudaDeviceSynchronize();
    cudaEventRecord(a), work(), cudaEventRecord(b), cudaEventSynchronize(b);
    cudaEventElapsedTime(&ms, a, b), printf("%f ", 1000 * ms), cudaFree(v);
}
"""
QUEUES = """#include <cublas_v2.h>
__global__ void nothing() { cudaGridDependencySynchronize(); }
int main() {
    cudaStream_t s; cudaGraph_t graph; cudaGraphExec_t ready; cublasHandle_t h;
    cudaStreamCreate(&s), cublasCreate(&h);
    cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization, {1}};
    cudaLaunchConfig_t shape{1, 1, 0, s, &early, 0};
    auto launches = [&] { for (int i = 0; i < 100; i++) cudaLaunchKernelEx(&shape, nothing); };
    print_us(launches, false);
    for (shape.numAttrs = 0; shape.numAttrs < 2; shape.numAttrs++) {
        cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal), launches();
        cudaStreamEndCapture(s, &graph), cudaGraphInstantiate(&ready, graph);
        print_us([&] { cudaGraphLaunch(ready, s); });
    }
    const int n = 1024; float *v, one = 1;
    cudaMalloc(&v, 8 * n * n), cudaMemset(v, 0, 8 * n * n);
    print_us([&] { cublasSgemm(h, {}, {}, n, n, n, &one, v, n, v, n, &one, v + n * n, n); });
    cudaDeviceReset();
}
"""


def constant(key):
    return float(re.search(rf"(?m)^{key} += (\S+)", CARD)[1])


class Times(Case):
    def test_cards(self):
        program, _ = self.build_text(UPLOAD)
        slow = self.folder / "slow.card"
        slow.write_bytes(
            re.sub(r"upload_gbs .*", "upload_gbs=0.001", CARD).replace("\n", "\r\n").encode()
        )
        for card, printed in [
            ("", "CPU emulator of NVIDIA H100 80GB HBM3; 132; 0"),
            (str(slow), "CPU emulator of NVIDIA H100 80GB HBM3; 132; 1"),
            ("none", "CPU emulator; 4; 0"),
        ]:
            done = subprocess.run(
                launch([program]),
                env=os.environ | {"CUDA_EMULATOR_CARD": card},
                capture_output=True,
                text=True,
                check=True,
            )
            self.assertEqual(done.stdout, printed)
            self.assertEqual(
                done.stderr.count("predicted for the card NVIDIA H100"), card != "none"
            )
        for text, words in [
            (CARD.replace("upload_gbs", "up"), "no line for `upload_gbs`"),
            (CARD.replace("= 132", "= many"), "positive number"),
            (None, "is not h100, h200, none, or a file"),
        ]:
            slow.write_text(text) if text else slow.unlink()
            result = run([program], CARD=str(slow))
            self.assertEqual((result.returncode, result.stdout), (2, ""))
            self.assertIn(words, result.stderr)

    def test_graphs_and_dependent_launches_shorten_the_gaps_and_cublas_says_its_source(self):
        program, _ = self.build_text(TIME + QUEUES)
        older = self.folder / "older.card"
        older.write_text(re.sub(r"(?m)^(mma|wgmma|async|graph|dependent)_.*", "", CARD))
        done = subprocess.run(launch([program]), capture_output=True, text=True, check=True)
        self.assertIn("cuBLAS's times are predicted from", done.stderr)
        for printed in done.stdout, run([program], CARD=str(older)).stdout:
            plain, graph, dependent, product = map(float, printed.split())
            self.assertGreater(plain, 100 * constant("launch_call_us"))
            self.assertLess(dependent, 0.85 * graph)
            self.assertLess(graph, plain / 2)
            self.assertAlmostEqual(product / 57.6, 1, delta=0.25)  # As measured on an H100.

    @exhaustive
    def test_the_manuals_figures_for_tensor_cores(self):
        manual = (HERE.parents[1] / "docs/profile.md").read_text("utf-8")
        rows = re.findall(
            r"(?m)^\| `(gemm|attention) (.+?)` \|.*\| ([\d,]+) \| ([\d,]+) \|$", manual
        )
        self.assertEqual(len(rows), 8)
        programs = {
            name: build(PROGRAMS / "probes" / f"{name}.cu", self.folder)[0]
            for name in ("gemm", "attention")
        }
        times = []
        for name, words, *figures in rows:
            measured, published = (int(one.replace(",", "")) for one in figures)
            (one,) = take_profile(launch([programs[name], *words.split()])).launches
            self.assertAlmostEqual(one.us / published, 1, msg=words, delta=0.02)
            self.assertLess(max(one.us / measured, measured / one.us), 1.5, words)
            times.append((measured, one.us))
        for measured, predicted in times:
            self.assertLess(
                predicted, min((us for real, us in times if real >= 2 * measured), default=1e9)
            )

    def test_a_long_block_among_idle_ones_is_counted(self):
        program, _ = self.build_text(
            TIME + "__global__ void k(int* v, int busy) {\n"
            "if (blockIdx.x == busy) for (int i = 0; i < 9999; ++i) v[0] = v[v[0]]; }\n"
            "int main() { int* v; cudaMalloc(&v, 4); cudaMemset(v, 0, 4);\n"
            "for (int blocks : {1, 1000}) print_us([&] { k<<<blocks, 1>>>(v, blocks / 3); }); }\n"
        )
        alone, among_many = map(float, run([program]).stdout.split())
        self.assertAlmostEqual(among_many / alone, 1, delta=0.2)
