"""Cards, and the host's clock."""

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

    def test_a_long_block_among_idle_ones_is_counted(self):
        program, _ = self.build_text(
            "__global__ void k(int* v, int busy) {\n"
            "if (blockIdx.x == busy) for (int i = 0; i < 9999; ++i) v[0] = v[v[0]]; }\n"
            "int main() { int* v; cudaMalloc(&v, 4); cudaMemset(v, 0, 4); float ms;\n"
            "cudaEvent_t a, b; cudaEventCreate(&a); cudaEventCreate(&b);\n"
            "for (int blocks : {1, 1, 1000}) {\n"
            "cudaEventRecord(a); k<<<blocks, 1>>>(v, blocks / 3);\n"
            "cudaEventRecord(b); cudaEventSynchronize(b);\n"
            'cudaEventElapsedTime(&ms, a, b); printf("%f ", ms); } }\n'
        )
        _, alone, among_many = map(float, run([program]).stdout.split())
        self.assertAlmostEqual(among_many / alone, 1, delta=0.2)
