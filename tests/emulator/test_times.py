"""Cards, the host's clock, and the host's loops that run with no hooks."""

import os
import re
import subprocess

from harness import HERE, Case, launch, run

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
# `plain` tells which compilation has run.
LOOPS = """#include <ctime>
#include <vector>
static int calls, table[8];
int constructed = ++calls;
inline int& counter() { static int count = 0; return count; }
__global__ void k(int* v) { v[threadIdx.x] += 1; }
static void launch(int* v) { k<<<1, 8>>>(v); }
int main() {
    int *v, sum = 0, plain = 0; cudaMallocManaged(&v, 32);
    clock();
    for (int i = 0; i < 8; ++i) {
        v[i] = 0, table[i] = i, ++counter();
#ifdef CUDA_EMULATOR_TWINS
        plain = 1;
#else
        plain = 0;
#endif
    }
    for (int i = 0; i < 2; ++i) launch(v);
    WAIT;
    for (int i = 0; i < 8; ++i) sum += v[i] * table[i];
    printf("%d %d %d %d", sum, counter(), calls, plain);
    cudaFree(v);
}
"""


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

    def test_a_loop_with_no_hooks_shares_every_variable_and_raises_no_alarm(self):
        program, _ = self.build_text(LOOPS, "--timed", "-DWAIT=cudaDeviceSynchronize()")
        result = run([program])
        self.assertEqual((result.stdout, result.stderr), ("56 8 1 1", ""))
        self.assertEqual(run([program], CARD="none").stdout, "56 8 1 0")

    def test_a_loop_keeps_its_hooks_while_work_is_queued(self):
        program, _ = self.build_text(LOOPS, "--timed", "-DWAIT=")
        self.assertRegex(run([program]).stderr, r"\A.*program.cu:21: error: .*\[missing-sync\]")

    def test_a_loop_with_no_hooks_still_cannot_touch_device_memory(self):
        program, _ = self.build_text(
            LOOPS.replace("Managed(&v, 32", "(&v, 1 << 26"), "--timed", "-DWAIT="
        )
        self.assertRegex(
            run([program]).stderr, r"\A.*program.cu:12: error: .*\[device-pointer-on-host\]"
        )
