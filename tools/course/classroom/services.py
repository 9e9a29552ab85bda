"""Reads the names that Canvas, Moodle, Blackboard and GitHub Classroom give to students' work.

One name can often be read in several ways, so each reader gets all of a download's names.
"""

import contextlib
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from course.base.console import UsageError
from course.base.encoding import decode
from course.classroom.archives import Entry, Unreadable

CANVAS_FILE = r"(?:(?P<file>\d+)_(?P<rest>.+)|(?:text|link)\.html)"
CANVAS_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]{{5}})_{CANVAS_FILE}")
CANVAS_QUIZ = re.compile(r"(?P<name>\D*?)_?(?P<id>\d+)_question_\d+_(?P<file>\d+)_(?P<rest>.+)")
CANVAS_NUMBERS = re.compile(rf"(?<![^_])(?=(?P<id>\d+)_{CANVAS_FILE}$)")
MOODLE = re.compile(r"(.+?)_(\d+)_assignsubmission_[a-z]+_?(.*)", re.IGNORECASE)
BLACKBOARD = re.compile(r"(.+?_.+?)_attempt_(\d{4}(?:-\d\d){2,5})(?:_(.*)|\.\w+)?", re.IGNORECASE)
WORK = re.compile(r"\.(cu|zip)\b", re.IGNORECASE)
USUAL_STEMS = {"", "exercise", "main", "solution", "submission"}
DATE = re.compile(r"20\d\d[01]\d[0-3]\d")

Names = Mapping[str, Entry]  # Each name at the top, and a file or folder that bears it.


@dataclass(frozen=True)
class Label:
    """What one name says."""

    name: str
    id: str
    rest: str = ""  # The file's name as the student gave it.
    sent: datetime | None = None
    upload: int = 0  # Later uploads have higher numbers.
    late: bool = False


@dataclass(frozen=True)
class Hints:
    """What is known besides the names."""

    layout: str | None = None
    title: str | None = None
    is_enrolled: Callable[[str], bool] = lambda _: False


@dataclass(frozen=True)
class Reading:
    layout: str
    labels: dict[str, Label]
    title: str = ""


def unclear(cause: str, *options: str) -> UsageError:
    return UsageError(f"nobody was graded: {cause}. Settle it with {' or '.join(options)}.")


def canvas_labels(text: str) -> list[Label]:
    """There are two if the student's name ends with a number, or the file's starts with one."""

    def label(found: re.Match[str], name: str, late: str | None) -> Label:
        upload = int(found["file"] or 0)
        return Label(
            name or found["id"], found["id"], found["rest"] or "", None, upload, bool(late)
        )

    if found := CANVAS_ANONYMOUS.fullmatch(text):
        return [label(found, f"anon_{found['id']}", found["late"])]
    if found := CANVAS_QUIZ.fullmatch(text):
        return [label(found, found["name"], None)]
    labels = []
    for found in list(CANVAS_NUMBERS.finditer(text))[:2]:
        before = text[: found.start()]
        name = re.sub(r"(^LATE|_LATE|_late)?_$", "", before)
        labels.append(label(found, name, before[len(name) : -1]))
    return labels


def canvas(names: Names, _folder: str, hints: Hints) -> Reading:
    ways = {name: labels for name in names if (labels := canvas_labels(name))}
    # The first two numbers are the IDs, unless one is too short for this download: Team_2_4417_...
    shortest = min([3, *(len(labels[0].id) for labels in ways.values() if not labels[1:])])
    chosen = {
        name: next((label for label in labels if len(label.id) >= shortest), labels[0])
        for name, labels in ways.items()
    }

    def is_convincing(label: Label) -> bool:
        is_long = len(label.id) >= 3 and label.upload >= 100
        is_usual = is_long or not label.rest or ".cu" in label.rest.lower()
        return hints.is_enrolled(label.id) or (is_usual and not DATE.fullmatch(label.id))

    is_canvas = hints.layout or any(map(is_convincing, chosen.values()))
    return Reading("canvas", chosen if is_canvas else {})


def doubt_about_canvas(labels: Mapping[str, Label], others: int, hints: Hints) -> str:
    """People also write names such as cs_4230_101_ana.zip."""
    by_id: dict[str, list[str]] = defaultdict(list)
    for name, label in labels.items():
        by_id[label.id].append(name)
    files = [label.rest.lower() for label in labels.values() if WORK.search(label.rest)]
    stems = {re.sub(r"\..*|[\W\d_]", "", file) for file in files} - USUAL_STEMS
    is_one_name = len({label.name for label in labels.values()}) == 1
    for number, names in by_id.items():
        if not names[1:] or hints.is_enrolled(number) or CANVAS_ANONYMOUS.fullmatch(names[0]):
            continue
        own = [labels[name] for name in names]
        if (
            others >= len(labels)
            or len({label.name for label in own}) > 1
            or (len({label.upload for label in own}) < len(own) and len(stems) > 1)
            # Canvas numbers a second file of the same name.
            or (is_one_name and (len(stems) > 1 or len(set(files)) < len(files)))
        ):
            return (
                f"{names[0]} and {names[1]} may be one student's files from Canvas, or two people's"
            )
    return ""


def moodle(names: Names, _folder: str, _hints: Hints) -> Reading:
    found = filter(None, map(MOODLE.fullmatch, names))
    return Reading("moodle", {one[0]: Label(one[1], one[2], one[3]) for one in found})


def refuse_shared_ids(labels: Mapping[str, Label]) -> None:
    """Files that were once in Moodle keep its names when they are sent to another service."""
    first: dict[str, Label] = {}
    for label in labels.values():
        if (other := first.setdefault(label.id, label)).name != label.name:
            cause = f"{other.name} and {label.name} have the same ID, if Moodle named their files"
            raise unclear(cause, "--layout and the service's name")


def blackboard(names: Names, _folder: str, _hints: Hints) -> Reading:
    """Each label still has the title before the username."""
    labels = {}
    for found in filter(None, map(BLACKBOARD.fullmatch, names)):
        with contextlib.suppress(ValueError):
            year, month, day, hour, minute, second, *_ = *map(int, found[2].split("-")), 0, 0, 0
            sent = datetime(year, month, day, hour, minute, second)
            labels[found[0]] = Label(found[1], found[1], found[3] or "", sent)
    return Reading("blackboard", labels)


def titles_in_receipts(labels: Mapping[str, Label], names: Names) -> set[str]:
    """Blackboard adds a .txt for each attempt, which begins `Name: Ana Lee (ana_lee)`."""
    titles = set()
    for name, label in labels.items():
        if not label.rest and name.endswith(".txt"):
            with contextlib.suppress(Unreadable):
                user = re.match(r".*\((.+)\) *\n", decode(names[name].read(1 << 20)))
                if user and label.id.endswith(f"_{user[1]}"):
                    titles.add(label.id.removesuffix(f"_{user[1]}"))
    return titles


def shared_starts(texts: Collection[str], separator: str) -> list[str]:
    """What all could have as a title, from the shortest."""
    first = min(texts)
    starts = (first[:end] for end in range(1, len(first) - 1) if first[end] == separator)
    return [start for start in starts if all(text.startswith(start + separator) for text in texts)]


def blackboard_title(labels: Mapping[str, Label], names: Names, hints: Hints) -> str:
    senders = sorted({label.id for label in labels.values()})
    stated, titles = sorted(titles_in_receipts(labels, names)), shared_starts(senders, "_")
    cause = f"{senders[0]} and {senders[-1]} seem to be for different assignments"
    mixed = unclear(cause, "--title TITLE")
    if not titles or not set(stated) <= set(titles) or stated[1:]:
        raise mixed
    enrolled = {
        title: sum(hints.is_enrolled(sender[len(title) + 1 :]) for sender in senders)
        for title in titles
    }
    best = stated or [title for title in titles if enrolled[title] == max(enrolled.values())]
    # With several students and no other sign, the title is all that their names share.
    if best[1:] and (not senders[1:] or enrolled[best[0]]):
        users = " or ".join(senders[0][len(title) + 1 :] for title in best)
        options = (f"--title '{title}'" for title in best)
        raise unclear(f"the username in {senders[0]} may be {users}", *options)
    numbers = [re.match(r"(\d\d?)_.", sender[len(best[-1]) + 1 :]) for sender in senders]
    if not stated and not enrolled[best[-1]] and all(numbers):  # Lab_1_ana and Lab_2_ana.
        raise mixed
    return best[-1]


def github(names: Names, folder: str, hints: Hints) -> Reading:
    named = re.fullmatch(r"(.+)-submissions(\.zip)?", folder)
    slug = hints.title or (named and named[1]) or ""
    if not slug and hints.layout and len(names) > 1:
        slug = "".join(shared_starts(names, "-")[-1:])
    labels = {}
    for name, entry in names.items():
        if slug and name.startswith(f"{slug}-") and (entry.is_folder or entry.is_zip):
            user = name[len(slug) + 1 : None if entry.is_folder else -len(".zip")]
            labels[name] = Label(user, user, "" if entry.is_folder else "repository.zip")
    return Reading("github", labels, slug)


# Where two fit equally many names, the earlier is the more telling.
READERS = {"moodle": moodle, "blackboard": blackboard, "github": github, "canvas": canvas}
SERVICES = {
    "canvas": "Canvas",
    "moodle": "Moodle",
    "blackboard": "Blackboard",
    "github": "GitHub Classroom",
}


def senders_in(names: Names, work: Collection[str], hints: Hints) -> int:
    """How many students these are from, if a service named all of the work."""
    readings = (
        read(names, "", replace(hints, layout=None)) for read in (moodle, blackboard, canvas)
    )
    labels = next((one.labels for one in readings if work and one.labels.keys() >= set(work)), {})
    # A student's own ex_2_1_a.cu and ex_3_1_b.cu fit Canvas's form too.
    return len({one.id for name, one in labels.items() if one.id[2:] or MOODLE.fullmatch(name)})


def read_names(names: Names, work: Collection[str], folder: str, hints: Hints) -> Reading | None:
    """The service that named these, if one did. `work` are the folders, archives and sources."""
    readers = [read for layout, read in READERS.items() if hints.layout in (None, layout)]
    readings = [read(names, folder, hints) for read in readers]
    best = max(
        readings, key=lambda one: (len(one.labels.keys() & work), bool(one.labels)), default=None
    )
    if best is None or not best.labels:
        return None
    for other in readings:
        if strays := sorted((other.labels.keys() & work) - best.labels.keys()):
            raise unclear(
                f"{min(best.labels)} is named as by {SERVICES[best.layout]}, but {strays[0]} as "
                f"by {SERVICES[other.layout]}",
                *(f"--layout {layout}" for layout in (best.layout, other.layout, "folders")),
            )
    if best.layout == "moodle" and not hints.layout:
        refuse_shared_ids(best.labels)
    if best.layout == "canvas" and not hints.layout:
        others = len(set(work) - best.labels.keys())
        if doubt := doubt_about_canvas(best.labels, others, hints):
            raise unclear(doubt, "--layout canvas", "--layout folders")
        if others > len(best.labels) and not any(
            hints.is_enrolled(label.id) for label in best.labels.values()
        ):
            return None
    if best.layout != "blackboard":
        return best
    title = hints.title or blackboard_title(best.labels, names, hints)
    labels = {
        name: replace(label, name=user, id=user)
        for name, label in best.labels.items()
        if (user := label.id.removeprefix(f"{title}_")) != label.id
    }
    if not labels:
        raise UsageError(f"no name starts with --title '{title}': one is {min(best.labels)}")
    return Reading(best.layout, labels, title)
