"""./course diff: what one lesson changes in the source of another."""

import argparse
import difflib
from collections.abc import Iterator

from course.console import paint, say
from course.encoding import read_text
from course.lessons import Lesson, all_lessons, find_lesson

SOURCE_SUFFIXES = (".cu", ".cuh", ".h", ".hpp", ".cpp")
COLOURS = (("+++", "bold"), ("---", "bold"), ("@@", "cyan"), ("+", "green"), ("-", "red"))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", metavar="LESSON", help="alone: compare with the lesson before")
    parser.add_argument("second", metavar="LESSON", nargs="?", help="compare the first with this")


def sources(lesson: Lesson | None) -> dict[str, list[str]]:
    """The lines of each source file. Exercises, and copies of them, are no part of a step."""
    return {
        path.name: read_text(path).splitlines()
        for path in (lesson.folder.iterdir() if lesson else ())
        if path.suffix in SOURCE_SUFFIXES and not path.name.startswith(("exercise", "."))
    }


def diff_lines(old: Lesson | None, new: Lesson) -> Iterator[str]:
    before, after = sources(old), sources(new)
    for name in sorted(before | after):
        yield from difflib.unified_diff(
            before.get(name, []),
            after.get(name, []),
            f"lessons/{old.name}/{name}" if old and name in before else "/dev/null",
            f"lessons/{new.name}/{name}" if name in after else "/dev/null",
            lineterm="",
        )


def main(args: argparse.Namespace) -> int:
    lessons = all_lessons()
    old: Lesson | None = find_lesson(args.first)
    new = find_lesson(args.second or args.first)
    if not args.second:
        old = [None, *lessons][lessons.index(new)]
    if old is None:
        say(f"{new.name} is the first lesson, so all of its source is new.")
    lines = list(diff_lines(old, new))
    for line in lines:
        colour = next((colour for start, colour in COLOURS if line.startswith(start)), None)
        print(paint(line, colour) if colour else line)
    if not lines:
        say("The sources are the same.")
    return 0
