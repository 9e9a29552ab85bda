"""Decides which of one student's files is their answer to each exercise."""

import contextlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from course.base.encoding import decode
from course.catalog.exercises import is_untouched
from course.catalog.lessons import Lesson
from course.classroom.archives import Entry, Unreadable, Unzipper
from course.classroom.own_names import ANSWER_NAME, ARCHIVE_SUFFIX, EXERCISE_NAME, SOURCE_SUFFIX
from course.classroom.roster import Student

MAX_SOURCE_BYTES = 256 * 1024
MAX_SOURCES = 200
MAX_NOTES = 20
# The course's own sources, which come along with a whole checkout.
COURSE_FOLDERS = {"common", "docs", "tests", "tools", "meson-private"}
COURSE_FILES = re.compile(r"(test|starter|check)\b", re.IGNORECASE)
OWN_PLACES = re.compile(
    r"(^|/)(tests/released/|course-cache/|exercise/(starter|check)\.cu$|steps/[^/]+/main\.cu$)"
)
MAIN = re.compile(r"\bint\s+main\s*\(")
FUNCTION = re.compile(r"^\w[^\n(){};=]{0,80}?\b(\w+) ?\([^;{}]{0,400}\)\s*\{", re.MULTILINE)
FUNCTION_WEIGHT = 10  # Against 1 for a line.


@dataclass(frozen=True)
class Answer:
    path: str
    text: str
    well_named: bool = True
    sent: datetime | None = None
    upload: int = 0

    @property
    def is_meant(self) -> bool:
        """Whether its name shows that it is no scratch file."""
        return self.well_named or ANSWER_NAME.match(self.path.rpartition("/")[2]) is not None


@dataclass
class Submission:
    student: str
    answers: dict[str, Answer] = field(default_factory=dict)  # By lesson.
    absent: dict[str, str] = field(default_factory=dict)  # By lesson: why there is no answer.
    notes: list[str] = field(default_factory=list)
    id: str = ""
    sent: datetime | None = None  # When the last of its answers was.
    late: bool = False  # The service says so.
    extension: datetime | None = None  # A due date of the student's own.
    aliases: set[str] = field(default_factory=set)  # What the gradebook calls the student.
    files: dict[str, list[str]] = field(default_factory=dict)  # By lesson, graded or not.
    rivals: list[list[Answer]] = field(default_factory=list)  # Different answers to one lesson.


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

    def is_a_lessons_program(self, parts: tuple[str, ...], text: str) -> bool:
        """A main.cu is an answer if it has no main(), or has an exercise's function elsewhere."""
        if not parts[-1].lower().startswith("main.") or not MAIN.search(text):
            return False
        functions = {(name, FUNCTION_WEIGHT) for name in FUNCTION.findall(text)}
        is_beside_its_page = "lessons" in map(str.lower, parts[-3:-2])
        return is_beside_its_page or not any(functions & marks for marks in self.marks.values())

    def place(self, parts: tuple[str, ...], answer: Answer) -> str | None:
        if not answer.is_meant:
            # A scratch file beside an exercise is not an answer to it.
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

    def effort(self, lesson: str, answer: Answer) -> int:
        """0 for the starter, 1 for the starter with other comments, and 2 for more."""
        starter = self.starters[lesson]
        if is_untouched(Lesson(lesson), answer.text, starter):
            return 0
        return 1 if code_of(answer.text) == code_of(starter) else 2

    def choose(self, lesson: str, found: list[Answer]) -> list[Answer]:
        """The best answers that differ. docs/teaching.md gives the order."""

        def rank(one: Answer) -> tuple[datetime, int, bool, int, bool]:
            effort = self.effort(lesson, one)
            return one.sent or datetime.min, effort, one.is_meant, one.upload, one.well_named

        top = max(map(rank, found), default=None)
        best = [answer for answer in found if rank(answer) == top]
        best.sort(key=lambda answer: (len(answer.path), answer.path), reverse=True)
        distinct = list({tuple(answer.text.split()): answer for answer in best}.values())
        return distinct if top and top[1] == 2 else distinct[-1:]

    def passed_over(self, lesson: str, chosen: Answer, found: list[Answer]) -> list[str]:
        """A note on work that lost to another file. An attempt that was improved on needs none."""
        others = [
            one
            for one in found
            if one.is_meant and self.effort(lesson, one) == 2
            if code_of(one.text) != code_of(chosen.text)
        ]
        if others and self.effort(lesson, chosen) < 2:
            return [f"the latest attempt has the starter of {lesson}, and an earlier one an answer"]
        paths = [one.path for one in others if one.sent == chosen.sent]
        return [f"{chosen.path} is graded, and not {path}" for path in paths[:1]]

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
                    text = decode(entry.read(MAX_SOURCE_BYTES))
                except Unreadable as error:
                    notes.append(f"{entry.path} {error}")
                    continue
                answer = Answer(entry.path, text, well_named, entry.sent, entry.upload)
                if self.is_a_lessons_program(entry.parts, text):
                    sources -= 1
                elif lesson := self.place(entry.parts, answer):
                    found[lesson].append(answer)
                else:
                    notes.append(f"{entry.path} is ambiguous: nothing shows which lesson it is for")
        return found

    def sort(self, student: Student) -> Submission:
        submission = Submission(student.name, id=student.id, late=student.late)
        with contextlib.ExitStack() as stack:
            found = self.gather(list(Unzipper(stack).expand(student.entries)), submission.notes)
        if len(submission.notes) > MAX_NOTES:
            submission.notes[MAX_NOTES:] = [f"and {len(submission.notes) - MAX_NOTES} more notes"]
        submission.files = {lesson: [one.path for one in own] for lesson, own in found.items()}
        latest = max(filter(None, (entry.sent for entry in student.entries)), default=None)
        for lesson in self.graded:
            chosen = self.choose(lesson, found[lesson])
            if len(chosen) == 1:
                submission.answers[lesson] = chosen[0]
                submission.notes += self.passed_over(lesson, chosen[0], found[lesson])
                if (sent := chosen[0].sent) != latest:
                    remark = f"the latest attempt has no {lesson}, so that of {sent} is graded"
                    submission.notes.append(remark)
            elif chosen:
                paths = " and ".join(sorted(answer.path for answer in chosen[:5]))
                submission.absent[lesson] = f"ambiguous: {paths} differ, so none was graded"
                submission.rivals.append(chosen)
            else:
                submission.absent[lesson] = "missing: no exercise.cu was found for it"
        times = (answer.sent for answer in submission.answers.values())
        submission.sent = max(filter(None, times), default=latest)
        return submission


def code_of(text: str) -> list[str]:
    return re.sub(r"//.*|/\*[\s\S]*?\*/", " ", text).split()


def is_part_of_the_course(parts: tuple[str, ...], well_named: bool) -> bool:
    folders, path = [part.lower() for part in parts[:-1]], "/".join(parts).lower()
    if OWN_PLACES.search(path):
        return True
    if "lessons" in folders[-2:-1]:
        return False
    if well_named and SOURCE_SUFFIX.search(parts[-1]):
        return "tests" in folders
    return not COURSE_FOLDERS.isdisjoint(folders) or any(name.endswith(".p") for name in folders)
