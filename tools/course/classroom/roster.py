"""Splits a class's folder or zip into students, by one layout for the whole download."""

import contextlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from course.base.console import UsageError
from course.catalog.lessons import Lesson
from course.classroom.archives import Entry, Unreadable, Unzipper, list_folder, list_zip, tidy
from course.classroom.services import (
    BLACKBOARD,
    SERVICES,
    Hints,
    Label,
    Reading,
    read_names,
    unclear,
)

LAYOUTS = SERVICES | {
    "folders": "a folder, zip or file for each student",
    "one": "one student's work",
}
SOURCE_SUFFIX = re.compile(r"(\.(cu|cpp|c))(\.(cu|txt))*$|(?<=exercise)\.txt$", re.IGNORECASE)
ARCHIVE_SUFFIX = re.compile(r"\.(zip|rar|7z|tar|tgz|tar\.\w+)$", re.IGNORECASE)
EXERCISE_NAME = re.compile(r"exc?erci[sc]e", re.IGNORECASE)
ANSWER_NAME = re.compile(r"(main|solution)\b", re.IGNORECASE)
OWN_NAME = re.compile(r"lessons|tests|tools|common|docs|build|submission\.zip", re.IGNORECASE)
WRAPPER = re.compile(r"(.*[ _-])?submissions|submission|class|students|downloads?", re.IGNORECASE)


@dataclass
class Student:
    name: str
    id: str
    entries: list[Entry] = field(default_factory=list)
    late: bool = False  # The service says so.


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


def is_work(entry: Entry) -> bool:
    """Whether it is in a folder, an archive or a source. A stray PDF or spreadsheet is not."""
    name = entry.parts[0]
    is_file = len(entry.parts) == 1 and entry.opener is not None
    return not is_file or bool(SOURCE_SUFFIX.search(name) or ARCHIVE_SUFFIX.search(name))


def is_loose(entry: Entry) -> bool:
    return not entry.is_folder and SOURCE_SUFFIX.search(entry.parts[0]) is not None


def stem(name: str) -> str:
    return ARCHIVE_SUFFIX.sub("", SOURCE_SUFFIX.sub("", name))


def gathered(entries: list[Entry], reading: Reading) -> Roster:
    """Gives each entry to its student, under a name that suggests no lesson by theirs."""
    roster = Roster(reading.layout, [], title=reading.title)
    students: dict[tuple[str, str], Student] = {}
    for entry in entries:
        top = entry.parts[0]
        label = reading.labels.get(top)
        if label is None and (not is_work(entry) or BLACKBOARD.fullmatch(top)):
            roster.notes.append(f"{top} is no student's work for this assignment, and is not used")
            continue
        if label is None:
            label = Label(stem(top), "", "" if entry.is_folder else top)
            roster.notes.append(
                f"{top} is not named as by {SERVICES[reading.layout]}, and counts as a student"
            )
        key = (
            label.id,
            label.name.casefold() * (reading.layout == "canvas") if label.id else label.name,
        )
        student = students.setdefault(key, Student(label.name, label.id or label.name))
        student.late |= label.late
        parts = tuple(filter(None, (label.rest, *entry.parts[1:]))) or entry.parts
        student.entries.append(replace(entry, parts=parts, sent=label.sent, upload=label.upload))
    namesakes = Counter(student.name for student in students.values())
    for student in students.values():
        if namesakes[student.name] > 1 and student.id != student.name:
            student.name += f" ({student.id})"
    roster.students = sorted(students.values(), key=lambda one: (one.name.casefold(), one.name))
    roster.notes = list(dict.fromkeys(roster.notes))
    return roster


class Splitter:
    def __init__(self, lessons: Collection[str], hints: Hints, unzipper: Unzipper) -> None:
        self.lessons = {"lessons", *(lesson.lower() for lesson in lessons)}
        self.hints, self.unzipper = hints, unzipper
        names = [*lessons, *(Lesson(lesson).slug for lesson in lessons)]
        words = [re.sub(r"[\W_]", ".?", name) for name in sorted(names, key=len, reverse=True)]
        words += [r"(?:lesson|ex|lab|hw)[ _-]*\d\d?", r"exc?erci[sc]e[ _-]*\d*"]
        self.coursework = re.compile(rf"(?i)(?<![^\W_])(?:{'|'.join(words)})(?![^\W_])")

    def around_coursework(self, name: str) -> tuple[str, str]:
        """The words before and after those for the work, in a name like `Ana Díaz_exercise3.cu`."""
        before, *others = self.coursework.split(stem(name))
        after = re.sub(r"(?i)\(\d+\)|\bcopy\b|^[ _-]*\d\d?$", "", "".join(others))
        return before.strip(" _.-"), after.strip(" _.-")

    def people(self, entries: list[Entry]) -> set[str]:
        """The names at the top that hold a source or a zip, and are not named for coursework."""
        found: set[str] = set()
        numbered: dict[str, set[str]] = defaultdict(set)
        for entry in entries:
            top = entry.parts[0]
            if OWN_NAME.fullmatch(top) or not (
                entry.is_zip or SOURCE_SUFFIX.search(entry.parts[-1])
            ):
                continue
            start = self.coursework.match(top) or re.match(r"\d\d?(?!\d)", top)
            if start:  # lab1-ana and lab1-bo are people, and 01_scale and 02_saxpy are not.
                numbered[start[0]].add(self.around_coursework(top)[1])
            elif not is_loose(entry):
                found.add(stem(top))
            elif self.coursework.search(top):
                found.add("/".join(self.around_coursework(top)))
        return found.union(*(names for names in numbered.values() if len(names - {""}) > 1))

    def is_unnamed(self, entry: Entry) -> bool:
        """Whether it is a loose file such as exercise.cu, which names nobody."""
        return is_loose(entry) and not any(self.around_coursework(entry.path))

    def is_one_submission(self, entries: list[Entry]) -> bool:
        work = list(filter(is_work, entries))
        if work and all(map(self.is_unnamed, work)):
            return True
        answers = [
            one
            for one in work
            if one.is_zip or EXERCISE_NAME.search(one.parts[-1]) or ANSWER_NAME.match(one.parts[-1])
        ]
        return any(one.parts[0].lower() in self.lessons for one in work) and not self.people(
            answers
        )

    def by_own_names(self, entries: list[Entry]) -> Reading:
        """A folder or zip is a student. Loose files have the name before or after the work's."""
        work = {entry.parts[0]: entry for entry in entries if is_work(entry)}
        loose = {name: self.around_coursework(name) for name in work if is_loose(work[name])}
        afters: dict[str, dict[str, str]] = defaultdict(dict)
        for name, (before, after) in loose.items():
            if before and after:
                afters[before][after] = name
        for names in afters.values():
            if len(names) > 1 and not self.hints.layout:
                first, second, *_ = names.values()
                raise unclear(
                    f"{first} and {second} may be one student's files, or two people's",
                    "a folder for each student",
                    "--layout folders, which takes them for two",
                )
        labels = {}
        for name, entry in work.items():
            before, after = loose.get(name, ("", ""))
            owner = f"{before} {after}".strip() if len(afters[before]) > 1 else before or after
            owner = owner or (name if entry.is_folder else stem(name))
            labels[name] = Label(owner, "", "" if entry.is_folder else name)
        return Reading("folders", labels)

    def inside(self, entries: list[Entry], name: str) -> list[Entry]:
        own = [entry for entry in entries if entry.parts[0] == name]
        if own[0].is_folder:
            return [replace(entry, parts=entry.parts[1:]) for entry in own if entry.parts[1:]]
        with contextlib.suppress(Unreadable):
            return self.unzipper.inside(own[0]) if own[0].is_zip else []
        return []

    def split(self, entries: list[Entry], folder: str, holds_students: bool) -> Roster | None:
        """None if `folder` seems to be one student's. A lone folder or zip may wrap the class."""
        names = {entry.parts[0]: entry for entry in entries}
        work = {entry.parts[0] for entry in entries if is_work(entry)}
        is_one = self.is_one_submission(entries)
        wants_folders = self.hints.layout == "folders"
        reading = None if is_one else read_names(names, work, folder, self.hints)
        may_wrap = not reading or reading.layout == "canvas"  # Its names are the least telling.
        if len(work) == 1 and may_wrap and (not is_one or wants_folders):
            (name,) = work
            wraps = WRAPPER.fullmatch(stem(name)) is not None
            inner = self.split(self.inside(entries, name), name, wraps)
            if inner and (not reading or (inner.layout in SERVICES and inner.students[1:])):
                return inner
        if reading:
            return gathered(entries, reading)
        if is_one or not work or self.hints.layout in SERVICES:
            return None
        if not holds_students and len(work if wants_folders else self.people(entries)) < 2:
            return None
        unnamed = [entry.path for entry in entries if self.is_unnamed(entry)]
        if unnamed and not holds_students and not wants_folders:
            cause = f"{folder} holds {unnamed[0]} like one student, and other work like a class"
            raise unclear(cause, "--layout folders", "--layout one")
        return gathered(entries, self.by_own_names(entries))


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
    splitter = Splitter(lessons, hints, Unzipper(stack))
    roster = None if hints.layout == "one" else splitter.split(entries, name, holds_students=True)
    if roster is None and hints.layout in SERVICES:
        raise UsageError(f"nothing in {path} is named as by {SERVICES[hints.layout]}")
    work = {entry.parts[0] for entry in entries if is_work(entry)}
    if roster is None and work:
        is_named = len(work) == 1 and not splitter.is_one_submission(entries)
        name = stem(work.pop() if is_named else name)
        roster = Roster("one", [Student(name, name, entries)])
    roster = roster or gathered(entries, Reading("folders", {}))
    roster.notes[:0] = notes
    return roster
