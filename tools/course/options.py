"""The options that several commands share."""

import argparse
import os
import re
from decimal import Decimal
from pathlib import Path

from course.base.console import UsageError
from course.base.paths import EMULATOR


def add_backend(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--backend", choices=("gpu", "emulator"), help="default: the GPU where one works"
    )


def add_card(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--card", metavar="NAME|FILE|none", help="whose times the emulator predicts (default: h100)"
    )


def use_card(card: str | None) -> None:
    """Every program that this command starts gets it from the environment."""
    if card is None:
        return
    names = [*sorted(file.stem for file in (EMULATOR / "cards").glob("*.card")), "none"]
    if card.lower() not in names and not Path(card).is_file():
        raise UsageError(
            f"--card takes {', '.join(names)} or a file from `./course calibrate`, not {card!r}"
        )
    os.environ["CUDA_EMULATOR_CARD"] = (
        card.lower() if card.lower() in names else str(Path(card).absolute())
    )


def refuse_to_overwrite(option: str, path: Path | None, sign: bytes, kind: str) -> None:
    """An earlier output of the same kind may go."""
    start = path.read_bytes()[:1024] if path and path.is_file() else b""
    if start and sign not in start:
        raise UsageError(f"{option} would overwrite {path}, which is not {kind}")
    if path and (path.is_dir() or not path.absolute().parent.is_dir()):
        raise UsageError(f"{option} takes a file in a folder that exists, not {path}")


def add_exercise(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lesson", nargs="?", metavar="LESSON", help="default: the first unsolved")


def add_lessons(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--lessons", help="such as 1-6 or 1,3,5-7 (default: all)")


def add_rules(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rules",
        type=Path,
        metavar="FILE",
        help="points, due date and penalties: docs/teaching.md",
    )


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
