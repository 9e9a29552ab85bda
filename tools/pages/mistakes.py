"""A learner's likely mistakes, from each lesson.ini. Tests catch each one; pages show some."""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from course.base.console import CourseError
from course.base.paths import CACHE, ROOT
from course.base.system import locked, write_if_changed
from course.catalog.changes import texts_of
from course.catalog.lessons import Lesson, Step
from course.toolchain import diagnoses
from course.toolchain.compiler import compile_cached


@dataclass(frozen=True)
class Mistake:
    lesson: Lesson
    name: str
    old: str  # Occurs once in the lesson's sources. Indentation does not count.
    new: str
    caught_by: str  # The lesson's "test", or its "program".
    sign: str  # What the failure prints.
    n: str = "1000"  # The size for the program, and any other options.

    @property
    def options(self) -> list[str]:
        return ["--n", *self.n.split()]

    @property
    def arguments(self) -> str:
        """The same for `./course run`, which passes on what follows `--`."""
        size, _, own = self.n.partition(" ")
        return f"--n {size} --backend emulator" + f" -- {own}" * bool(own)

    @property
    def root(self) -> Path:
        return CACHE / "mistakes" / f"{self.lesson.name}-{self.name}"

    @property
    def folder(self) -> Path:
        return self.root / "lessons" / self.lesson.name

    def texts(self) -> dict[str, str]:
        """The lesson's sources with the mistake made. A line that is left blank goes."""
        old = re.compile(r"\n *".join(map(re.escape, self.old.split("\n"))))
        texts = texts_of(Step(self.lesson))
        found = [(name, match) for name, text in texts.items() for match in old.finditer(text)]
        if len(found) != 1:
            raise CourseError(f"{self.lesson.name} must contain {self.old!r} exactly once")
        name, match = found[0]
        before, after = texts[name][: match.start()], texts[name][match.end() :]
        indent = before[len(before.rstrip(" ")) :]
        if not self.new and after.startswith("\n"):
            before, after = before.rstrip(" "), after[1:]
        return texts | {name: before + self.new.replace("\n", "\n" + indent) + after}


def mistakes_in(lesson: Lesson) -> dict[str, Mistake]:
    sections = lesson.manifest.items()
    named = {name[8:]: keys for name, keys in sections if name.startswith("mistake ")}
    return {name: Mistake(lesson, name, **keys) for name, keys in named.items()}


def build_broken(mistake: Mistake, source: Path | None = None, *flags: str) -> Path:
    """Builds the broken lesson for the emulator, or a test that includes it."""
    source = source or mistake.folder / "main.cu"
    program = mistake.root / source.stem
    with locked(mistake.root / "lock"):
        for name, text in mistake.texts().items():
            write_if_changed(mistake.folder / name, text.encode())
        flags += (f"-I{mistake.folder}", "--prelude=lesson_prelude.h")
        if source.stem == "main":
            flags += ("-shared",) * Step(mistake.lesson).is_python
        status, messages = compile_cached("emulator", source, program, *flags)
    if status != 0:
        raise CourseError(f"the mistake {mistake.name} does not compile:\n{messages}")
    return program


def run_broken(
    mistake: Mistake,
) -> tuple[subprocess.CompletedProcess[str], list[diagnoses.Diagnosis]]:
    """Its messages name the real files. One OpenMP thread keeps them the same on each run."""
    script: list[str | Path] = [sys.executable, "-B", mistake.folder / "main.py"]
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as file:
        done = subprocess.run(
            [*script * Step(mistake.lesson).is_python, build_broken(mistake), *mistake.options],
            env=os.environ | {"OMP_NUM_THREADS": "1", diagnoses.VARIABLE: file.name},
            cwd=mistake.root,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        return done, diagnoses.read_diagnoses(file.read().replace(f"{ROOT}/", ""))
