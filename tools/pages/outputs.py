"""The lessons' output on a real GPU, kept in outputs.json so that pages build without one."""

import json
import sys
from pathlib import Path

from course import build, gpu
from course.console import CourseError, say
from course.lessons import all_lessons
from course.paths import ROOT
from course.system import capture, dotted

STORE = Path(__file__).with_name("outputs.json")


def recorded() -> dict[str, dict[str, str]]:
    """For the words after `./course run`: the "hardware", and the "text" that was printed."""
    runs: dict[str, dict[str, str]] = json.loads(STORE.read_bytes())["runs"]
    return runs


def record(commands: list[str]) -> None:
    """Runs each command on this machine's GPU, and replaces the store."""
    gpu.require_gpu()
    driver, toolkit = gpu.find_driver(), gpu.find_toolkit()
    if driver is None or toolkit is None:
        raise CourseError("recording needs a GPU and nvcc")
    hardware = f"{driver.gpu_name}, CUDA {dotted(toolkit.version)}"
    build.build([f"lessons/{lesson.name}.gpu" for lesson in all_lessons()], cuda=True)
    runs = {}
    for command in commands:
        say(f"./course run {command}")
        _, text = capture([sys.executable, ROOT / "course", "run", *command.split()])
        runs[command] = {"hardware": hardware, "text": text}
    STORE.write_text(json.dumps({"format": 1, "runs": runs}, indent=1) + "\n", encoding="utf-8")
