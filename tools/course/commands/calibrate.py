"""./course calibrate: measures this machine's GPU, and writes a card file."""

import argparse
from pathlib import Path

from course import options
from course.base.console import say
from course.base.system import write_atomically
from course.toolchain.calibration import measure_card


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="default: print it")


def main(args: argparse.Namespace) -> int:
    options.refuse_to_overwrite("this", args.file, b"./course calibrate", "a card")
    card = measure_card()
    if args.file is None:
        print(card, end="")
    else:
        write_atomically(args.file, card.encode())
        say(f"Wrote {args.file}. To use it: ./course run 08 --card {args.file}")
    return 0
