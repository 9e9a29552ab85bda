"""Imports point one way, in the command and in the emulator."""

import re
import unittest
from pathlib import Path

from course.base.paths import EMULATOR, ROOT
from course.catalog.lessons import all_lessons

# Each package, and those that it may import besides itself and base.
PACKAGES = {
    "base": "",
    "catalog": "",
    "options": "",
    "cli": "",
    "bench": "chat",
    "chat": "catalog toolchain",
    "drawing": "catalog",
    "toolchain": "catalog",
    "judge": "catalog toolchain",
    "classroom": "catalog toolchain judge",
    "handout": "catalog toolchain judge classroom",
    "profiling": "catalog judge drawing",
    "publishing": "catalog toolchain",
    "subject": "catalog toolchain judge options",
    "commands": "catalog toolchain judge classroom drawing profiling bench options subject "
    "publishing handout chat",
}
GRADING = """archives services roster headers submissions rules marking marks exports gradebook
    likeness reports"""
# Each folder of the runtime, and what it may include besides the public headers.
RUNTIME = {
    "ptx": r"ptx/",
    "machine": r"machine/|ptx/module\.h",
    "api": r"api/|machine/|host/heap\.h|model/(card|assembler)\.h|cuda\.h|cublas_v2\.h",
    "model": r"model/|machine/",
    "checks": r"machine/|checks/(ranges|undefined_values|race_reports)",
    "host": r"host/|machine/",
}


def includes(file):
    return re.findall(r'(?m)^#include "(.*)"', file.read_text(encoding="utf-8"))


class Layout(unittest.TestCase):
    def test_the_commands_packages(self):
        top = ROOT / "tools" / "course"
        for file in set(top.rglob("*.py")) - {top / "__init__.py"}:
            package = file.relative_to(top).parts[0].removesuffix(".py")
            allowed = {"base", *PACKAGES[package].split(), *({package} - {"commands"})}
            pattern = r"(?m)^ *(?:from|import) course(?:\.| import )(\w+)"
            with self.subTest(file.name):
                self.assertLessEqual(set(re.findall(pattern, file.read_text("utf-8"))), allowed)

    def test_no_step_of_a_grading_imports_a_later_one(self):
        steps = GRADING.split()
        for index, step in enumerate(steps):
            text = (ROOT / "tools/course/classroom" / f"{step}.py").read_text("utf-8")
            used = re.findall(r"course\.classroom(?:\.| import )(\w+)", text)
            self.assertLessEqual(set(used), set(steps[:index]), step)

    def test_nothing_imports_a_command(self):
        for file in (*ROOT.glob("tools/pages/*.py"), *ROOT.glob("tests/*/*.py")):
            self.assertNotRegex(file.read_text("utf-8"), r"(?m)^from course\.commands", file)

    def test_the_emulators_machine_knows_no_observer_and_no_call(self):
        for folder, allowed in RUNTIME.items():
            for file in (EMULATOR / folder).iterdir():
                wanted = [] if file.stem in ("all", "instructions") else includes(file)
                for name in wanted:
                    self.assertRegex(name, f"^(emulator/|{allowed})", file)

    def test_the_checker_uses_the_public_header_only(self):
        used = {name for file in ROOT.glob("tools/checker/*") for name in includes(file)}
        self.assertEqual({name for name in used if "/" in name}, {"emulator/inspect.h"})
        for file in ROOT.glob("tools/checker/*"):
            self.assertNotRegex(file.read_text("utf-8"), r"namespace cuda_emulator|__wrap_", file)

    def test_no_function_has_an_auto_parameter_and_a_default_argument(self):
        """nvcc 12.0, which Ubuntu 24.04 ships, crashes on that."""
        for folder in ("common", "lessons", "tests", "tools/bench", "tools/checker"):
            for file in filter(Path.is_file, (ROOT / folder).rglob("*.[ch]*")):
                pattern = rb"(?m)^\w[^;{=\n]*\([^;{)]*\bauto\b[^;{)]* = "
                self.assertIsNone(re.search(pattern, file.read_bytes()), file)

    def test_advice_names_topics_that_lessons_teach(self):
        text = "".join(file.read_text("utf-8") for file in EMULATOR.glob("runtime/*/*"))
        self.assertNotRegex(text, r"[Ll]essons? \d")
        taught = {topic for one in all_lessons() for topic in one.setting("teaches").split()}
        self.assertLessEqual(set(re.findall(r'[ "]@([a-z]+)', text)) - {"topic"}, taught)
