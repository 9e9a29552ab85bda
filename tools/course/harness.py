"""Builds tools/checker and a lesson's checks once, so that a check compiles only the exercise."""

import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from course import build, gpu, provision
from course.console import CourseError, Progress
from course.encoding import clean_source
from course.lessons import Lesson
from course.paths import BUILD, CACHE, EMULATOR_DRIVER, ROOT
from course.programs import run_cached
from course.system import Command, capture, cores, locked

SOURCES = ROOT / "tools" / "checker"
OBJECTS = CACHE / "checker"
EMULATOR_PARTS = BUILD / "tools" / "emulator"
SHARED_PARTS = ["main", "arrays", "rules"]
PARTS = {"emulator": ["emulator", "clocks", *SHARED_PARTS], "gpu": ["gpu", *SHARED_PARTS]}
TITLE = re.compile(rb"@check:(both|emulator):(\d+):([^\0]+)")  # CHECKER_DEFINE in checker.h.


@dataclass(frozen=True)
class Check:
    name: str
    title: str  # What the program calls it.


@dataclass(frozen=True)
class Harness:
    lesson: Lesson
    backend: str
    checks: tuple[Check, ...]
    objects: tuple[Path, ...]


def check_files(lesson: Lesson) -> list[Path]:
    """A lesson's checks, then any that a teacher added beside them."""
    files = [*lesson.tests.glob("check.cu"), *sorted(lesson.tests.glob("private*.cu"))]
    if not files:
        raise CourseError(f"{lesson.name} has no checks: tests/{lesson.name}/check.cu is missing")
    return files


def emulator_driver() -> list[str]:
    return [sys.executable, "-B", str(EMULATOR_DRIVER), "--build-dir", str(BUILD)]


def nvcc() -> list[str]:
    return [gpu.find_nvcc() or "nvcc", "-std=c++20", f"-arch={gpu.architecture()}"]


def compile_command(source: Path, output: Path, backend: str) -> Command:
    clean = clean_source(source, output.with_suffix(".clean"), [ROOT])
    common = [*clean.include_flags, "-c", str(clean.path), "-o", str(output)]
    depfile = str(output.with_suffix(".d"))
    if backend == "gpu":
        return [*nvcc(), "-MD", "-MF", depfile, *common]
    if source.suffix == ".cu":
        return [*emulator_driver(), "--depfile", depfile, *common]
    include = f"-I{EMULATOR_DRIVER.with_name('include')}"
    return [*provision.compiler(), "-std=c++20", "-O1", include, "-MD", "-MF", depfile, *common]


def compile_object(source: Path, backend: str) -> Path:
    folder = OBJECTS / backend / source.parent.name
    compiled, stripped = folder / f"{source.stem}.full.o", folder / f"{source.stem}.o"
    rewritten = backend == "emulator" and source.suffix == ".cu"
    tools = [EMULATOR_DRIVER, EMULATOR_PARTS / "rewriter"] if rewritten else []
    folder.mkdir(parents=True, exist_ok=True)
    status, messages = run_cached(compile_command(source, compiled, backend), compiled, tools)
    if status != 0:
        raise CourseError(f"{source.relative_to(ROOT)} does not compile:\n{messages.rstrip()}")
    if backend == "gpu":
        return compiled
    # With no line numbers of the check's, a diagnosis can point only at the learner's file.
    if not stripped.exists() or stripped.stat().st_mtime_ns <= compiled.stat().st_mtime_ns:
        partial = stripped.with_suffix(".partial")
        if capture(["objcopy", "--strip-debug", compiled, partial])[0] != 0:
            shutil.copy(compiled, partial)
        partial.replace(stripped)
    return stripped


def checks_in(objects: list[Path], backend: str) -> list[Check]:
    checks = []
    for path in objects:
        found = {int(match[2]): match for match in TITLE.finditer(path.read_bytes())}
        for _, match in sorted(found.items()):
            if backend == "emulator" or match[1] == b"both":
                checks.append(Check(match[3].decode(), match[0].decode()))
    return checks


def prepare(lessons: list[Lesson], backend: str = "emulator") -> list[Harness]:
    """Builds what is out of date, and returns a harness for each lesson."""
    files = {lesson: check_files(lesson) for lesson in lessons}
    parts = [SOURCES / f"{name}.cpp" for name in PARTS[backend]]
    sources = [*(file for lesson in lessons for file in files[lesson]), *parts]
    if backend == "emulator":
        build.build_emulator()
    else:
        build.claim_folder()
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
            raise CourseError(f"tests/{lesson.name} needs checks, and each with its own name")
        linked = (*(objects[part] for part in parts), *own)
        harnesses.append(Harness(lesson, backend, tuple(checks), linked))
    return harnesses
