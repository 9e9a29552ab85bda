"""Splits a class's folder or zip into students, however the download named things."""

import contextlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from course.base.console import UsageError
from course.catalog.lessons import Lesson
from course.classroom.archives import Entry, Unreadable, Unzipper, list_folder, list_zip, tidy

# How learning platforms rename a student's file or folder.
PLATFORM_NAMES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<rest>.*)",  # Moodle
        r"(?P<name>.+?)_?(?P<id>\d+)_question_\d+_\d+_(?P<rest>.+)",  # A Canvas quiz
        r"(?P<name>.+?)_(?:late_)?(?P<id>\d{3,})_\d{3,}_(?P<rest>.+)",  # Canvas
        r"(?P<name>.+?)_(?:late_)?(?P<id>\d+)_\d+_(?P<rest>.+\.cu(?:\.txt)?)",
        r"(?P<name>.+?)_(?:late_)?(?P<id>\d+)_(?P<rest>(?:text|link)\.html)",
        r"(?:late_)?(?P<name>(?P<id>\d{3,}))_\d{3,}_(?P<rest>.+)",  # Canvas, anonymous
        r".+?_(?P<name>(?P<id>[^_]+))_attempt_[\d-]+_?(?P<rest>.*)",  # Blackboard
    )
]
SOURCE_SUFFIX = re.compile(r"(\.(cu|cpp|c))(\.(cu|txt))*$|(?<=exercise)\.txt$", re.IGNORECASE)
ARCHIVE_SUFFIX = re.compile(r"\.(zip|rar|7z|tar|tgz|tar\.\w+)$", re.IGNORECASE)
EXERCISE_NAME = re.compile(r"exc?erci[sc]e", re.IGNORECASE)
COURSEWORK = r"(lesson|ex|lab|hw)?[ _-]*\d\d?(?!\d)|exercise|(lessons|tests|build|submission.zip)$"
WRAPPER = re.compile(r"submissions?|class|students|downloads?", re.IGNORECASE)


@dataclass
class Student:
    name: str
    entries: list[Entry] = field(default_factory=list)


def platform_name(name: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(name) for pattern in PLATFORM_NAMES)), None)


def below(entries: list[Entry]) -> list[Entry]:
    return [replace(entry, parts=entry.parts[1:]) for entry in entries if len(entry.parts) > 1]


def top_names(entries: list[Entry]) -> set[str]:
    """The folders, archives and sources at the top. A stray PDF or spreadsheet does not count."""
    return {entry.parts[0] for entry in entries if is_work(entry) or platform_name(entry.parts[0])}


def is_work(entry: Entry) -> bool:
    name = entry.parts[0]
    is_file = len(entry.parts) == 1 and entry.opener is not None
    return not is_file or bool(SOURCE_SUFFIX.search(name) or ARCHIVE_SUFFIX.search(name))


def people(entries: list[Entry], lessons: Collection[str]) -> set[str]:
    """The names at the top that hold an exercise or a zip, and are not named for coursework."""
    slugs = [re.sub(r"\W", ".?", Lesson(lesson).slug) for lesson in lessons]
    coursework = re.compile("|".join([COURSEWORK, *slugs]), re.IGNORECASE)
    return {
        entry.parts[0]
        for entry in entries
        if (entry.is_zip or EXERCISE_NAME.search(entry.parts[-1]))
        and not coursework.match(entry.parts[0])
    }


def is_one_submission(entries: list[Entry], lessons: Collection[str]) -> bool:
    own = {"lessons", *(lesson.lower() for lesson in lessons)}
    return any(name.lower() in own for name in top_names(entries)) and not people(entries, lessons)


def is_a_class(entries: list[Entry], lessons: Collection[str]) -> bool:
    return any(map(platform_name, top_names(entries))) or len(people(entries, lessons)) > 1


def unwrap(entries: list[Entry], lessons: Collection[str], unzipper: Unzipper) -> list[Entry]:
    """Steps into a lone folder or zip if the class is inside, but not if it is one student's."""
    names = top_names(entries)
    if len(names) != 1 or is_a_class(entries, lessons) or is_one_submission(entries, lessons):
        return entries
    lone = [entry for entry in entries if entry.parts[0] in names]
    try:
        inner = unzipper.inside(lone[0]) if lone[0].is_zip and not below(lone) else below(lone)
    except Unreadable:
        return entries
    inner = unwrap(inner, lessons, unzipper)
    wraps = WRAPPER.fullmatch(ARCHIVE_SUFFIX.sub("", names.pop()))
    if is_a_class(inner, lessons) or (wraps and inner and not is_one_submission(inner, lessons)):
        return inner
    return entries


def owner(entry: Entry, lessons: Collection[str]) -> tuple[str, str]:
    """The name and the platform's number of the student who sent this."""
    top = entry.parts[0]
    if renamed := platform_name(top):
        return renamed["name"], renamed["id"]
    if len(entry.parts) > 1 or not SOURCE_SUFFIX.search(top):
        return ARCHIVE_SUFFIX.sub("", top), ""
    # A loose file, such as "Ana Díaz_exercise3.cu" or "ana-03-grid-stride.cu".
    stem = SOURCE_SUFFIX.sub("", top)
    endings = "|".join([*map(re.escape, lessons), r"exercise", r"(?:lesson|ex|lab)[ _-]*\d"])
    return re.sub(rf"(?i)(?<=.)[ _.-]+(?:{endings}).*", "", stem), ""


def without_owner(entry: Entry) -> Entry:
    """The entry as the student named it, so that their name or number suggests no lesson."""
    top = entry.parts[0]
    if renamed := platform_name(top):
        first = renamed["rest"]
    else:
        first = top if len(entry.parts) == 1 else ""
    return replace(entry, parts=tuple(filter(None, (first, *entry.parts[1:]))) or entry.parts)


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
    path: Path, lessons: Collection[str], stack: contextlib.ExitStack, skip: Path | None = None
) -> tuple[list[Student], list[str]]:
    """Returns the students by name, and notes on what belongs to none of them."""
    entries = list_class(path, skip, stack)
    outside = ("../", "/")
    notes = [f"{entry.path} {entry.problem}" for entry in entries if entry.path.startswith(outside)]
    entries = [entry for entry in entries if not entry.path.startswith(outside)]
    entries = unwrap(entries, lessons, Unzipper(stack))
    if is_one_submission(entries, lessons):
        return [Student(tidy(ARCHIVE_SUFFIX.sub("", path.resolve().name)), entries)], notes
    groups: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in entries:
        if is_work(entry) or platform_name(entry.parts[0]):
            groups[owner(entry, lessons)].append(without_owner(entry))
        else:
            notes.append(f"{entry.path} is no student's folder, zip or source, and is not used")
    namesakes = Counter(name for name, _ in groups)
    students = [
        Student(f"{name} ({number})" if namesakes[name] > 1 and number else name, own)
        for (name, number), own in groups.items()
    ]
    return sorted(students, key=lambda student: (student.name.casefold(), student.name)), notes
