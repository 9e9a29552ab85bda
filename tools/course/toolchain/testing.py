"""Runs Meson's tests, and counts them."""

import json
import re
import signal
from collections import Counter

from course.base.paths import BUILD
from course.base.system import cores, execute, locked
from course.toolchain import build, provision

LOG = BUILD / "meson-logs" / "course-test.json"
OUTCOMES = {"OK": "passed", "EXPECTEDFAIL": "passed", "SKIP": "skipped"}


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


def run_tests(arguments: list[str]) -> int:
    variables, meson = build.environment_with_tools(), provision.program("meson")
    command = [meson, "test", "-C", str(BUILD), "--print-errorlogs"]
    command += [f"--logbase={LOG.stem}", f"--num-processes={cores()}", *arguments]
    with locked(LOG.with_suffix(".lock")):
        LOG.unlink(missing_ok=True)
        status = execute(command, signal.SIGTERM, env=variables)
        if not LOG.exists():
            return int(status != 0)
        outcomes = count(LOG.read_text(encoding="utf-8", errors="replace"))
    print(", ".join(f"{outcomes[name]} {name}" for name in ("passed", "failed", "skipped")))
    return int(status != 0 or outcomes["failed"] > 0)
