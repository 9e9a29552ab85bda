"""Every starter fails every check, every solution passes, and every wrong one is told why.

Without COURSE_ALL_TESTS, that is one solution of each exercise, and one wrong one.
They hold whatever a learner has done to an exercise.cu.
"""

import unittest
from concurrent.futures import ThreadPoolExecutor

from samples import read_wrong, without_private_checks
from tiers import ALL

from course.base.system import cores
from course.catalog.lessons import all_exercises
from course.judge.attempt import check_file
from course.judge.harness import prepare

LESSONS = all_exercises()


def files_of(lesson):
    if not ALL:
        return [*lesson.tests.glob("solution.cu"), *lesson.tests.glob("wrong/no-guard.edit")]
    return [
        lesson.starter,
        *sorted(lesson.tests.glob("solution*.cu")),
        *sorted(lesson.tests.glob("*/*.edit")),
    ]


class Exercises(unittest.TestCase):
    """Has one test for each file."""

    @classmethod
    def setUpClass(cls):
        cls.harnesses = dict(zip(LESSONS, prepare(LESSONS), strict=True))
        cls.pool = ThreadPoolExecutor(cores())
        cls.addClassCleanup(cls.pool.shutdown, cancel_futures=True)
        cls.jobs = {}

    def verdict(self, lesson, file):
        """The first call for a lesson starts all of its files, to use every core."""
        for other in [] if file in self.jobs else files_of(lesson):
            harness, source, seed = self.harnesses[lesson], other.read_bytes(), None
            if other.suffix == ".edit":  # Its explanation is exact, so its inputs are fixed.
                harness, source, seed = without_private_checks(harness), read_wrong(other).source, 1
            self.jobs[other] = self.pool.submit(check_file, harness, source, seed=seed)
        return self.jobs[file].result()

    def judge(self, lesson, file):
        verdict = self.verdict(lesson, file)
        passes = sum(result.passed for result in verdict.results)
        if file == lesson.starter:
            self.assertEqual(passes, 0, verdict)
            self.assertGreater(verdict.failures[0].size, 0, "it must compile and run")
        elif file.suffix == ".cu":
            self.assertEqual((verdict.failures, verdict.tips), ([], []))
        elif file.parent.name == "right":
            self.assertEqual(verdict.failures, [])
            for part, tip in zip(read_wrong(file).says, verdict.tips, strict=True):
                self.assertIn(part, tip)
        else:
            wrong = read_wrong(file)
            self.assertFalse(verdict.passed)
            first = verdict.failures[0]
            self.assertEqual(first.mistake, wrong.mistake, first.explanation)
            for part in wrong.says:
                self.assertIn(part, first.explanation)
            self.assertIn(wrong.passes, (None, passes), verdict)


def add_test(lesson, file):
    name = f"test {lesson.name} {file.stem}"
    setattr(Exercises, name, lambda self: self.judge(lesson, file))


for each in LESSONS:
    for path in files_of(each):
        add_test(each, path)
