"""No solution passes with a loop, a guard, a barrier or a rescaling dropped or bent.

Some such changes leave a right answer. Each lesson's harmless.txt lists those, under the reason.
"""

import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mutants import mutants
from samples import without_private_checks
from tiers import exhaustive

from course.base.system import cores
from course.catalog.lessons import all_lessons
from course.judge.attempt import RUN_LIMITS, compile_exercise, run_check
from course.judge.harness import prepare
from course.judge.sandbox import run_unconfined


def passes(harness, text):
    with tempfile.TemporaryDirectory() as folder:
        failure = compile_exercise(harness, text.encode(), Path(folder))
        assert failure is None, failure
        program = Path(folder, "program")
        results = (run_check(one, program, 1, RUN_LIMITS, run_unconfined) for one in harness.checks)
        return all(result.passed for result in results)


class Mutants(unittest.TestCase):
    maxDiff = None

    def judge(self, lesson):
        harness = without_private_checks(*prepare([lesson]))
        every = mutants((lesson.tests / "solution.cu").read_text(encoding="utf-8"))
        self.assertGreater(len(every), 1)
        with ThreadPoolExecutor(cores()) as pool:
            verdicts = pool.map(lambda text: passes(harness, text), every.values())
            survivors = [name for name, passed in zip(every, verdicts, strict=True) if passed]
        file = lesson.tests / "harmless.txt"
        lines = file.read_text(encoding="utf-8").splitlines() if file.exists() else []
        self.assertCountEqual(survivors, [line for line in lines if line[:1].isdigit()])


for each in all_lessons():
    setattr(Mutants, f"test {each.name}", exhaustive(lambda self, one=each: self.judge(one)))
