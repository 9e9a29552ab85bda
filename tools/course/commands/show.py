"""./course show: runs code on the emulator and draws what it did."""

import argparse
import shutil
import tempfile
from pathlib import Path

from course import options, subject
from course.base.console import say
from course.drawing.picture import picture
from course.drawing.svg import as_svg
from course.drawing.text import as_text

add_arguments = subject.add_arguments


def main(args: argparse.Namespace) -> int:
    options.refuse_to_overwrite("--svg", args.svg, b"<svg", "a picture")
    with tempfile.TemporaryDirectory() as scratch:
        panels = picture(subject.command_for(args, Path(scratch), "show"))
    print(as_text(panels, min(shutil.get_terminal_size().columns, 120)))
    if args.svg:
        args.svg.write_text(as_svg(panels), encoding="utf-8")
        say(f"Wrote {args.svg}")
    return 0
