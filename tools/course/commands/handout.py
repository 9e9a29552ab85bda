"""./course handout: writes a copy of the course for students."""

import argparse
from pathlib import Path

from course import options
from course.base.console import CourseError, UsageError
from course.base.encoding import with_includes
from course.base.paths import ROOT, shown
from course.catalog.exercises import OWN_FILES
from course.catalog.lessons import select_exercises
from course.classroom.copies import course_files, listing, say_what_is_added
from course.classroom.handout_readme import readme
from course.classroom.proof import KEPT_BACK, prove
from course.publishing import notebook


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    options.add_lessons(parser)


def main(args: argparse.Namespace) -> int:
    lessons = select_exercises(args.lessons)
    folder: Path = args.folder
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not empty: name a new or empty folder")
    files = course_files(lessons, private_checks=False)
    # An exercise with none but private checks is tried with those.
    unchecked = [lesson for lesson in lessons if not lesson.exercise_file("check.cu").exists()]
    whole = course_files(unchecked, private_checks=True) if unchecked else {}
    held_back = {ROOT / name for name in whole.keys() - files.keys()}
    for lesson in unchecked:
        for file in held_back.intersection(with_includes(lesson.starter, [lesson.folder, ROOT])):
            cause = f"{shown(lesson.starter)} includes {shown(file)}"
            raise CourseError(f"nothing was written, since {cause}. {KEPT_BACK}")
    prove(whole | files, lessons)
    pages = {"ABOUT.md": files["README.md"], "README.md": readme(lessons).encode()}
    pages[notebook.NAME] = notebook.notebook(lessons)
    pages[OWN_FILES.relative_to(ROOT).as_posix()] = listing(files)
    for name, data in (files | pages).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    (folder / "course").chmod(0o755)
    print(f"Wrote {folder}: {', '.join(lesson.name for lesson in lessons)}")
    for lesson in unchecked:
        print(f"{lesson.name} has no check.cu, so students cannot check it themselves.")
    say_what_is_added(files)
    return 0
