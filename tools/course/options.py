"""The options that several commands share."""

import argparse
import re
from decimal import Decimal
from pathlib import Path

from course.base.console import UsageError


def add_backend(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--backend", choices=("gpu", "emulator"), help="default: the GPU where one works"
    )


def add_exercise(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lesson", nargs="?", metavar="LESSON", help="default: the first unsolved")


def add_lessons(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--lessons", help="such as 1-6 or 1,3,5-7 (default: all)")


def named_file(text: str | None) -> Path | None:
    """The file that a LESSON|FILE.cu argument names, if it is not a lesson."""
    if text and Path(text).is_file():
        return Path(text)
    if text and text.lower().endswith(".cu"):
        raise UsageError(f"there is no file {text}")
    return None


def check_size(text: str) -> int:
    """Refuses a plainly wrong size before a build is spent on it. The program has the last word."""
    digits = re.sub("[,_]", "", text.strip())
    if re.fullmatch(r"\+?\d+\.?\d*([eE][+-]?\d{1,4})?", digits):
        size = Decimal(digits)
        if size >= 2**64:
            raise UsageError(f"--n {text} is too large: it does not fit in 64 bits")
        if size >= 1 and size == int(size):
            return int(size)
    raise UsageError(f"--n takes a positive whole number such as 1000000 or 1e6, not {text!r}")
