"""Reads the names that a course's service gives to students' work."""

import contextlib
import itertools
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from course.base.console import UsageError
from course.base.encoding import decode
from course.classroom.archives import Entry, Unreadable

SERVICES = {
    "canvas": "Canvas",
    "moodle": "Moodle",
    "blackboard": "Blackboard",
    "brightspace": "Brightspace",
    "github": "GitHub Classroom",
    "classroom50": "Classroom 50",
}
CANVAS_FILE = r"(?:(?:question_\d+_)?(?P<upload>\d+)_(?P<rest>.+\.\w+)|(?:text|link)\.html)"
# The most telling come first. Blackboard's `id` still starts with the assignment's title.
PATTERNS = [
    ("moodle", r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<rest>.*)"),
    ("blackboard", r"(?P<id>.+?_.+?)_attempt_(?P<sent>\d{4}(-\d\d){2,5})(_(?P<rest>.*)|\.\w+)?"),
    (
        "brightspace",
        r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<sent>((?! - ).)*\b20\d\d\b.*?)( - (?P<rest>.+))?",
    ),
    ("canvas", rf"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[a-z0-9]{{5}})_{CANVAS_FILE}"),
    # A team's name may end with a short number: team_2_4417_90211_exercise.cu.
    *(
        ("canvas", rf"((?P<name>.+?)_)??(?P<late>LATE_)?(?P<id>{digits})_{CANVAS_FILE}")
        for digits in (r"\d{3,}", r"\d+")
    ),
]
# These two name the folder around the repositories, which are TITLE-username.
FOLDERS = {"github": r"(.+)-submissions", "classroom50": r"(.+)_submissions_\d{4}[\dT_-]+"}
USUAL_FILE = re.compile(r"(exercise|main|solution|submission)\b|.*\.(?!cu$|zip$)\w+$|$", re.I)
DATES = ("%d %B %Y", "%B %d %Y", "%d %b %Y", "%b %d %Y", "%Y-%m-%d")


@dataclass(frozen=True)
class Label:
    """What one name says."""

    name: str
    id: str = ""  # The service's.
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


def unclear(cause: str, *options: str) -> UsageError:
    return UsageError(f"nobody was graded: {cause}. Settle it with {' or '.join(options)}.")


def moment(text: str) -> datetime | None:
    """Such as `Monday, 5 October 2026, 7:56 PM`, `Oct 5, 2026 756 PM` or `2026-10-05-19-56-31`."""
    if re.fullmatch(r"\d{4}(-\d\d){2,5}", text):
        text = f"{text[:10]} {text[11:13] or '00'}:{text[14:16] or '00'}:{text[17:] or '00'}"
    text = re.sub(r"^\w+day,|,", "", text).strip()
    text = re.sub(r" (\d\d?)[:_]?(\d\d)(:\d\d)? ?([AP]M)?$", r" \1:\2\3 \4", text).strip()
    for form in (f"{day} {time}" for day in DATES for time in ("%I:%M %p", "%H:%M", "%H:%M:%S")):
        with contextlib.suppress(ValueError):
            return datetime.strptime(text, form)
    return None


def label_of(name: str, layout: str) -> Label | None:
    for pattern in (pattern for own, pattern in PATTERNS if own == layout):
        if found := re.fullmatch(pattern, name, re.IGNORECASE):
            part = dict.fromkeys(("name", "sent", "upload", "late"), "") | found.groupdict("")
            who = f"anon_{part['id']}" if part["name"] == "anon" else part["name"] or part["id"]
            when, upload = moment(part["sent"]) if part["sent"] else None, int(part["upload"] or 0)
            return Label(who, part["id"], part["rest"], when, upload, bool(part["late"]))
    return None


def service_of(names: list[str], folder: str) -> str | None:
    """The one that named the folder, or else the one that fits most of the names."""
    for service, pattern in FOLDERS.items():
        if named := re.fullmatch(pattern, folder):
            start = f"{named[1]}-" if service == "github" else ""
            if any(name.startswith(start) for name in names):
                return service
    counts = {own: sum(label_of(name, own) is not None for name in names) for own, _ in PATTERNS}
    best = max(counts, key=counts.__getitem__)
    return best if 2 * counts[best] >= len(names) > 0 else None


def refuse_lookalikes(labels: Mapping[str, Label], layout: str, hints: Hints) -> None:
    """People also write names such as cs_4230_101_ana.zip, and pass on files from Moodle."""
    is_one_name = layout == "canvas" and len({label.name for label in labels.values()}) == 1
    is_one_name = is_one_name and not any(one.name == f"anon_{one.id}" for one in labels.values())
    first: dict[str, str] = {}
    for name, label in labels.items():
        other = labels[first.setdefault(label.id, name)]
        is_usual = label.rest != other.rest and all(map(USUAL_FILE.match, (label.rest, other.rest)))
        is_odd = label.name != other.name or (is_one_name and not is_usual)
        if is_odd and label is not other and not hints.is_enrolled(label.id):
            cause = f"{first[label.id]} and {name} may be one student's files, or two people's"
            raise unclear(cause, f"--layout {layout}", "--layout folders")


def refuse_mixture(names: Collection[str]) -> None:
    """These are taken for one student each, which would split those of another service."""
    first: dict[tuple[str, str], str] = {}
    for name, service in itertools.product(names, SERVICES):
        label = label_of(name, service)
        if label and (other := first.setdefault((service, label.id), name)) != name:
            cause = f"{other} and {name} may be one student's files from {SERVICES[service]}"
            raise unclear(cause, "a run for each download", "--layout")


def listed_users(tops: Mapping[str, Entry], layout: str) -> set[str]:
    """Blackboard's receipts begin `Name: Ana Lee (ana_lee)`, and scores.csv's rows with a user."""
    file, pattern = (r".*_attempt_[\d-]+\.txt", r"\A.*\((.+)\) *$")
    if layout != "blackboard":
        file, pattern = (r"scores\.csv", r'^"?([\w-]+)')
    users: set[str] = set()
    for entry in (entry for name, entry in tops.items() if re.fullmatch(file, name)):
        with contextlib.suppress(Unreadable):
            users.update(re.findall(pattern, decode(entry.read(1 << 20)), re.MULTILINE))
    return {user.casefold() for user in users}


def title_of(senders: list[str], joint: str, is_user: Callable[[str], bool]) -> str:
    """Each sender is a title, `joint` and a username, and both may hold `joint` too."""
    first = senders[0]
    starts = (first[:end] for end in range(1, len(first) - 1) if first[end] == joint)
    users = {
        title: [one[len(title) + 1 :] for one in senders]
        for title in starts
        if all(one.startswith(title + joint) for one in senders)
    }
    known = {title: sum(map(is_user, own)) for title, own in users.items()}
    best = [title for title in users if known[title] == max(known.values())]
    # With several students and no other sign, the title is all that their names share.
    if best[1:] and (not senders[1:] or known[best[0]]):
        choices = " or ".join(users[title][0] for title in best)
        options = (f"--title '{title}'" for title in best)
        raise unclear(f"the username in {first} may be {choices}", *options)
    numbered = best and all(re.match(rf"\d\d?{joint}.", one) for one in users[best[-1]])
    if not best or (numbered and not known[best[-1]]):  # Lab_1_ana and Lab_2_ana.
        cause = f"{first} and {senders[-1]} seem to be for different assignments"
        raise unclear(cause, "--title TITLE")
    return best[-1]


def read_names(
    tops: Mapping[str, Entry], folder: str, layout: str, hints: Hints
) -> tuple[dict[str, Label], str]:
    """A label for each name that the service gave, and the assignment's title if it is known."""
    labels = {name: label for name in tops if (label := label_of(name, layout))}
    title, joint = hints.title, "-" if layout in FOLDERS else "_"
    if layout in FOLDERS:
        for name, entry in tops.items():
            if entry.is_folder or entry.is_zip:
                sender = name if entry.is_folder else name[: -len(".zip")]
                labels[name] = Label(sender, sender, "" if entry.is_folder else "repository.zip")
        named = re.fullmatch(FOLDERS[layout], folder)
        if named and any(name.startswith(f"{named[1]}-") for name in labels):
            title = title or (named[1] if layout == "github" or "-" in named[1] else None)
    elif layout != "blackboard":
        if not hints.layout:
            refuse_lookalikes(labels, layout, hints)
        return labels, ""
    if labels and not title:
        listed, senders = listed_users(tops, layout), sorted({one.id for one in labels.values()})
        is_user = (lambda user: user.casefold() in listed) if listed else hints.is_enrolled
        title = title_of(senders, joint, is_user)
    return {
        name: replace(label, name=user, id=user)
        for name, label in labels.items()
        if (user := label.id.removeprefix(f"{title}{joint}")) != label.id
    }, title or ""
