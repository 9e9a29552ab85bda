"""Builds tools/checker and a lesson's checks once, so that a check compiles only the exercise."""

import re
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from course.base.console import CourseError, Progress
from course.base.paths import CACHE, ROOT
from course.base.system import cores, locked
from course.catalog.exercises import is_secret
from course.catalog.lessons import Lesson
from course.toolchain import build
from course.toolchain.compiler import compile_cached

SOURCES = ROOT / "tools" / "checker"
OBJECTS = CACHE / "checker"
SHARED_PARTS = ["main", "arrays", "rules", "provenance", "efficiency"]
PARTS = {"emulator": ["emulator", *SHARED_PARTS], "gpu": ["gpu", *SHARED_PARTS]}
TITLE = re.compile(rb"@check:(both|emulator):(\d+):([^\0]+)")  # CHECKER_DEFINE in checker.h.


@dataclass(frozen=True)
class Check:
    name: str
    title: str  # What the program calls it.
    is_private: bool = False


@dataclass(frozen=True)
class Harness:
    lesson: Lesson
    backend: str
    checks: tuple[Check, ...]
    objects: tuple[Path, ...]


def check_files(lesson: Lesson) -> list[Path]:
    """A lesson's checks, then any that a teacher added."""
    public = lesson.exercise_file("check.cu")
    private = [*lesson.tests.glob("private*.cu"), *lesson.folder.glob("exercise/private*.cu")]
    if not public.exists() and not private:
        raise CourseError(f"{lesson.name} has no checks: {public.relative_to(ROOT)} is missing")
    return [*filter(Path.exists, [public]), *sorted(private)]


def compile_object(source: Path, backend: str) -> Path:
    name = source.relative_to(ROOT)
    output = OBJECTS / backend / name.with_suffix(".o")
    # With no line numbers of the check's, a diagnosis can point only at the learner's file.
    unseen = ["--no-lines", "-O1"]
    status, messages = compile_cached(backend, source, output, "-c", *unseen * (backend != "gpu"))
    if status != 0:
        raise CourseError(f"{name} does not compile:\n{messages.rstrip()}")
    return output


def checks_in(objects: list[Path], backend: str) -> list[Check]:
    checks = []
    for path in objects:
        found = {int(match[2]): match for match in TITLE.finditer(path.read_bytes())}
        for _, match in sorted(found.items()):
            if backend == "emulator" or match[1] == b"both":
                checks.append(Check(match[3].decode(), match[0].decode(), is_secret(path.name)))
    return checks


def prepare(lessons: list[Lesson], backend: str = "emulator") -> list[Harness]:
    """Builds what is out of date, and returns a harness for each lesson."""
    files = {lesson: check_files(lesson) for lesson in lessons}
    parts = [SOURCES / f"{name}.cpp" for name in PARTS[backend]]
    sources = [*(file for lesson in lessons for file in files[lesson]), *parts]
    build.prepare(backend)
    objects: dict[Path, Path] = {}
    with (
        locked(OBJECTS / backend / "lock"),
        Progress("Preparing the checks...") as progress,
        ThreadPoolExecutor(cores()) as pool,
    ):
        jobs = {source: pool.submit(compile_object, source, backend) for source in sources}
        for source, job in jobs.items():
            if wait([job], timeout=0.5).not_done:
                progress.update(f"[{len(objects) + 1}/{len(sources)}]")
            objects[source] = job.result()
    harnesses = []
    for lesson in lessons:
        own = [objects[file] for file in files[lesson]]
        checks = checks_in(own, backend)
        names = [check.name for check in checks]
        if len(set(names)) < len(names) or (backend == "emulator" and not names):
            raise CourseError(f"{lesson.name} needs checks, and each with its own name")
        linked = (*(objects[part] for part in parts), *own)
        harnesses.append(Harness(lesson, backend, tuple(checks), linked))
    return harnesses
