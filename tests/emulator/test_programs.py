"""Each mistake in programs/ gets its diagnosis first, and each correct program gets none."""

import os
import re
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import HERE, PROGRAMS, build, run
from tiers import ALL

MARK = re.compile(r"// <- (error|warning) ([a-z-]+) ?(.*)")


def cases_of(source):
    """Yields (case or None, mark or None, its line). A case takes the mark in or before it."""
    lines = source.read_text().splitlines()
    name, mark, found = None, (None, None), False
    for number, line in enumerate(lines, 1):
        if case := re.match(r"CASE\((\w+)\)", line):
            name = found = case[1]
        if marked := MARK.search(line):
            mark = marked, number
        if name and line.endswith("}") and not line.startswith(" "):
            yield name, *mark
            name, mark = None, (None, None)
    if not found:
        yield None, *mark


def with_every_kind(sources):
    """The files of many cases, and one more for each kind of diagnosis that those lack."""
    chosen, seen = [], set()
    for source in sorted(sources, key=lambda source: source.parent != PROGRAMS):
        kinds = {kind for _, kind, _ in MARK.findall(source.read_text())}
        chosen += [source] if source.parent == PROGRAMS or kinds - seen else []
        seen |= kinds
    return chosen


class Programs(unittest.TestCase):
    def check(self, source, result, mark, line):
        if mark is None:
            self.assertEqual((result.stderr, result.returncode), ("", 0))
            self.assertEqual(result.stdout.splitlines()[-1], "ok")
            return
        self.assertTrue(result.diagnoses, result.stderr)
        first = result.diagnoses[0]
        self.assertEqual(
            (Path(first.place).resolve(), first.level, first.kind),
            (Path(f"{source}:{line}"), mark[1], mark[2]),
            result.stderr,
        )
        self.assertIn(first.text, result.stderr)
        self.assertRegex(first.text, rf"^.+:{line}: {mark[1]}: .* \[{mark[2]}\]\n")
        wanted, _, unwanted = mark[3].partition(" !")
        self.assertIn(wanted, result.stderr)
        if unwanted:
            self.assertNotIn(unwanted, result.stderr)
        if mark[1] == "error":
            self.assertEqual(result.returncode, 1)
        else:
            self.assertEqual(len(result.diagnoses), 1, result.stderr)
            self.assertEqual(result.returncode, 0 if result.stdout.endswith("ok\n") else 1)

    def test_programs(self):
        sources = sorted(
            set(PROGRAMS.rglob("*.cu")) - {PROGRAMS / "load.cu", PROGRAMS / "fuzzed.cu"}
        )
        self.assertGreater(len(sources), 45)
        if not ALL or os.environ.get("EXE_WRAPPER"):
            sources = with_every_kind(sources)
        with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
            builds = pool.map(lambda source: build(source, folder), sources)
            for source, (program, built) in zip(sources, builds, strict=True):
                for name, mark, line in cases_of(source):
                    with self.subTest(file=source.name, case=name):
                        self.assertEqual((built.stderr, built.returncode), ("", 0))
                        endless = mark is not None and mark[2] == "endless-kernel"
                        command = [program, name] if name else [program]
                        result = run(command, TIMEOUT="0.005" if endless else "")
                        self.check(source, result, mark, line)

    def test_the_manual_lists_the_kinds_that_are_tested(self):
        marks = [mark for path in PROGRAMS.rglob("*.cu") for mark in MARK.findall(path.read_text())]
        manual = (HERE.parents[1] / "docs" / "emulator.md").read_text()
        listed = re.findall(r"^\| `([a-z-]+)` \| (?:error|warning)", manual, re.MULTILINE)
        self.assertEqual(set(listed), {kind for _, kind, _ in marks})


def run_on_gpu(source, program):
    """The correct cases must be correct on a GPU too. Exits 77, a skip, where there is none."""
    if run([program, "has_gpu"]).returncode != 0:
        print("skipped: no usable GPU")
        return 77
    names = [name for name, _, _ in cases_of(PROGRAMS / source)]
    failed = [name for name in names if run([program, name]).stdout != "ok\n"]
    print(f"{len(names) - len(failed)} of {len(names)} cases are right", *failed)
    return len(failed) > 0


if __name__ == "__main__":
    sys.exit(run_on_gpu(*sys.argv[1:]))
