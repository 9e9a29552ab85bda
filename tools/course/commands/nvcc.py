"""./course nvcc: takes nvcc's arguments, and builds for the emulator."""

import argparse

from course.toolchain.nvcc import build_like_nvcc
from course.toolchain.nvcc_flags import read_request


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "./course nvcc ARGS"
    parser.epilog = 'In another project\'s folder: make NVCC="/path/to/course nvcc"'
    parser.set_defaults(passed_on=[], takes_all=True)


def main(args: argparse.Namespace) -> int:
    return build_like_nvcc(read_request(args.passed_on))
