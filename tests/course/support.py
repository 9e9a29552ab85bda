"""What the tests of the ./course command share."""

import io
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

from course.paths import ROOT, TOOLS


def environment(**variables):
    """This process's environment with changes. None removes a variable."""
    merged = os.environ | variables
    return {name: str(value) for name, value in merged.items() if value is not None}


def course(*words, root=ROOT, cwd=None, given="", **variables):
    """Runs the command as a user would. A copy of the checkout uses its own build folder."""
    if root != ROOT:
        variables.setdefault("COURSE_BUILD_DIR", None)
    done = subprocess.run(
        [sys.executable, root / "course", *map(str, words)],
        cwd=cwd or root,
        env=environment(**variables),
        input=given,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    done.output = done.stdout + done.stderr
    assert "Traceback" not in done.output and "course: unexpected" not in done.output, done.output
    return done


def lend_tools(root):
    """Gives a copy of the checkout the tools that were fetched for this one."""
    for tool in [*TOOLS.glob("meson-*"), *TOOLS.glob("ninja-*"), *TOOLS.glob("doctest")]:
        (root / ".course" / "tools").mkdir(parents=True, exist_ok=True)
        (root / ".course" / "tools" / tool.name).symlink_to(tool)


def copy_checkout(target):
    for name in ("common", "docs", "lessons", "tests", "tools"):
        shutil.copytree(ROOT / name, target / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("course", "meson.build", "meson.options", "README.md", "LICENSE"):
        if (ROOT / name).exists():
            shutil.copy(ROOT / name, target / name)
    lend_tools(target)
    return target


class Case(unittest.TestCase):
    """A test with a scratch folder."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name).resolve()

    def write(self, name, content):
        path = self.scratch / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def script(self, name, body):
        path = self.write(name, f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def expect(self, done, status, *parts):
        self.assertEqual(done.returncode, status, done.output)
        for part in parts:
            self.assertIn(part, done.output)


def zipped(files, encoding=None):
    """A zip's bytes. With `encoding`, names are stored as Windows does, with no UTF-8 flag."""

    class LocalName(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode(encoding), self.flag_bits

    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(LocalName(name) if encoding else name, content, zipfile.ZIP_DEFLATED)
    return data.getvalue()
