"""What the tests of the ./course command share."""

import contextlib
import io
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

from course.base import fetch
from course.base.paths import BUILD, ROOT
from course.base.system import locked
from course.catalog.lessons import Lesson
from course.judge.harness import OBJECTS, prepare
from course.toolchain import build


def environment(**variables):
    """This process's environment with changes. None removes a variable."""
    merged = os.environ | variables
    return {name: str(value) for name, value in merged.items() if value is not None}


def course(*words, root=ROOT, cwd=None, given="", through=(), **variables):
    """Runs the command as a user would. A copy of the checkout uses its own build folder.

    nvcc is slow to start, so only a test that passes CUDACXX=None has it.
    """
    variables.setdefault("CUDACXX", "no-nvcc")
    if (
        words[:1] == ("grade",) and "PATH" not in variables
    ):  # The code is ours, and may run anywhere.
        words += ("--no-sandbox",)
    if root != ROOT:
        variables.setdefault("COURSE_BUILD_DIR", None)
    done = subprocess.run(
        [*through, sys.executable, root / "course", *map(str, words)],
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
    for tool in filter(None, map(fetch.fetched, (*fetch.PYPI, *fetch.APT))):
        (root / ".course" / "tools").mkdir(parents=True, exist_ok=True)
        (root / ".course" / "tools" / tool.name).symlink_to(tool)


def lend_file(source, target):
    """Precompiled headers are large. The compiler removes one before it writes another."""
    if source.endswith(".pch"):
        with contextlib.suppress(OSError):
            return os.link(source, target)
    return shutil.copy2(source, target)


def lend_build(root):
    """Also gives it this checkout's emulator and checker. Whatever differs is rebuilt."""
    lend_tools(root)
    for file in (*ROOT.glob("tools/emulator/**/*.*"), *ROOT.glob("tests/support/*")):
        twin = root / file.relative_to(ROOT)
        if twin.is_file() and twin.read_bytes() == file.read_bytes():
            shutil.copystat(file, twin)
    target = root / ".course" / "build"
    with locked(build.LOCK):
        for name in ("tools/emulator", "tests/support"):
            shutil.copytree(BUILD / name, target / name, copy_function=lend_file)
        for name in (".ninja_log", ".ninja_deps"):
            shutil.copy2(BUILD / name, target / name)
    prepare([Lesson("02-many-blocks")])
    with locked(OBJECTS / "emulator" / "lock"):
        shutil.copytree(OBJECTS / "emulator", target / OBJECTS.relative_to(BUILD) / "emulator")


def copy_checkout(target, lend=lend_build):
    for name in ("common", "docs", "lessons", "tests", "tools"):
        shutil.copytree(ROOT / name, target / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("course", "meson.build", "meson.options", "README.md", "CHANGELOG.md", "LICENSE"):
        if (ROOT / name).exists():
            shutil.copy(ROOT / name, target / name)
    lend(target)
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
