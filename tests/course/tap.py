"""Runs one file of unittest tests and reports each in TAP, so that Meson sees every skip.

Usage: python3 tests/course/tap.py tests/course/test_cli.py [PART_OF_A_TEST_NAME]
"""

import os
import sys
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent


class TapResult(unittest.TestResult):
    def __init__(self):
        super().__init__()
        self.reported = 0

    def report(self, verdict, test, remark=""):
        self.reported += 1
        print(f"{verdict} {self.reported} {test.id().replace('#', '')}{remark}", flush=True)

    def addSuccess(self, test):
        self.report("ok", test)

    def addSkip(self, test, reason):
        self.report("ok", test, f" # SKIP {reason}")

    def addError(self, test, err):
        super().addError(test, err)
        self.report("not ok", test)
        print(self.errors[-1][1], file=sys.stderr, flush=True)

    def addFailure(self, test, err):
        self.addError(test, err)

    def addSubTest(self, test, subtest, err):
        if err is not None:
            self.addError(subtest, err)


def main():
    os.environ.pop("MALLOC_PERTURB_", None)  # Meson sets it, which slows each compiler down.
    file = Path(sys.argv[1]).resolve()
    sys.path[:0] = map(str, (file.parent, HERE, HERE.parents[1] / "tools"))
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{part}*" for part in sys.argv[2:]] or None
    result = TapResult()
    loader.loadTestsFromName(file.stem).run(result)
    print(f"1..{result.reported}")
    return int(not result.wasSuccessful() or result.reported == 0)


if __name__ == "__main__":
    sys.exit(main())
