"""Splits a class's folder or zip into students, by one layout for the whole download."""

import contextlib
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from course.base.console import UsageError
from course.catalog.lessons import Lesson
from course.classroom import archives
from course.classroom.archives import ARCHIVE_SUFFIX, SOURCE_SUFFIX, Entry
from course.classroom.services import (
    FOLDERS,
    SERVICES,
    Hints,
    Label,
    label_of,
    read_names,
    refuse_mixture,
    service_of,
    unclear,
)

LAYOUTS = SERVICES | {
    "folders": "a folder, zip or file for each student",
    "one": "one student's work",
}
WRAPPER = re.compile(r"(.*[ _-])?submissions|submission|class|students|downloads?", re.IGNORECASE)
CHECKOUT = re.compile(r"lessons|tests|tools|common|docs|build|submission\.zip", re.IGNORECASE)
Tops = dict[str, list[Entry]]  # The entries under each name at the top.


@dataclass
class Student:
    name: str
    id: str
    entries: list[Entry] = field(default_factory=list)
    late: bool = False  # The service says so.
    may_be_several: bool = False  # Nothing but a folder's name says that this is one person.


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


def stem(name: str) -> str:
    return ARCHIVE_SUFFIX.sub("", SOURCE_SUFFIX.sub("", name))


def by_top(entries: list[Entry]) -> Tops:
    tops: Tops = defaultdict(list)
    for entry in entries:
        tops[entry.parts[0]].append(entry)
    return dict(tops)


def work_in(tops: Tops) -> list[str]:
    """The folders, archives and sources. A stray PDF or spreadsheet is none."""
    return [name for name, own in tops.items() if stem(name) != name or own[0].is_folder]


class Splitter:
    def __init__(self, lessons: Collection[str], hints: Hints, stack: contextlib.ExitStack) -> None:
        self.hints, self.stack = hints, stack
        names = sorted([*lessons, *(Lesson(one).slug for one in lessons)], key=len, reverse=True)
        words = [re.sub(r"[\W_]", ".?", name) for name in names]
        words += [r"(?:lesson|ex|lab|hw)[ _-]*\d\d?|exc?erci[sc]e[ _-]*\d*|(?:main|solution)$"]
        self.coursework = re.compile(rf"(?i)(?<![^\W_])(?:{'|'.join(words)})(?![^\W_])")

    def owner(self, name: str) -> tuple[str, str]:
        """The words before and after those for the work, in a name like `Ana Díaz_exercise3.cu`."""
        before, *others = self.coursework.split(stem(name))
        after = re.sub(r"(?i)\(\d+\)|\bcopy\b|^[ _-]*\d\d?$", "", "".join(others))
        return before.strip(" _.-"), after.strip(" _.-")

    def names_nobody(self, name: str) -> bool:
        return CHECKOUT.fullmatch(name) is not None or not any(self.owner(name))

    def gathered(self, tops: Tops, labels: Mapping[str, Label], roster: Roster) -> Roster:
        """Gives each entry to its student, under a name that suggests no lesson by theirs."""
        students: dict[tuple[str, str], Student] = {}
        work = set(work_in(tops))
        if not self.hints.layout:
            refuse_mixture(sorted(one for one in work if one not in labels or not labels[one].id))
        for top, entries in tops.items():
            label = labels.get(top)
            is_for_another = label_of(top, "blackboard") and roster.layout == "blackboard"
            if label is None and (top not in work or self.names_nobody(top) or is_for_another):
                roster.notes.append(f"{top} is no student's work for this assignment: not used")
                continue
            if label is None:
                label = Label(stem(top), "", "" if entries[0].is_folder else top)
                roster.notes.append(f"{top} is not named like the others, and counts as a student")
            # Where --layout overrules a doubt, two names with one ID on Canvas stay apart.
            key = (label.id, label.name if roster.layout == "canvas" or not label.id else "")
            student = students.setdefault(key, Student(label.name, label.id or label.name))
            student.late |= label.late
            student.may_be_several = not label.id and not self.hints.layout
            for entry in entries:
                parts = tuple(filter(None, (label.rest, *entry.parts[1:]))) or entry.parts
                moved = replace(entry, parts=parts, sent=label.sent, upload=label.upload)
                student.entries.append(moved)
        namesakes = Counter(student.name for student in students.values())
        for student in students.values():
            if namesakes[student.name] > 1 and student.id != student.name:
                student.name += f" ({student.id})"
        roster.students = sorted(students.values(), key=lambda one: (one.name.casefold(), one.name))
        return roster

    def from_a_service(self, tops: Tops, folder: str) -> Roster | None:
        """Two sections' downloads, or one beside its own zip, are one class."""
        layout, work = self.hints.layout, work_in(tops)
        layout = layout or service_of(work, stem(folder))
        unnamed = [name for name in work if not (layout and label_of(name, layout))]
        for name in unnamed if layout not in FOLDERS else ():
            with contextlib.ExitStack() as stack:
                inner = by_top(archives.inside(tops[name], stack))
                own = self.hints.layout or service_of(work_in(inner), "")
                labels = [label_of(one, own or "") for one in work_in(inner)]
                # One student's ex_2_1_a.cu and ex_3_1_b.cu fit Canvas's form too.
                senders = {one.id for one in labels if one and (one.id[2:] or own != "canvas")}
                if senders and all(labels) and (own == layout or (len(senders) > 1 and not layout)):
                    self.stack.enter_context(stack.pop_all())
                    others = (one for top in tops if top != name for one in tops[top])
                    layout = own
                    tops = by_top([*others, *(one for each in inner.values() for one in each)])
        if layout is None:
            return None
        firsts = {name: own[0] for name, own in tops.items()}
        labels_by_name, title = read_names(firsts, stem(folder), layout, self.hints)
        roster = Roster(layout, [], title=title)
        return self.gathered(tops, labels_by_name, roster) if labels_by_name else None

    def by_own_names(self, tops: Tops) -> Roster:
        """A folder or zip is a student. Loose files have the name before or after the work's."""
        labels, signs = {}, {}
        for name in work_in(tops):
            is_folder = tops[name][0].is_folder
            owner = sign = name if is_folder else stem(name)
            if SOURCE_SUFFIX.search(name) and not is_folder:
                before, after = self.owner(name)
                owner = f"{before} {after}".strip()
                is_whole = before and self.coursework.search(stem(name))
                sign = before if is_whole else re.split(r"[ _.-]", owner)[0]
            if owner:
                labels[name] = Label(owner, "", "" if is_folder else name)
                signs[owner] = re.sub(r"[\W_]+", " ", f"{sign.casefold()} ")
        # Such as ana and Ana, ana and ana_resubmit, or the loose ana_saxpy.cu and ana_stride.cu.
        for first, second in itertools.permutations(() if self.hints.layout else signs, 2):
            is_sure = self.hints.is_enrolled(first) and self.hints.is_enrolled(second)
            if signs[second].startswith(signs[first]) and not is_sure:
                cause = f"{first} and {second} may be one student's work, or two people's"
                raise unclear(cause, "one folder for each student", "--layout folders, for two")
        return self.gathered(tops, labels, Roster("folders", []))

    def split(self, tops: Tops, folder: str, holds_students: bool) -> Roster | None:
        """None if `folder` is one student's. A lone folder or zip may wrap the class."""
        layout, work = self.hints.layout, work_in(tops)
        is_lone = len(work) == 1 and not self.names_nobody(work[0])
        service = service_of(work, stem(folder))
        if is_lone and service in (None, "canvas"):  # Canvas's names are the least telling.
            inner = by_top(archives.inside(tops[work[0]], self.stack))
            roster = self.split(inner, work[0], WRAPPER.fullmatch(stem(work[0])) is not None)
            is_class = roster and (
                roster.title or (roster.layout in SERVICES and roster.students[1:])
            )
            if roster and (is_class or not service):
                return roster
        # A teacher's solution.cu may lie beside a class.
        unnamed = [one for one in work if self.names_nobody(one) and stem(one) != "solution"]
        if unnamed and not holds_students and not layout:
            return None
        if layout != "folders" and (roster := self.from_a_service(tops, folder)):
            return roster
        named = [name for name in work if not self.names_nobody(name)]
        if layout in SERVICES or not work or (len(work) == 1 and not (holds_students and named)):
            return None
        is_numbered = any(re.match(r"\d\d?(?![^\W_])", name) for name in work)  # As lessons are.
        if not layout and (not named or (is_numbered and not holds_students)):
            return None
        if not layout and unnamed:
            cause = f"{folder} holds {unnamed[0]} like one student, and {named[0]} like a class"
            raise unclear(cause, "--layout folders", "--layout one")
        return self.by_own_names(tops)


def find_students(
    path: Path,
    lessons: Collection[str],
    stack: contextlib.ExitStack,
    hints: Hints,
    skip: Path | None = None,
) -> Roster:
    entries = archives.list_class(path, skip, stack)
    outside = [entry for entry in entries if entry.path.startswith(("../", "/"))]
    entries = [entry for entry in entries if entry not in outside]
    tops, name = by_top(entries), archives.tidy(path.resolve().name)
    splitter, work = Splitter(lessons, hints, stack), work_in(tops)
    roster = None if hints.layout == "one" else splitter.split(tops, name, holds_students=True)
    if roster is None and hints.layout in SERVICES:
        titled = f" with --title '{hints.title}'" if hints.title else ""
        raise UsageError(f"nothing in {path} is named as by {SERVICES[hints.layout]}{titled}")
    if roster is None:
        name = stem(work[0] if len(work) == 1 and not splitter.names_nobody(work[0]) else name)
        student = Student(name, name, entries, may_be_several=not hints.layout)
        roster = Roster("one", [student] if work else [])
    roster.notes[:0] = [f"{entry.path} {entry.problem}" for entry in outside]
    return roster
