"""Most of these tests need large tools, so they are exhaustive ones. Then none may be missing."""

import shutil
import sys

from course.base import fetch


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"{names[0]} is not installed; .ci/run names its package"
    return found


def use(name):
    folder = fetch.package(name)
    sys.path.insert(0, str(folder))
    return folder
