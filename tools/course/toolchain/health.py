"""Examines the compiler, the toolkit, the driver and the GPU, and knows the remedies."""

import os
import platform
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from course.base.system import capture, dotted, tail, version_of
from course.toolchain import compiler, gpu, provision

TRIAL = r"""
#include <cstdio>
__global__ void mark(int* flag) { *flag = 1; }
int main() {
    int* flag = nullptr;
    int seen = 0;
    cudaMalloc(&flag, sizeof(int));
    mark<<<1, 1>>>(flag);
    cudaMemcpy(&seen, flag, sizeof(int), cudaMemcpyDefault);
    std::puts(cudaGetErrorString(cudaGetLastError()));
    return seen != 1;
}
"""

# What CUDA says, and what to do about it. {arch} is the GPU's architecture.
OLD_DRIVER = "CUDA driver version is insufficient"
NO_DEVICE = "no CUDA-capable device is detected"
DROPPED_GPU = "Unsupported gpu architecture"
REMEDIES = {
    OLD_DRIVER: "Install a newer driver, or an older toolkit that this driver supports.",
    "no kernel image is available": (
        "The program was built for another architecture, as happens on a cluster's login node. "
        "Name this GPU's: COURSE_CUDA_ARCH={arch}, or -arch={arch} for nvcc."
    ),
    "PTX was compiled with an unsupported toolchain": (
        "The toolkit is newer than the driver, which cannot translate its PTX. Build machine code "
        "for this GPU: COURSE_CUDA_ARCH={arch}, or -arch={arch} for nvcc."
    ),
    DROPPED_GPU: (
        "This toolkit cannot build for that architecture. CUDA 13 starts at sm_75: install CUDA 12 "
        "for an older card. If you set COURSE_CUDA_ARCH, check its value."
    ),
    "unsupported GNU version": (
        "This g++ is newer than the toolkit accepts. Install an older g++ as nvcc's host compiler: "
        "sudo apt install g++-12, then export NVCC_CCBIN=g++-12."
    ),
    "exception specification is incompatible": (
        "glibc 2.41 and later declare cospi, sinpi and rsqrt, and this toolkit's declarations of "
        "them clash. Install a newer toolkit, or use this one in a container with an older glibc."
    ),
    NO_DEVICE: (
        "Check that nvidia-smi lists a GPU and that CUDA_VISIBLE_DEVICES does not hide it. "
        "On a cluster, ask for a GPU node."
    ),
}
WSL_REMEDY = (
    "Under WSL2, keep only the Windows driver: install NVIDIA's driver in Windows, and remove any "
    "Linux driver (the nvidia-driver and libnvidia-compute packages) from inside WSL."
)


@dataclass(frozen=True)
class Finding:
    level: str  # ok; note, for what the course works around; or problem.
    subject: str
    fact: str
    remedy: str = ""


def under_wsl() -> bool:
    return "microsoft" in platform.release().lower() or "WSL_DISTRO_NAME" in os.environ


def explain(subject: str, message: str) -> Finding:
    """Turns what nvcc or the runtime said into a finding."""
    driver = gpu.find_driver()
    arch = f"sm_{driver.capability}" if driver and driver.capability else "sm_XY"
    for known, remedy in REMEDIES.items():
        if known in message:
            line = next(line for line in message.splitlines() if known in line)
            advice = WSL_REMEDY if known == NO_DEVICE and under_wsl() else remedy.format(arch=arch)
            return Finding("problem", subject, line.strip(), advice)
    return Finding("problem", subject, tail(message, 3), "See docs/setup.md.")


def check_tools() -> Iterator[Finding]:
    yield Finding("ok", "Python", platform.python_version())
    if problem := provision.compiler_problem():
        yield Finding("problem", "Compiler", problem)
    else:
        version = version_of([*provision.compiler(), "-dumpfullversion", "-dumpversion"])
        yield Finding("ok", "Compiler", f"{provision.compiler()[-1]} {dotted(version)}")
    for name, place in (
        ("Meson", provision.find_program("meson")),
        ("Ninja", provision.find_program("ninja")),
        ("Clang", provision.find_clang()),
        ("doctest", provision.find_doctest()),
    ):
        if place is None:
            yield Finding("note", name, "missing or too old: ./course fetches it when needed")
        else:
            yield Finding("ok", name, place or "installed")


def check_toolkit() -> Finding:
    toolkit = gpu.find_toolkit()
    remedy = "To use a GPU, install the CUDA Toolkit 12 or 13 (on a cluster: module load cuda)."
    if toolkit is None:
        return Finding("note", "Toolkit", "nvcc was not found", remedy)
    if not toolkit.version:
        return Finding("problem", "Toolkit", f"{toolkit.nvcc} does not run", remedy)
    fact = f"CUDA {dotted(toolkit.version)}, {toolkit.nvcc}"
    if toolkit.version < gpu.OLDEST_TOOLKIT:
        return Finding("problem", "Toolkit", f"{fact}, is too old for C++20", remedy)
    return Finding("ok", "Toolkit", fact)


def check_device() -> Iterator[Finding]:
    driver, toolkit = gpu.find_driver(), gpu.find_toolkit()
    if driver is None:
        remedy = (
            f'CUDA programs report this as "{OLD_DRIVER}". The emulator needs no driver. '
            "If this machine has an NVIDIA GPU, install its driver. "
        )
        remedy += WSL_REMEDY if under_wsl() else "On a cluster, ask for a GPU node."
        yield Finding("note", "Driver", "no NVIDIA driver, so no GPU", remedy)
        return
    fact = f"supports CUDA {dotted(driver.version)}"
    if toolkit and driver.version[:1] < toolkit.version[:1]:
        yield explain("Driver", f"{OLD_DRIVER}: it {fact}, not {dotted(toolkit.version)}")
    elif toolkit and driver.version < toolkit.version:
        remedy = (
            "Lessons are built as machine code for this GPU, so they work. Your own nvcc lines "
            'need -arch=native, or they fail with "the provided PTX was compiled with an '
            'unsupported toolchain".'
        )
        yield Finding("note", "Driver", f"{fact}, older than the toolkit", remedy)
    else:
        yield Finding("ok", "Driver", fact)
    if driver.status == gpu.NO_DEVICE:
        yield explain("GPU", NO_DEVICE)
    elif driver.status != 0:
        remedy = "Run nvidia-smi to see why. After a driver update, restart the machine."
        yield Finding("problem", "GPU", f"the driver fails with code {driver.status}", remedy)
    elif toolkit and toolkit.capabilities and driver.capability < toolkit.capabilities[0]:
        yield explain("GPU", f"{DROPPED_GPU}: {driver.gpu_name}, sm_{driver.capability}")
    else:
        yield Finding("ok", "GPU", f"{driver.gpu_name}, sm_{driver.capability}")


def try_a_kernel() -> Finding:
    """Builds a kernel as the lessons are built, and runs it if there is a GPU."""
    with tempfile.TemporaryDirectory() as scratch:
        source, program = Path(scratch, "trial.cu"), Path(scratch, "trial")
        source.write_text(TRIAL)
        command = compiler.command("gpu", source, "-o", program)
        status, output = capture(command, env=compiler.environment(), timeout=120)
        if status == 0 and gpu.obstacle():
            return Finding("ok", "Trial", "nvcc compiles a kernel")
        if status == 0:
            status, output = capture([program], timeout=120)
    if status != 0:
        return explain("Trial", output)
    return Finding("ok", "Trial", "a kernel compiles, and runs on the GPU")


def examine() -> Iterator[Finding]:
    yield from check_tools()
    yield check_toolkit()
    yield from check_device()
    toolkit = gpu.find_toolkit()
    if toolkit and toolkit.version >= gpu.OLDEST_TOOLKIT and not provision.compiler_problem():
        yield try_a_kernel()
