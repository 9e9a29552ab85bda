"""A lesson that needs more than the card has goes to the emulator, and says so."""

import contextlib
import io
import os
import unittest
from unittest import mock

from course.base.console import CourseError
from course.catalog.lessons import all_steps, find_steps
from course.chat.engine import best_step
from course.toolchain import gpu


@contextlib.contextmanager
def card(capability):
    driver = gpu.Driver((13, 0), 0, "A card", capability)
    toolkit = gpu.Toolkit("nvcc", (13, 0), (75, 80, 86, 90, 120))
    with (
        mock.patch.dict(os.environ, COURSE_CUDA_ARCH=""),
        mock.patch.multiple(
            gpu, find_driver=lambda: driver, find_toolkit=lambda: toolkit, obstacle=lambda: None
        ),
        contextlib.redirect_stderr(io.StringIO()) as said,
    ):
        yield said


class Cards(unittest.TestCase):
    def test_which_lessons_each_card_lacks(self):
        for capability, lacked, chat in (
            (75, ["26", "27", "28", "29", "31"], "31.7"),
            (86, ["28", "29", "31"], "31.7"),
            (90, [], "31"),
            (120, ["28", "29"], "31"),
        ):
            with self.subTest(capability), card(capability):
                found = [
                    one.label for one in all_steps() if not one.name and gpu.lacking(one.needs)
                ]
                self.assertEqual((found, best_step("gpu").label), (lacked, chat))

    def test_a_need_holds_from_its_step_on(self):
        self.assertEqual([step.needs for step in find_steps("29")], ["80"] * 8 + ["90a"] * 6)

    def test_the_emulator_takes_over_unless_the_gpu_was_asked_for(self):
        with card(75) as said:
            self.assertEqual(gpu.choose_backend(None, "Lesson 24", ""), "gpu")
            self.assertEqual(gpu.choose_backend(None, "Lesson 26", "80"), "emulator")
            self.assertRegex(
                said.getvalue(), r"^Lesson 26 needs compute capability 8.0 .*sm_75.*emulator"
            )
            with self.assertRaisesRegex(CourseError, "Lesson 28 needs an H100 or H200"):
                gpu.choose_backend("gpu", "Lesson 28", "90a")
