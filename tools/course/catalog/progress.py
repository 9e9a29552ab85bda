"""The learner's progress, in .course/progress.json:

    {"version": 1, "exercises": {"02-many-blocks": {"solved": SHA256, "hints": 1}}}

An exercise counts as solved only while its file still has the digest that passed.
"""

import hashlib
import itertools
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from course.base.console import say
from course.base.paths import STATE
from course.base.system import locked, write_atomically
from course.catalog.lessons import Lesson

FILE = STATE / "progress.json"
BACKUPS = STATE / "backups"
VERSION = 1


@dataclass(frozen=True)
class Record:
    solved: str = ""
    hints: int = 0


def digest(source: bytes) -> str:
    return hashlib.sha256(source).hexdigest()


def back_up(data: bytes, name: str, suffix: str) -> Path:
    """Writes a backup under a number that no earlier one has."""
    BACKUPS.mkdir(parents=True, exist_ok=True)
    paths = (BACKUPS / f"{name}.{number}{suffix}" for number in itertools.count(1))
    path = next(path for path in paths if not path.exists())
    with path.open("xb") as file:
        file.write(data)
    return path


def save(records: dict[str, Record]) -> None:
    stored = {"version": VERSION, "exercises": {name: asdict(one) for name, one in records.items()}}
    write_atomically(FILE, json.dumps(stored, indent=1).encode() + b"\n")


def read_and_mend() -> dict[str, Record] | None:
    """None if a later version of the course wrote the file, which is then left alone."""
    if not FILE.exists():
        return {}
    data = FILE.read_bytes()
    try:
        stored = json.loads(data)
        if stored["version"] > VERSION:
            return None
        entries = stored["exercises"].items()
        return {name: Record(str(one["solved"]), int(one["hints"])) for name, one in entries}
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        say(f"{FILE} was damaged, and is kept as {back_up(data, 'progress', '.json')}.")
        say("Your exercises are untouched: `./course check` marks them as solved again.")
        save({})
        return {}


def load() -> dict[str, Record]:
    if not FILE.exists():
        return {}
    with locked(FILE.with_suffix(".lock")):
        return read_and_mend() or {}


def update(lesson: Lesson, *, solved: str | None = None, hints: int | None = None) -> None:
    with locked(FILE.with_suffix(".lock")):
        records = read_and_mend()
        if records is None:
            say(f"{FILE} is from a later version of the course, so progress is not recorded.")
            return
        old = records.get(lesson.name, Record())
        new = Record(
            old.solved if solved is None else solved, old.hints if hints is None else hints
        )
        if new != old:
            save(records | {lesson.name: new})


def is_solved(records: dict[str, Record], lesson: Lesson) -> bool:
    solved = records.get(lesson.name, Record()).solved
    return lesson.exercise.is_file() and solved == digest(lesson.exercise.read_bytes())
