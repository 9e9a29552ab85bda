"""These tests need large tools, so they run only when asked for. Then no tool may be missing."""

import os
import shutil
import sys
import unittest
from pathlib import Path

from course.toolchain import provision

sys.path.append(str(Path(__file__).parents[1] / "course"))
from support import Case, copy_checkout, course, zipped

__all__ = ["Case", "copy_checkout", "course", "zipped"]

on_request = unittest.skipUnless(os.environ.get("COURSE_ALL_TESTS"), "COURSE_ALL_TESTS is not set")


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"{names[0]} is not installed; .ci/run names its package"
    return found


def use(module, *requirements):
    folder = provision.packages(module, *requirements)
    sys.path.insert(0, str(folder))
    return folder
