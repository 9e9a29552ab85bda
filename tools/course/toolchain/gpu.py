"""Finds the toolkit, the driver and the GPU, and picks a back end."""

import contextlib
import ctypes
import functools
import os
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from course.base.console import CourseError, say
from course.base.paths import STATE
from course.base.system import capture, dotted, version_of, write_atomically

OLDEST_TOOLKIT = (12,)
CAPABILITY_ATTRIBUTES = (75, 76)  # CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR.
STUB_LIBRARY = 34  # CUDA_ERROR_STUB_LIBRARY
NO_DEVICE = 100  # CUDA_ERROR_NO_DEVICE


@dataclass(frozen=True)
class Driver:
    version: tuple[int, ...]  # The newest CUDA that it runs.
    status: int = 0  # Why it offers no GPU.
    gpu_name: str = ""
    capability: int = 0  # 90 for sm_90.


@dataclass(frozen=True)
class Toolkit:
    nvcc: str
    version: tuple[int, ...]
    capabilities: tuple[int, ...]  # What it can compile for.


@functools.cache
def find_driver() -> Driver | None:
    """Asks the driver's own library, which takes no time where there is none."""
    try:
        cuda = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    number, device = ctypes.c_int(), ctypes.c_int()
    status = cuda.cuInit(0)
    cuda.cuDriverGetVersion(ctypes.byref(number))
    if status == STUB_LIBRARY or number.value == 0:
        return None
    version = (number.value // 1000, number.value % 1000 // 10)
    if status != 0 or cuda.cuDeviceGet(ctypes.byref(device), 0) != 0:
        return Driver(version, status or NO_DEVICE)
    name = ctypes.create_string_buffer(256)
    cuda.cuDeviceGetName(name, len(name), device)
    capability = 0
    for attribute in CAPABILITY_ATTRIBUTES:
        cuda.cuDeviceGetAttribute(ctypes.byref(number), attribute, device)
        capability = capability * 10 + number.value
    return Driver(version, 0, name.value.decode(errors="replace"), capability)


def find_nvcc() -> str | None:
    """NVIDIA's installer leaves nvcc off PATH, so its usual folders count too."""
    if chosen := os.environ.get("CUDACXX"):
        return shutil.which(chosen)
    homes = (os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda")
    places = ["nvcc", *(f"{home}/bin/nvcc" for home in homes if home)]
    return next(filter(None, map(shutil.which, places)), None)


@functools.cache
def find_toolkit() -> Toolkit | None:
    nvcc = find_nvcc()
    if nvcc is None:
        return None
    codes = re.findall(r"^sm_(\d+)$", capture([nvcc, "--list-gpu-code"])[1], re.MULTILINE)
    version = version_of([nvcc, "--version"], "release ")
    return Toolkit(nvcc, version, tuple(sorted(map(int, codes))))


def architecture() -> str:
    """The value for nvcc's -arch. Naming the GPU makes a change of GPU rebuild the programs."""
    if chosen := os.environ.get("COURSE_CUDA_ARCH"):
        return chosen
    driver, toolkit = find_driver(), find_toolkit()
    # A GPU newer than the toolkit runs the newest code that the toolkit can make. With no GPU,
    # programs are only compiled, and every toolkit knows sm_75.
    capability = driver.capability if driver and driver.capability else 75
    fitting = [one for one in (toolkit.capabilities if toolkit else ()) if one <= capability]
    if fitting[-1:] == [90] and capability == 90:
        return "sm_90a"  # It has `wgmma`, and runs on no later card.
    return f"sm_{fitting[-1]}" if fitting else "native"


def architecture_flag() -> str:
    """With -arch=sm_90a, nvcc would make sm_90's code as well, and refuse `wgmma` there."""
    name = architecture()
    return "-gencode=arch=compute_90a,code=sm_90a" if name == "sm_90a" else f"-arch={name}"


def lacking(needs: str) -> str | None:
    """In words, what GPU programs here lack of a lesson's `needs`. meson.build judges alike."""
    if not needs:
        return None
    driver, built_for = find_driver(), architecture().removeprefix("sm_")
    digits = re.match(r"\d+", built_for)
    capability = int(digits[0]) if digits else driver.capability if driver else 0
    least = int(needs.rstrip("a"))
    if built_for == needs if needs.endswith("a") else capability >= least:
        return None
    wanted = "an H100 or H200" if needs == "90a" else f"compute capability {least / 10} or later"
    return f"{wanted}, and programs here are built for sm_{built_for}"


def obstacle() -> str | None:
    """Why programs cannot run on a GPU here, in a few words, or None if they can."""
    driver = find_driver()
    if driver is None:
        return "no NVIDIA driver"
    if driver.status != 0:
        return "the driver finds no device"
    toolkit = find_toolkit()
    if toolkit is None:
        return "nvcc is not installed"
    if toolkit.version < OLDEST_TOOLKIT:
        return f"nvcc is older than CUDA {dotted(OLDEST_TOOLKIT)}"
    if driver.version[0] < toolkit.version[0]:
        return f"the driver is too old for CUDA {dotted(toolkit.version)}"
    if toolkit.capabilities and driver.capability < toolkit.capabilities[0]:
        return f"CUDA {dotted(toolkit.version)} has dropped the {driver.gpu_name}"
    return None if nvcc_compiles() else "nvcc cannot compile a kernel here"


@functools.cache
def nvcc_compiles() -> bool:
    """It may refuse this g++, or clash with the C library. A success is remembered."""
    toolkit = find_toolkit()
    if toolkit is None or toolkit.version < OLDEST_TOOLKIT:
        return False
    host = capture([os.environ.get("NVCC_CCBIN", "gcc"), "--version"])[1]
    state = ascii((toolkit, host, os.confstr("CS_GNU_LIBC_VERSION"))).encode()
    stamp = STATE / "nvcc-compiles"
    if stamp.exists() and stamp.read_bytes() == state:
        return True
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "trial.cu").write_text("__global__ void trial() {}\n")
        status, _ = capture([toolkit.nvcc, "-std=c++20", "-c", "trial.cu"], cwd=Path(scratch))
    if status == 0:
        with contextlib.suppress(OSError):
            write_atomically(stamp, state)
    return status == 0


def require_gpu() -> None:
    if reason := obstacle():
        raise CourseError(f"no usable GPU: {reason}. `./course doctor` gives the remedy.")


def choose_backend(wanted: str | None, what: str = "", needs: str = "") -> str:
    """Returns "gpu" or "emulator", and says in one line when it is the emulator."""
    if wanted == "gpu":
        require_gpu()
        if lack := lacking(needs):
            raise CourseError(f"{what} needs {lack}. Leave out --backend, for the emulator.")
        return "gpu"
    if wanted == "emulator":
        say("Running on the CPU emulator.")
    elif reason := obstacle():
        say(f"No usable GPU ({reason}), so this is the CPU emulator.")
    elif lack := lacking(needs):
        say(f"{what} needs {lack}. So this is the CPU emulator.")
    else:
        return "gpu"
    return "emulator"
