"""./course test: builds everything and runs Meson's tests."""

import argparse
import os

from course import options
from course.base.console import CourseError, say
from course.base.paths import ROOT
from course.toolchain import build, gpu, provision
from course.toolchain.testing import run_tests


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_backend(parser)
    parser.epilog = "Anything after -- goes to `meson test`, such as --suite course. "
    parser.epilog += "COURSE_ALL_TESTS=1 adds the exhaustive tests, which take much longer."
    parser.set_defaults(passed_on=[])


def main(args: argparse.Namespace) -> int:
    if args.backend == "gpu":
        gpu.require_gpu()
    if args.backend is None and (reason := gpu.obstacle()):
        say(f"No usable GPU ({reason}): tests run on the emulator, and GPU tests are skipped.")
    cuda = args.backend != "emulator" and not gpu.obstacle()
    is_exhaustive = os.environ.get("COURSE_ALL_TESTS") and (ROOT / "tests/course").exists()
    targets = ["all", "meson-test-prereq", *(["exhaustive"] if is_exhaustive else [])]
    selection = ["--no-rebuild"]
    try:
        provision.clang()
    except CourseError as error:
        if not cuda:
            raise
        say(f"{error}\nThe emulator needs that, so only the tests on the GPU run.")
        targets, selection = ["build.ninja"], ["--suite=gpu"]
    build.build(targets, cuda=cuda, tests=True)
    if cuda and not build.has_cuda():
        raise CourseError("Meson cannot use nvcc. `./course doctor` gives the remedy.")
    if args.backend == "emulator":
        os.environ["COURSE_TEST_BACKEND"] = "emulator"
    return run_tests([*selection, *args.passed_on])
