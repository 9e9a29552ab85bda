"""./course profile: counts each kernel's requests on the emulator, and predicts its time."""

import argparse
import shlex
import shutil
import tempfile
from pathlib import Path

from course import options, subject
from course.base.console import say
from course.drawing.svg import as_svg
from course.drawing.text import as_text
from course.profiling.pictures import panels
from course.profiling.records import NCU_METRICS, take_profile, write_csv
from course.profiling.report import summary
from course.toolchain import gpu


def add_arguments(parser: argparse.ArgumentParser) -> None:
    subject.add_arguments(parser)
    parser.add_argument(
        "--csv", type=Path, metavar="FILE", help="write every launch's counts there"
    )
    parser.add_argument("--ptx", action="store_true", help="also list each line's instructions")
    options.add_card(parser)


def main(args: argparse.Namespace) -> int:
    options.use_card(args.card)
    options.refuse_to_overwrite("--svg", args.svg, b"<svg", "a picture")
    options.refuse_to_overwrite("--csv", args.csv, b"launch,kernel,", "a profile")
    with tempfile.TemporaryDirectory() as scratch:
        profile = take_profile(subject.command_for(args, Path(scratch), "profile"))
        columns = min(shutil.get_terminal_size((100, 24)).columns, 120)
        text = summary(profile, columns, ptx=args.ptx)
        print(f"{text}\n\n{as_text(panels(profile), columns)}".rstrip())
        if args.csv:
            write_csv(profile, args.csv)
            say(f"Wrote {args.csv}")
        if args.svg:
            args.svg.write_text(as_svg(panels(profile)), encoding="utf-8")
            say(f"Wrote {args.svg}")
        if not gpu.obstacle() and (
            real := subject.command_for(args, Path(scratch), "profile", "gpu")
        ):
            line = shlex.join(["ncu", "--metrics", ",".join(NCU_METRICS), *map(str, real)])
            print(f"\nNsight Compute takes the same counts on your GPU:\n{line}")
    if profile.failed:
        say("course: the program failed, so mend that first. This is what ran until then.")
    return int(profile.failed)
