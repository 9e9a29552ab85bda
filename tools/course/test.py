"""./course test: builds everything and runs Meson's tests."""

import argparse
import json
import os
import re
import subprocess
from collections import Counter

from course import build, gpu, provision
from course.console import CourseError, say
from course.paths import BUILD
from course.system import cores, locked

LOG = BUILD / "meson-logs" / "course-test.json"
OUTCOMES = {"OK": "passed", "EXPECTEDFAIL": "passed", "SKIP": "skipped"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    gpu.add_backend_option(parser)
    parser.epilog = "Anything after -- goes to `meson test`, such as --suite course."
    parser.set_defaults(passed_on=[])


def count(log: str) -> Counter[str]:
    """Tallies Meson's log. A test that speaks TAP counts by its cases, so no skip is hidden."""
    outcomes: Counter[str] = Counter()
    for record in map(json.loads, log.splitlines()):
        outcome = OUTCOMES.get(record["result"], "failed")
        cases = Counter(
            "failed" if negation else "skipped" if "# SKIP" in rest else "passed"
            for negation, rest in re.findall(r"(?m)^(not )?ok \d+ (.*)", record.get("stdout", ""))
        )
        if not cases or (outcome == "failed" and not cases["failed"]):
            cases[outcome] += 1
        outcomes += cases
    return outcomes


def main(args: argparse.Namespace) -> int:
    if args.backend == "gpu":
        gpu.require_gpu()
    toolkit = None if args.backend == "emulator" else gpu.find_toolkit()
    cuda = (
        toolkit is not None
        and toolkit.version >= gpu.OLDEST_TOOLKIT
        and not gpu.rejects_host_compiler(toolkit.nvcc)
    )
    if args.backend is None and (reason := gpu.obstacle()):
        compiled = "compiled, but skipped" if cuda else "skipped"
        say(f"No usable GPU ({reason}): tests run on the emulator, and GPU tests are {compiled}.")
    build.build(["all", "meson-test-prereq"], cuda=cuda, tests=True)
    if args.backend == "gpu" and not build.has_cuda():
        raise CourseError("Meson cannot use nvcc. `./course doctor` gives the remedy.")

    # Tests that run ./course in a copy of the checkout find the same tools on PATH.
    variables = build.environment()
    path = variables.get("PATH", os.defpath).split(os.pathsep)
    folders = [os.path.dirname(tool) for tool in (provision.meson(), provision.ninja())]
    variables["PATH"] = os.pathsep.join([*(one for one in folders if one not in path), *path])
    command = [provision.meson(), "test", "-C", str(BUILD), "--no-rebuild", "--print-errorlogs"]
    command += [f"--logbase={LOG.stem}", f"--num-processes={cores()}", *args.passed_on]
    with locked(LOG.with_suffix(".lock")):
        LOG.unlink(missing_ok=True)
        status = subprocess.run(command, env=variables, check=False).returncode
        if not LOG.exists():
            return int(status != 0)
        outcomes = count(LOG.read_text(encoding="utf-8", errors="replace"))
    print(", ".join(f"{outcomes[name]} {name}" for name in ("passed", "failed", "skipped")))
    return int(status != 0 or outcomes["failed"] > 0)
