"""./course bench: builds and runs tools/bench."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from course import options
from course.base.console import CourseError, UsageError, say
from course.base.paths import BUILD, ROOT
from course.base.system import Command, execute
from course.catalog.lessons import Step, all_lessons
from course.toolchain import build, gpu

# Each target, and its scopes. The second runs inside Python, beside PyTorch.
TARGETS = {
    "tools/bench/bench": ("kernel", "round-trip", "sum", "transpose", "product"),
    "tools/bench/libml.so": ("softmax", "gemm-bf16", "attention", "decode"),
}
SCOPES = [scope for scopes in TARGETS.values() for scope in scopes]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--csv", type=Path, metavar="FILE", help="also save every figure there")
    parser.add_argument("--n", help="the largest size (default and most: 268435456, or what fits)")
    parser.add_argument(
        "--scope", action="append", choices=SCOPES, help="measure only this; it may be repeated"
    )
    options.add_backend(parser)


def command_for(target: str) -> Command:
    host = [sys.executable, "-m", "course.bench.peers"] * target.endswith(".so")
    return [*host, BUILD / target]


def main(args: argparse.Namespace) -> int:
    if args.csv is not None and (os.path.isdir(args.csv) or not os.path.isdir(args.csv.parent)):
        raise UsageError(f"--csv takes a file in a folder that exists, not {args.csv}")
    if args.n is not None:
        options.check_size(args.n)
    if args.backend == "emulator":
        raise CourseError("the benchmark needs a GPU: the emulator's times are only predictions")
    gpu.require_gpu()
    if args.csv is not None:
        args.csv.open("a").close()  # If it cannot be written, say so before the work.
    for lesson in all_lessons():
        if lesson.setting("bench") and (lack := gpu.lacking(Step(lesson).needs)):
            say(f"{lesson.name} is left out: it needs {lack}.")
    scopes = args.scope or SCOPES
    targets = [target for target, own in TARGETS.items() if set(own) & set(scopes)]
    build.build(targets, cuda=True)
    words = ["--scopes", ",".join(scopes), *([] if args.n is None else ["--n", args.n])]
    paths = filter(None, [str(ROOT / "tools"), os.environ.get("PYTHONPATH")])
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
    lines: list[bytes] = []
    for target in targets:
        with tempfile.NamedTemporaryFile() as part:
            if status := execute([*command_for(target), "--csv", part.name, *words], env=variables):
                return 2 if status == 2 else 1
            lines += part.read().splitlines(keepends=True)[bool(lines) :]  # One header will do.
        if args.csv is not None:
            args.csv.write_bytes(b"".join(lines))
    return 0
