"""Splits a class's folder or zip into students, by one layout for the whole download."""

import contextlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from course.base.console import UsageError
from course.classroom.archives import Entry, Unreadable, Unzipper, list_folder, list_zip, tidy
from course.classroom.own_names import OwnNames, is_loose, is_work, stem
from course.classroom.services import (
    BLACKBOARD,
    SERVICES,
    Hints,
    Label,
    Reading,
    read_names,
    senders_in,
    unclear,
)

LAYOUTS = SERVICES | {
    "folders": "a folder, zip or file for each student",
    "one": "one student's work",
}
WRAPPER = re.compile(r"(.*[ _-])?submissions|submission|class|students|downloads?", re.IGNORECASE)


@dataclass
class Student:
    name: str
    id: str
    entries: list[Entry] = field(default_factory=list)
    late: bool = False  # The service says so.
    is_from_a_service: bool = False


@dataclass
class Roster:
    layout: str
    students: list[Student]
    notes: list[str] = field(default_factory=list)  # On what belongs to no student.
    title: str = ""

    def describe(self) -> str:
        title = f", assignment '{self.title}'" if self.title else ""
        count = len(self.students)
        return f"Layout: {LAYOUTS[self.layout]}{title}. Found {count} student{'s' * (count != 1)}."


def gathered(entries: list[Entry], reading: Reading, unnamed: Collection[str] = ()) -> Roster:
    """Gives each entry to its student, under a name that suggests no lesson by theirs."""
    roster = Roster(reading.layout, [], title=reading.title)
    students: dict[tuple[str, str], Student] = {}
    for entry in entries:
        top = entry.parts[0]
        label = reading.labels.get(top)
        if label is None and (not is_work(entry) or top in unnamed or BLACKBOARD.fullmatch(top)):
            roster.notes.append(f"{top} is no student's work for this assignment, and is not used")
            continue
        if label is None:
            label = Label(stem(top), "", "" if entry.is_folder else top)
            roster.notes.append(
                f"{top} is not named as by {SERVICES[reading.layout]}, and counts as a student"
            )
        # Canvas has one name for an ID. Where --layout overrules a doubt, two names stay apart.
        key = (label.id, label.name if reading.layout == "canvas" or not label.id else "")
        student = students.setdefault(key, Student(label.name, label.id or label.name))
        student.late |= label.late
        student.is_from_a_service = bool(label.id)
        parts = tuple(filter(None, (label.rest, *entry.parts[1:]))) or entry.parts
        student.entries.append(replace(entry, parts=parts, sent=label.sent, upload=label.upload))
    namesakes = Counter(student.name for student in students.values())
    for student in students.values():
        if namesakes[student.name] > 1 and student.id != student.name:
            student.name += f" ({student.id})"
    roster.students = sorted(students.values(), key=lambda one: (one.name.casefold(), one.name))
    roster.notes = list(dict.fromkeys(roster.notes))
    return roster


def by_top(entries: list[Entry]) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        groups[entry.parts[0]].append(entry)
    return groups


def names_and_work(entries: list[Entry]) -> tuple[dict[str, Entry], set[str]]:
    names = {entry.parts[0]: entry for entry in entries}
    return names, {entry.parts[0] for entry in entries if is_work(entry)}


class Splitter:
    def __init__(self, lessons: Collection[str], hints: Hints, stack: contextlib.ExitStack) -> None:
        self.names, self.hints, self.stack = OwnNames(lessons), hints, stack

    def inside(self, own: list[Entry], stack: contextlib.ExitStack) -> list[Entry]:
        """What the folder or zip holds whose entries these are."""
        if own[0].is_folder:
            return [replace(entry, parts=entry.parts[1:]) for entry in own if entry.parts[1:]]
        with contextlib.suppress(Unreadable):
            return Unzipper(stack).inside(own[0]) if own[0].is_zip else []
        return []

    def with_downloads_opened(self, entries: list[Entry], labelled: Collection[str]) -> list[Entry]:
        """Two sections' downloads, or one beside its own zip, are one class."""
        opened = []
        for name, own in by_top(entries).items():
            with contextlib.ExitStack() as stack:
                inner = [] if name in labelled else self.inside(own, stack)
                senders = senders_in(*names_and_work(inner), self.hints)
                if senders > 1 or (senders and labelled):
                    self.stack.enter_context(stack.pop_all())
                    own = inner
            opened += own
        return opened

    def refuse_groups(self, entries: list[Entry]) -> None:
        """A folder for each section, or for each lesson, would pass for a student."""
        groups = by_top(list(filter(is_work, entries)))
        seen: list[set[str]] = []
        for name, own in groups.items():
            with contextlib.ExitStack() as stack:
                inner = self.inside(own, stack)
            people = self.names.people(inner)
            if is_lesson := not any(self.names.around_coursework(name)):
                people |= {
                    one.path for one in inner if is_loose(one) and not self.names.is_unnamed(one)
                }
            if len(people) < 2 or (not is_lesson and any(people & other for other in seen)):
                return
            seen.append(people)
        if seen[1:]:
            name, (first, second, *_) = next(iter(groups)), sorted(seen[0])
            raise unclear(
                f"{name} holds {first} and {second}, which may be two students",
                "a run for each such folder",
                "--layout one" if is_lesson else "--layout folders, which takes it for one student",
            )

    def split(self, entries: list[Entry], folder: str, holds_students: bool) -> Roster | None:
        """None if `folder` seems to be one student's. A lone folder or zip may wrap the class."""
        is_one = self.names.is_one_submission(entries)
        wants_folders = self.hints.layout == "folders"
        names, work = names_and_work(entries)
        reading = None if is_one else read_names(names, work, folder, self.hints)
        if len(work) > 1 and holds_students and not is_one and not wants_folders:
            opened = self.with_downloads_opened(entries, reading.labels if reading else ())
            if service := read_names(*names_and_work(opened), folder, self.hints):
                return gathered(opened, service, self.names.unnamed(opened))
        may_wrap = not reading or reading.layout == "canvas"  # Its names are the least telling.
        if len(work) == 1 and may_wrap and (not is_one or wants_folders):
            (name,) = work
            wraps = WRAPPER.fullmatch(stem(name)) is not None
            inner = self.split(self.inside(by_top(entries)[name], self.stack), name, wraps)
            if inner and (not reading or (inner.layout in SERVICES and inner.students[1:])):
                return inner
        if reading:
            # A teacher's own solution.cu may lie beside the download.
            return gathered(entries, reading, self.names.unnamed(entries))
        if not self.hints.layout:
            self.refuse_groups(entries)
        if is_one or not work or self.hints.layout in SERVICES:
            return None
        if not holds_students and len(work if wants_folders else self.names.people(entries)) < 2:
            return None
        unnamed = self.names.unnamed(entries)
        if unnamed and not holds_students and not wants_folders:
            cause = f"{folder} holds {unnamed[0]} like one student, and other work like a class"
            raise unclear(cause, "--layout folders", "--layout one")
        return gathered(entries, self.names.read(entries, self.hints))


def list_class(path: Path, skip: Path | None, stack: contextlib.ExitStack) -> list[Entry]:
    if path.is_dir():
        return list_folder(path.resolve(), skip)
    if not path.is_file():
        raise UsageError(f"there is no folder or zip {path}")
    try:
        return list_zip(stack.enter_context(path.open("rb")).fileno(), stack)
    except Unreadable as error:
        raise UsageError(f"{path} {error}") from error


def find_students(
    path: Path,
    lessons: Collection[str],
    stack: contextlib.ExitStack,
    hints: Hints,
    skip: Path | None = None,
) -> Roster:
    entries = list_class(path, skip, stack)
    outside = ("../", "/")
    notes = [f"{entry.path} {entry.problem}" for entry in entries if entry.path.startswith(outside)]
    entries = [entry for entry in entries if not entry.path.startswith(outside)]
    name = tidy(path.resolve().name)
    splitter = Splitter(lessons, hints, stack)
    roster = None if hints.layout == "one" else splitter.split(entries, name, holds_students=True)
    if roster is None and hints.layout in SERVICES:
        raise UsageError(f"nothing in {path} is named as by {SERVICES[hints.layout]}")
    _, work = names_and_work(entries)
    if roster is None and work:
        is_named = len(work) == 1 and not splitter.names.is_one_submission(entries)
        name = stem(work.pop() if is_named else name)
        roster = Roster("one", [Student(name, name, entries)])
    roster = roster or gathered(entries, Reading("folders", {}))
    roster.notes[:0] = notes
    return roster
