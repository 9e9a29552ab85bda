"""./course bench: builds and runs tools/bench."""

import argparse
import os
from pathlib import Path

from course import options
from course.base.console import CourseError, UsageError
from course.base.system import execute
from course.toolchain import build, gpu

TARGET = "tools/bench/bench"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--csv", type=Path, metavar="FILE", help="also save every figure there")
    parser.add_argument("--n", help="the largest size (default and most: 268435456, or what fits)")
    options.add_backend(parser)


def main(args: argparse.Namespace) -> int:
    arguments = []
    if args.csv is not None:
        if os.path.isdir(args.csv) or not os.path.isdir(args.csv.parent):
            raise UsageError(f"--csv takes a file in a folder that exists, not {args.csv}")
        arguments += ["--csv", str(args.csv)]
    if args.n is not None:
        options.check_size(args.n)
        arguments += ["--n", args.n]
    if args.backend == "emulator":
        raise CourseError("the benchmark needs a GPU: the emulator's times are only predictions")
    gpu.require_gpu()
    status = execute([build.build([TARGET], cuda=True) / TARGET, *arguments])
    return status if status in (0, 2) else 1
