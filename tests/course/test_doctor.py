"""./course doctor and the choice of back end, against a mock driver and a mock nvcc."""

import subprocess
from unittest import mock

from support import Case, course

from course.toolchain import gpu

DRIVER = """
#include <cstring>
extern "C" {
int cuInit(int) { return STATUS; }
int cuDriverGetVersion(int* version) { *version = VERSION; return 0; }
int cuDeviceGet(int* device, int) { *device = 0; return 0; }
int cuDeviceGetName(char* name, int, int) { std::strcpy(name, "Mock GPU"); return 0; }
int cuDeviceGetAttribute(int* value, int which, int) {
    *value = which == 75 ? SM / 10 : SM % 10;
    return 0;
}
}
"""
NVCC = """
case "$1" in
  --version) echo "Cuda compilation tools, release {release}, V{release}.1"; exit;;
  --list-gpu-code) printf 'sm_75\\nsm_80\\nsm_90\\n'; exit;;
esac
[ -z '{compiling}' ] || {{ echo '{compiling}'; exit 1; }}
while [ $# -gt 1 ]; do
  [ "$1" != -o ] || {{ cp '{program}' "$2"; }}
  shift
done
"""


class Doctor(Case):
    def machine(self, driver=13000, status=0, sm=80, release="13.0", compiling="", running=""):
        """The environment of a machine with this driver, GPU and toolkit."""
        command = ["g++", "-shared", "-fPIC", self.write("driver.cpp", DRIVER)]
        command += [f"-DVERSION={driver}", f"-DSTATUS={status}", f"-DSM={sm}"]
        subprocess.run([*command, "-o", self.scratch / "libcuda.so.1"], check=True)
        program = self.script("program", f"echo '{running}'; exit {int(bool(running))}")
        nvcc = NVCC.format(release=release, compiling=compiling, program=program)
        return {
            "LD_LIBRARY_PATH": self.scratch,
            "CUDACXX": self.script("nvcc", nvcc),
            "COURSE_CUDA_ARCH": None,
        }

    def diagnose(self, machine, *parts):
        done = course("doctor", **machine)
        done.output = " ".join(done.output.split())
        self.expect(done, 0, *parts)
        return done.output

    def test_a_healthy_machine(self):
        report = self.diagnose(self.machine(), "Mock GPU, sm_80", "runs on the GPU here")
        self.assertNotIn("problem", report)

    def test_no_driver(self):
        machine = self.machine(driver=0, status=34)
        self.diagnose(machine, "no NVIDIA driver", "driver version is insufficient", "emulator")
        self.expect(course("run", "1", "--backend", "gpu", **machine), 1, "no NVIDIA driver")
        self.expect(course("test", "--backend", "gpu", **machine), 1, "no NVIDIA driver")

    def test_an_old_driver(self):
        machine = self.machine(driver=12020)
        self.diagnose(machine, "insufficient", "12.2", "newer driver, or an older toolkit")
        self.expect(course("--backend", "gpu", "run", "1", **machine), 1, "driver is too old")

    def test_built_for_another_architecture(self):
        machine = self.machine(running="no kernel image is available for execution on the device")
        self.diagnose(machine, "another architecture", "COURSE_CUDA_ARCH=sm_80", "programs fail")

    def test_a_toolkit_newer_than_the_driver(self):
        self.diagnose(self.machine(driver=12020, release="12.5"), "unsupported toolchain", "-arch")
        message = "the provided PTX was compiled with an unsupported toolchain."
        self.diagnose(self.machine(running=message), "machine code", "sm_80")

    def test_a_gpu_that_the_toolkit_has_dropped(self):
        machine = self.machine(sm=61)
        self.diagnose(machine, "Unsupported gpu architecture", "sm_61", "install CUDA 12")
        self.expect(course("run", "1", "--backend", "gpu", **machine), 1, "has dropped")

    def test_a_compiler_newer_than_the_toolkit(self):
        machine = self.machine(compiling="#error -- unsupported GNU version! gcc versions later")
        self.diagnose(machine, "older g++", "NVCC_CCBIN", "runs on the CPU emulator")

    def test_a_toolkit_that_clashes_with_glibc(self):
        message = "mathcalls.h(79): error: exception specification is incompatible with cospi"
        machine = self.machine(compiling=message)
        self.diagnose(machine, "glibc 2.41", "newer toolkit", "runs on the CPU emulator")
        self.expect(course("run", "1", **machine), 0, "nvcc cannot compile", "ok: all")

    def test_no_device_inside_and_outside_wsl(self):
        machine = self.machine(status=100)
        self.diagnose(machine, "no CUDA-capable device is detected", "runs on the CPU emulator")
        self.diagnose(machine | {"WSL_DISTRO_NAME": "Ubuntu"}, "keep only the Windows driver")

    def test_no_toolkit_or_an_old_one(self):
        self.diagnose(self.machine() | {"CUDACXX": "no-such-nvcc"}, "nvcc was not found")
        self.diagnose(self.machine(release="11.5"), "too old", "runs on the CPU emulator")

    def test_no_compiler_or_an_old_one(self):
        self.expect(course("doctor", CXX="no-such-g++"), 1, "not installed", "apt install g++")
        self.expect(course("doctor", CXX=self.script("g++-9", "echo 9")), 1, "g++ 11 or later")

    def test_the_architecture_follows_the_gpu(self):
        toolkit = gpu.Toolkit("nvcc", (12, 4), (75, 80, 90))
        for capability, expected in (
            (80, "sm_80"),
            (90, "sm_90a"),
            (120, "sm_90"),
            (0, "sm_75"),
            (61, "native"),
        ):
            with (
                mock.patch.dict("os.environ", COURSE_CUDA_ARCH=""),
                mock.patch.object(gpu, "find_toolkit", return_value=toolkit),
                mock.patch.object(
                    gpu, "find_driver", return_value=gpu.Driver((13, 0), capability=capability)
                ),
            ):
                self.assertEqual(gpu.architecture(), expected)
