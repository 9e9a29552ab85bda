"""./course doctor: what this machine has, what is wrong, and the remedy."""

import argparse
import textwrap

from course.base.console import paint
from course.toolchain import gpu
from course.toolchain.health import examine


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The exit status is 0 if the course can run, on a GPU or on the emulator."


def main(_args: argparse.Namespace) -> int:
    colours = {"ok": "green", "note": "yellow", "problem": "red"}
    troubled = set()
    for finding in examine():
        level = paint(finding.level.ljust(8), colours[finding.level])
        print(f"{level}{finding.subject:<10}{finding.fact}")
        for line in textwrap.wrap(finding.remedy, 78, break_on_hyphens=False):
            print(" " * 18 + line)
        if finding.level == "problem":
            troubled.add(finding.subject)
    if "Compiler" in troubled:
        print("\nNothing can be built until there is a compiler.")
        return 1
    if gpu.obstacle():
        print("\nThe course runs on the CPU emulator here.")
    elif "Trial" in troubled:
        print("\nGPU programs fail here. Until that is mended, use --backend emulator.")
    else:
        print("\nThe course runs on the GPU here.")
    return 0
