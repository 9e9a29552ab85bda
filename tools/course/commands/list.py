"""./course list: the lessons, and how far each exercise has got."""

import argparse

from course.base.console import paint
from course.base.encoding import read_text
from course.catalog import progress
from course.catalog.exercises import hints, is_untouched
from course.catalog.lessons import Lesson, all_exercises, all_lessons

COLOURS = {"solved": "green", "started": "yellow", "changed": "yellow", "missing": "red"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "An exercise that was edited after it passed is 'changed' until it passes again."
    )


def state_of(lesson: Lesson, records: dict[str, progress.Record]) -> str:
    if not lesson.exercise.is_file():
        return "missing"
    if progress.is_solved(records, lesson):
        return "solved"
    if is_untouched(lesson, read_text(lesson.exercise)):
        return "to do"
    return "changed" if records.get(lesson.name, progress.Record()).solved else "started"


def main(_args: argparse.Namespace) -> int:
    records = progress.load()
    states = {lesson: state_of(lesson, records) for lesson in all_exercises()}
    lessons = list(dict.fromkeys([*all_lessons(), *states]))
    width = max(len(lesson.name) for lesson in lessons)
    for lesson in lessons:
        state = states.get(lesson, "no exercise")
        seen = min(records.get(lesson.name, progress.Record()).hints, len(hints(lesson)))
        remark = f"  (hints seen: {seen} of {len(hints(lesson))})" if seen else ""
        print(f"{lesson.name:<{width}}  {paint(state, COLOURS.get(state, 'dim'))}{remark}")
    left = [lesson for lesson, state in states.items() if state != "solved"]
    advice = f" Next: ./course check {left[0].name}" if left else ""
    print(f"\n{len(states) - len(left)} of {len(states)} solved.{advice}")
    return 0
