"""Runs a program on the emulator, and turns what it did into panels."""

import os
import subprocess
import tempfile
from pathlib import Path

from course.base.console import CourseError
from course.base.system import Command, execute
from course.drawing.kernels import kernel_panels
from course.drawing.panel import Panel
from course.drawing.timeline import timeline_panel
from course.drawing.trace import read_trace


def picture(command: Command, errors: int | None = None) -> list[Panel]:
    """Diagnoses go to `errors`, or else to standard error. What else it prints is dropped."""
    with tempfile.TemporaryDirectory() as scratch:
        trace = Path(scratch) / "trace.json"
        variables = os.environ | {"CUDA_EMULATOR_TRACE": str(trace), "OMP_NUM_THREADS": "16"}
        variables["CUDA_EMULATOR_CARD"] = "none"  # Its few multiprocessors make a small picture.
        execute(command, env=variables, stdout=subprocess.DEVNULL, stderr=errors)
        steps, unseen = read_trace(trace.read_text("utf-8")) if trace.exists() else ([], 0)
    if not any(step.stream >= 0 for step in steps):
        raise CourseError("there is nothing to draw: the code made no launch, copy or event")
    return [*kernel_panels(steps), timeline_panel(steps, unseen)]
