"""Tells meson.build of the lessons: python3 -m course.toolchain.listing BUILD_FOLDER"""

import os
import shutil
import sys
from pathlib import Path

from course.base.console import CourseError
from course.base.encoding import decode, line_directive
from course.base.paths import BUILD, CACHE, ROOT
from course.base.system import write_if_changed
from course.catalog.lessons import Step, all_steps

SEEN = "listing"  # The file that holds the listing as Meson last saw it.


def clean_folder(step: Step, build: Path) -> Path:
    return build / CACHE.name / "clean" / f"{step.lesson.name}{step.suffix}"


def refresh_clean_copies() -> None:
    """Compilers take UTF-8 alone, so a step that was saved otherwise is built from a copy."""
    for step in all_steps():
        folder = clean_folder(step, BUILD)
        files = {path: path.read_bytes() for path in step.sources}
        if all(decode(data).encode() == data for data in files.values()):
            shutil.rmtree(folder, ignore_errors=True)
            continue
        for path, data in files.items():
            origin = line_directive(os.path.relpath(path, BUILD))
            write_if_changed(folder / path.name, origin + decode(data).encode())


def listing(build: Path) -> str:
    """A line for each step: its program, its folder, and for a lesson its name and settings."""
    lines = []
    for step in all_steps():
        lesson, clean = step.lesson, clean_folder(step, build)
        folder = os.path.relpath(clean if clean.exists() else step.folder, ROOT)
        fields = [lesson.name + step.suffix, folder, "" if step.name else lesson.name]
        fields += ("" if step.name else lesson.setting(key) for key in ("bench", "teaches"))
        fields += [lesson.options_flag, step.needs, "library" * step.is_python]
        lines.append("|".join(fields).replace("\n", " "))
    return "\n".join(lines)


def has_changed() -> bool:
    return not (CACHE / SEEN).exists() or (CACHE / SEEN).read_bytes() != listing(BUILD).encode()


if __name__ == "__main__":
    try:
        folder = Path(sys.argv[1]).resolve()
        text = listing(folder).encode()
        write_if_changed(folder / CACHE.name / SEEN, text)
        sys.stdout.buffer.write(text)
    except CourseError as error:
        sys.exit(str(error))
