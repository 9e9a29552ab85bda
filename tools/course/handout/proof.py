"""Tries the exercises in a copy of the course that holds only what is about to go out."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from course.base import fetch
from course.base.console import CourseError, say
from course.base.paths import CACHE, OWN, ROOT
from course.base.system import locked, write_if_changed
from course.catalog.lessons import Lesson
from course.classroom.marking import Grader
from course.classroom.reports import total_of
from course.classroom.rules import read_rules
from course.toolchain import build

COPY = CACHE / "proof"  # It stays, so that only the first proof builds the emulator.
KEPT_BACK = "No copy has the files named solution*, and no handout those named private*."


def prove(files: Mapping[str, bytes], lessons: Sequence[Lesson], rules: Path | None = None) -> str:
    """Each starter must build and fail there, and each solution must pass. Returns the points."""
    build.claim_folder()
    with locked(CACHE / "proof.lock"):
        tops = (top for top in COPY.glob("*") if top.name != OWN.name)
        found = (file for top in tops for file in (top, *top.rglob("*")) if file.is_file())
        build.remove(file for file in found if file.relative_to(COPY).as_posix() not in files)
        for name, data in files.items():
            write_if_changed(COPY / name, data)
        variables = build.environment_with_tools() | {"PYTHONPATH": str(COPY / "tools")}
        variables.pop("COURSE_BUILD_DIR", None)
        variables["PYTHONDONTWRITEBYTECODE"] = "1"
        if library := fetch.fetched("charset_normalizer"):
            variables["PYTHONPATH"] += f"{os.pathsep}{library}"
        words = [str(ROOT), os.path.abspath(rules) if rules else "", *(one.name for one in lessons)]
        say("Trying each exercise in a copy that holds only what goes out.")
        command = [sys.executable, "-m", "course.handout.proof", *words]
        done = subprocess.run(command, cwd=COPY, env=variables, stdout=subprocess.PIPE, check=False)
    if done.returncode != 0:
        raise CourseError(
            f"nothing was written, since that would fail where it is sent. {KEPT_BACK}"
        )
    return done.stdout.decode().strip()


def main(teacher: str, rules: str, *names: str) -> None:
    given = read_rules(Path(rules) if rules else None)
    # All of this code is the teacher's own.
    grader = Grader(list(map(Lesson, names)), [], CACHE / "verdicts", given, confined=False)
    grader.on_all_cores("Trying the checks", lambda at: grader.calibrate(at, Path(teacher)), names)
    print(total_of(grader.worth))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except CourseError as error:
        sys.exit(str(error).replace(f"{ROOT}/", ""))
    except KeyboardInterrupt:
        sys.exit(130)
