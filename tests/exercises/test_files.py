"""Each exercise has all its files, and its starter and solution agree."""

import os
import re
import unittest

from course.catalog.exercises import task_and_hints
from course.catalog.lessons import all_lessons

BLANK = re.compile(r"(// YOUR CODE: [^\n]*\n)(.*?)( *// END OF YOUR CODE)", re.DOTALL)


def text(path):
    return path.read_text(encoding="utf-8")


class Files(unittest.TestCase):
    def with_solutions(self):
        if not any((lesson.tests / "solution.cu").exists() for lesson in all_lessons()):
            self.skipTest("a student's copy has no solutions")
        return all_lessons()

    def test_every_lesson_has_a_task_and_two_or_three_hints(self):
        for lesson in all_lessons():
            with self.subTest(lesson.name):
                task, hints = task_and_hints(lesson)
                self.assertGreater(len(task.split()), 20)
                self.assertNotRegex(task, "//|#include")
                self.assertIn(len(hints), (2, 3))

    def test_the_starter_is_the_solution_with_its_blanks_emptied(self):
        for lesson in self.with_solutions():
            with self.subTest(lesson.name):
                solution = text(lesson.tests / "solution.cu")
                if not BLANK.search(solution):  # The task is to mend what is there.
                    self.assertNotEqual(text(lesson.starter), solution)
                    continue
                self.assertEqual(text(lesson.starter), BLANK.sub(r"\1\n\3", solution))
                answer = "".join(blank[2] for blank in BLANK.finditer(solution))
                self.assertIn(len(list(filter(None, answer.splitlines()))), range(3, 21))

    def test_there_is_a_second_solution_and_three_wrong_ones(self):
        for lesson in self.with_solutions():
            with self.subTest(lesson.name):
                solutions = {text(file) for file in lesson.tests.glob("solution*.cu")}
                self.assertGreaterEqual(len(solutions), 2)
                self.assertGreaterEqual(len(list(lesson.tests.glob("wrong/*.edit"))), 3)

    @unittest.skipUnless(os.environ.get("COURSE_PRISTINE"), "a learner may have edited them")
    def test_the_exercises_are_the_starters(self):
        for lesson in all_lessons():
            with self.subTest(lesson.name):
                self.assertEqual(text(lesson.exercise), text(lesson.starter))
