"""Decides which of one student's files is their answer to each exercise."""

import contextlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from course.base.encoding import decode
from course.catalog.exercises import is_untouched
from course.catalog.lessons import Lesson
from course.classroom.archives import Entry, Unreadable, Unzipper
from course.classroom.roster import ARCHIVE_SUFFIX, EXERCISE_NAME, SOURCE_SUFFIX

MAX_SOURCE_BYTES = 256 * 1024
MAX_SOURCES = 200
MAX_NOTES = 20
# The course's own sources, which come along with a whole checkout.
COURSE_FOLDERS = {"common", "docs", "tests", "tools", "meson-private"}
COURSE_FILES = re.compile(r"(main|test|starter|solution)\b", re.IGNORECASE)
FUNCTION = re.compile(r"^\w[^\n(){};=]{0,80}?\b(\w+) ?\([^;{}]{0,400}\)\s*\{", re.MULTILINE)
FUNCTION_WEIGHT = 10  # Against 1 for a line.


@dataclass(frozen=True)
class Answer:
    path: str
    text: str
    well_named: bool = True


@dataclass
class Submission:
    student: str
    answers: dict[str, Answer] = field(default_factory=dict)  # By lesson.
    absent: dict[str, str] = field(default_factory=dict)  # By lesson: why there is no answer.
    notes: list[str] = field(default_factory=list)


def features(text: str) -> set[tuple[str, int]]:
    lines = {" ".join(line.split()) for line in text.splitlines()}
    functions = {(name, FUNCTION_WEIGHT) for name in FUNCTION.findall(text)}
    return functions | {(line, 1) for line in lines if len(line) > 20}


def words(name: str) -> str:
    """Turns `03_Grid Stride (1).cu` into ` 03 grid stride 1 cu `."""
    plain = unicodedata.normalize("NFKC", name).lower()
    return f" {' '.join(re.findall(r'[a-z]+|[0-9]+', plain))} "


class Sorter:
    """Knows every exercise by its starter, including those that are not being graded."""

    def __init__(self, starters: Mapping[str, str], graded: Collection[str]) -> None:
        self.starters = starters
        self.graded = list(graded)
        every = {lesson: features(text) for lesson, text in starters.items()}
        seen = Counter(feature for own in every.values() for feature in own)
        self.marks = {name: {one for one in own if seen[one] == 1} for name, own in every.items()}

    def by_name(self, parts: tuple[str, ...]) -> str | None:
        for part in map(words, reversed(parts)):
            for spelling in (lambda name: name, lambda name: Lesson(name).slug):
                if named := [name for name in self.starters if words(spelling(name)) in part]:
                    return max(named, key=len)
        return None

    def by_content(self, text: str) -> str | None:
        """Canvas calls six uploads exercise.cu to exercise-5.cu, in any order."""
        own = features(text)
        scores = {name: sum(w for _, w in own & marks) for name, marks in self.marks.items()}
        best = [name for name, score in scores.items() if score == max(scores.values()) > 1]
        return best[0] if len(best) == 1 else None

    def by_number(self, parts: tuple[str, ...]) -> str | None:
        """Takes "lesson 3" and "exercise03", but not the copies "exercise (1)" and "exercise-1"."""
        pattern = r"(?:^|lesson[ _-]*|ex(?:ercise)?(?:[ _]*|-(?=0)))(\d\d?)(?!\d)"
        for part in reversed(parts):
            if found := re.search(pattern, part, re.IGNORECASE):
                named = [name for name in self.starters if Lesson(name).number == int(found[1])]
                named = [name for name in named if name in self.graded] if named[1:] else named
                return named[0] if len(named) == 1 else None
        return None

    def place(self, parts: tuple[str, ...], answer: Answer) -> str | None:
        if not answer.well_named:  # A scratch file beside an exercise is not an answer to it.
            return self.by_name(parts[-1:]) or self.by_content(answer.text)
        # With one exercise set, a file with no other sign is for it, unless it is in a checkout.
        in_checkout = "lessons" in parts[-3:-2]
        only = self.graded[0] if len(self.graded) == 1 and not in_checkout else None
        return (
            self.by_name(parts[-2:])
            or self.by_content(answer.text)
            or self.by_name(parts)
            or self.by_number(parts)
            or only
        )

    def choose(self, lesson: str, found: list[Answer]) -> list[Answer]:
        """Drops repeats, then untouched starters and oddly named files if others remain."""
        found = sorted(found, key=lambda answer: (len(answer.path), answer.path), reverse=True)
        distinct = list({tuple(answer.text.split()): answer for answer in found}.values())
        starter = self.starters[lesson]
        edited = [a for a in distinct if not is_untouched(Lesson(lesson), a.text, starter)]
        return [answer for answer in edited if answer.well_named] or edited or distinct[:1]

    def gather(self, entries: list[Entry], notes: list[str]) -> dict[str, list[Answer]]:
        found: dict[str, list[Answer]] = defaultdict(list)
        sources = 0
        for entry in entries:
            name = entry.parts[-1]
            well_named = EXERCISE_NAME.search(name) is not None
            if is_part_of_the_course(entry.parts, well_named):
                continue
            if entry.problem:
                notes.append(f"{entry.path} {entry.problem}")
            elif entry.opener is None:
                continue
            elif ARCHIVE_SUFFIX.search(name):
                notes.append(f"{entry.path} is not opened: only zips are")
            elif not SOURCE_SUFFIX.search(name) or COURSE_FILES.match(name):
                if well_named or SOURCE_SUFFIX.search(name):
                    notes.append(f"{entry.path} is not an exercise file, and is not used")
            elif (sources := sources + 1) > MAX_SOURCES:
                notes.insert(0, f"only the first {MAX_SOURCES} source files were looked at")
                break
            else:
                try:
                    answer = Answer(entry.path, decode(entry.read(MAX_SOURCE_BYTES)), well_named)
                except Unreadable as error:
                    notes.append(f"{entry.path} {error}")
                    continue
                if lesson := self.place(entry.parts, answer):
                    found[lesson].append(answer)
                else:
                    notes.append(f"{entry.path} is ambiguous: nothing shows which lesson it is for")
        return found

    def sort(self, student: str, entries: list[Entry]) -> Submission:
        submission = Submission(student)
        with contextlib.ExitStack() as stack:
            found = self.gather(list(Unzipper(stack).expand(entries)), submission.notes)
        if len(submission.notes) > MAX_NOTES:
            submission.notes[MAX_NOTES:] = [f"and {len(submission.notes) - MAX_NOTES} more notes"]
        for lesson in self.graded:
            chosen = self.choose(lesson, found[lesson])
            if len(chosen) == 1:
                submission.answers[lesson] = chosen[0]
            elif chosen:
                paths = " and ".join(sorted(answer.path for answer in chosen[:5]))
                submission.absent[lesson] = f"ambiguous: {paths} differ, so none was graded"
            else:
                submission.absent[lesson] = "missing: no exercise.cu was found for it"
        return submission


def is_part_of_the_course(parts: tuple[str, ...], well_named: bool) -> bool:
    folders = [part.lower() for part in parts[:-1]]
    if "lessons" in folders[-2:-1]:
        return parts[-1].lower() == "main.cu"
    if re.search(r"(^|/)lessons/[^/]+/(exercise|steps/[^/]+)$", "/".join(folders)):
        return re.fullmatch(r"(main|starter|check)\.cu", parts[-1].lower()) is not None
    if well_named:
        return "tests" in folders or "course-cache" in folders
    return not COURSE_FOLDERS.isdisjoint(folders) or any(name.endswith(".p") for name in folders)
