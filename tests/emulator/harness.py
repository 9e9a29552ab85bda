"""Builds and runs programs on the emulator, for the tests beside this file."""

import os
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAMS = HERE / "programs"
DRIVER = HERE.parents[1] / "tools" / "emulator" / "driver.py"
DIAGNOSIS = re.compile(r"^(.+):(\d+): (error|warning): .* \[([a-z-]+)\]$", re.MULTILINE)


def build(source, folder, *flags):
    program = Path(folder) / source.name.replace(".cu", ".program")
    command = [sys.executable, DRIVER, "--build-dir", os.environ["BUILD_DIR"], "-o", program]
    return program, run([*command, source, *flags])


def run(command, **settings):
    variables = os.environ | {f"CUDA_EMULATOR_{name}": value for name, value in settings.items()}
    return subprocess.run(command, capture_output=True, text=True, env=variables, check=False)
