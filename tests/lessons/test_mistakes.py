"""Breaks each lesson as a learner would, and sees the lesson's own tests fail with no GPU."""

import os
import subprocess
import unittest

from printed import check_run
from tiers import ALL

from course.base.paths import BUILD
from course.catalog.lessons import Step, all_lessons
from pages.mistakes import build_broken, mistakes_in, run_broken

TEST_MAIN = BUILD / "tests" / "support" / "libemulator-test-main.a"


class Mistakes(unittest.TestCase):
    """Each failure must also show the mistake's own sign, so no other fault can stand in."""

    def caught_by(self, catcher):
        every = [one for lesson in all_lessons() for one in mistakes_in(lesson).values()]
        return [mistake for mistake in every if mistake.caught_by == catcher]

    def test_every_lesson_has_a_mistake_that_something_catches(self):
        caught = self.caught_by("test") + self.caught_by("program")
        self.assertEqual({mistake.lesson for mistake in caught}, set(all_lessons()))
        self.assertEqual(len(caught), sum(len(mistakes_in(one)) for one in all_lessons()))

    def test_the_doctest_tests_fail(self):
        flags = [str(TEST_MAIN), *filter(None, [os.environ.get("DOCTEST_FLAG")])]
        for mistake in self.caught_by("test")[: None if ALL else 1]:
            with self.subTest(mistake.name):
                program = build_broken(mistake, mistake.lesson.tests / "test.cu", *flags)
                command = [program, "--abort-after=1"]
                done = subprocess.run(command, capture_output=True, text=True, check=False)
                self.assertEqual(done.returncode, 1, done.stdout + done.stderr)
                self.assertIn(mistake.sign, done.stdout + done.stderr)

    def test_the_check_of_the_output_fails(self):
        for mistake in self.caught_by("program")[: None if ALL else 1]:
            with self.subTest(mistake.name):
                done, _ = run_broken(mistake)
                with self.assertRaises(AssertionError) as failure:
                    check_run(self, Step(mistake.lesson), done, mistake.options[1], emulated=True)
                self.assertIn(mistake.sign, done.stdout + done.stderr + str(failure.exception))
