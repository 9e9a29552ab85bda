"""./course diff: what each step of a lesson changes, or what lies between any two programs."""

import argparse

from course.base.console import paint, say
from course.base.paths import ROOT
from course.catalog.changes import changes, step_before, texts_before, texts_of
from course.catalog.lessons import Step, find_steps

COLOURS = {"@": "cyan", "+": "green", "-": "red"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", metavar="LESSON", help="alone: show its steps, one by one")
    parser.add_argument("second", metavar="LESSON", nargs="?", help="compare the first with this")


def print_diff(old: Step | None, new: Step) -> None:
    if old is None:
        say(f"{new.lesson.name} begins a program, so all of its source is new.")
    before = texts_before(new) if old == step_before(new) else texts_of(old)
    for name in sorted(texts_of(old).keys() - before.keys()):
        print(paint(f"{name} moves to common/, unchanged.", "bold"))
    found = changes(before, texts_of(new), context=3)
    for name, lines in found.items():
        for mark, file in (("---", old and old.folder / name), ("+++", new.folder / name)):
            path = file.relative_to(ROOT) if file and file.exists() else "/dev/null"
            print(paint(f"{mark} {path}", "bold"))
        for line in lines:
            print(paint(line, COLOURS[line[0]]) if line[0] in COLOURS else line)
    if not found:
        say("The sources are the same.")


def main(args: argparse.Namespace) -> int:
    steps = find_steps(args.first)
    if args.second:
        print_diff(steps[-1], find_steps(args.second)[-1])
        return 0
    for number, step in enumerate(steps, 1):
        if len(steps) > 1:
            heading = f"== Step {number} of {len(steps)}: ./course run {step.label} =="
            print("\n" * (number > 1) + paint(heading, "bold"))
        print_diff(step_before(step), step)
    return 0
