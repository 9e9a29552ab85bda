"""Breaks each lesson as a learner would, and sees the lesson's own tests fail with no GPU."""

import os
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from printed import check_run

from course.lessons import find_lesson
from course.paths import BUILD
from course.system import cores
from pages.mistakes import MISTAKES, compile_and_run, run_broken, write_broken

TEST_MAIN = BUILD / "tests" / "support" / "libemulator-test-main.a"


def run_broken_test(mistake):
    """The lesson's test.cu, with the broken copy ahead of the lesson on the include path."""
    with tempfile.TemporaryDirectory() as scratch:
        write_broken(mistake, Path(scratch))
        inputs = [str(find_lesson(mistake.lesson).tests / "test.cu"), str(TEST_MAIN)]
        inputs += filter(None, [os.environ.get("DOCTEST_FLAG")])
        return compile_and_run(inputs, Path(scratch), ["--abort-after=1"])


class Mistakes(unittest.TestCase):
    """Each failure must also show the mistake's own sign, so no other fault can stand in."""

    def runs(self, runner, by_doctest):
        chosen = {name: one for name, one in MISTAKES.items() if one.by_doctest == by_doctest}
        with ThreadPoolExecutor(cores()) as pool:
            return list(zip(chosen.items(), pool.map(runner, chosen.values()), strict=True))

    def test_the_doctest_tests_fail(self):
        for (name, mistake), done in self.runs(run_broken_test, True):
            with self.subTest(name):
                self.assertEqual(done.returncode, 1, done.stdout + done.stderr)
                self.assertIn(mistake.sign, done.stdout + done.stderr)

    def test_the_check_of_the_output_fails(self):
        for (name, mistake), done in self.runs(run_broken, False):
            with self.subTest(name):
                with self.assertRaises(AssertionError) as failure:
                    check_run(self, find_lesson(mistake.lesson), done, mistake.n, emulated=True)
                self.assertIn(mistake.sign, done.stdout + done.stderr + str(failure.exception))
