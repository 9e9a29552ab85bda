"""Builds and runs tools/calibrate."""

from course.base.console import CourseError, say
from course.base.paths import ROOT
from course.base.system import capture, dotted, tail
from course.toolchain import gpu
from course.toolchain.programs import compile_program


def measure_card() -> str:
    gpu.require_gpu()
    program = compile_program([ROOT / "tools" / "calibrate" / "main.cu"], "gpu")
    say("Measuring. Other work on this GPU would spoil it.")
    status, constants = capture([program])
    if status != 0:
        raise CourseError(f"the measurement failed:\n{tail(constants, 3)}")
    toolkit = gpu.find_toolkit()
    return (
        "# Written by ./course calibrate, with CUDA "
        f"{toolkit and dotted(toolkit.version)}.\n{constants}"
    )
