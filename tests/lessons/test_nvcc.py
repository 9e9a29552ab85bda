"""nvcc accepts the lessons and their tests, also where no GPU programs are built.

Nearly all of nvcc's time goes into the standard headers, so the files are first tried as one unit,
each in a namespace. Only if that fails are they compiled one by one, and that has the last word.
"""

import os
import re
import unittest
import unittest.mock
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from tiers import exhaustive

from course.base.encoding import read_text
from course.base.paths import CACHE, ROOT
from course.base.system import cores, write_if_changed
from course.catalog.lessons import all_steps, find_steps
from course.toolchain import gpu
from course.toolchain.compiler import compile_cached

FOLDER = CACHE / "nvcc-test"
INCLUDE = re.compile(r'(?m)^#include ["<](.*)[">].*$')
FLAGS = list(filter(None, [os.environ.get("DOCTEST_FLAG")]))


def inlined(file, folder, shared, seen):
    """A file's text with the lesson's own files in it. Its other includes go into `shared`."""

    def expand(include):
        if (folder / include[1]).is_file():
            is_new = include[1] not in seen
            seen.add(include[1])
            return inlined(folder / include[1], folder, shared, seen) if is_new else ""
        shared[include[0]] = None
        return ""

    return INCLUDE.sub(expand, read_text(file).replace("#pragma once", ""))


def joined(units):
    shared, bodies = {}, []
    for number, (file, folder) in enumerate(units):
        text = inlined(file, folder, shared, set())
        undo = "".join(f"#undef {name}\n" for name in re.findall(r"(?m)^#define (\w+)", text))
        bodies.append(f"namespace unit{number} {{\n{text}\n}}\n{undo}")
    return "\n".join([*shared, *bodies])


@exhaustive
class Nvcc(unittest.TestCase):
    def setUp(self):
        if not gpu.nvcc_compiles() or os.environ.get("COURSE_TEST_BACKEND") == "emulator":
            self.skipTest("nvcc is missing, does not work, or was left out")

    def compile(self, file, *flags):
        return compile_cached(
            "gpu", file, FOLDER / f"{file.parent.name}-{file.stem}.o", *FLAGS, *flags
        )

    def compile_all(self, name, units, *flags):
        write_if_changed(FOLDER / name, joined(units).encode())
        if self.compile(FOLDER / name, "-c", *flags)[0] != 0:
            for file, folder in units:
                status, messages = self.compile(file, "-c", f"-I{folder}")
                self.assertEqual(status, 0, messages)

    def test_the_lessons_and_their_tests(self):
        """Each for the oldest card that it claims. Part 3 has macros, so its lessons stay apart."""
        groups = defaultdict(list, {("", ""): [(ROOT / "tests/common/test.cu", FOLDER)]})
        for step in all_steps():
            own = step.lesson.name * (step.lesson.setting("part") == "3")
            if not (step.is_python and step.name):  # Those have the same C names.
                groups[own, step.needs].append((step.folder / "main.cu", step.folder))
            if not step.name:
                groups[own and f"{own}-test", step.needs].append(
                    (step.lesson.tests / "test.cu", step.folder)
                )
        for needs in {needs for _, needs in groups}:
            variables = {"COURSE_CUDA_ARCH": f"sm_{needs or 75}"}
            with (
                unittest.mock.patch.dict(os.environ, variables),
                ThreadPoolExecutor(cores()) as pool,
            ):
                for job in [
                    pool.submit(self.compile_group, f"lessons{own}-{needs}.cu", units)
                    for (own, of), units in groups.items()
                    if of == needs
                ]:
                    job.result()

    def compile_group(self, name, units):
        if units[1:]:
            return self.compile_all(name, units)
        status, messages = self.compile(units[0][0], "-c", f"-I{units[0][1]}")
        return self.assertEqual(status, 0, messages)

    def test_the_chat(self):
        for name, folder in (("graph.cu", find_steps("31.7")[0].folder), ("exercises.cu", FOLDER)):
            status, messages = self.compile(ROOT / "tools/chat" / name, "-cubin", f"-I{folder}")
            self.assertEqual(status, 0, messages)

    def test_the_questions_to_the_runtime(self):
        files = sorted(ROOT.glob("tests/emulator/runtime/*.cu"))
        self.compile_all("runtime.cu", [(file, FOLDER) for file in files], f"-I{files[0].parent}")

    def test_the_benchmark_and_the_emulators_correct_programs(self):
        for file in (*ROOT.glob("tools/bench/*.cu"), ROOT / "tests/emulator/programs/correct.cu"):
            status, messages = self.compile(file, "-cubin", "-DNDEBUG")
            self.assertEqual(status, 0, messages)
