"""Decides which of one student's files is their answer to each exercise."""

import contextlib
import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from course.base.console import CourseError, Progress
from course.base.encoding import decode, read_text
from course.catalog.exercises import HEADER_SUFFIXES, is_untouched
from course.catalog.lessons import Lesson, all_exercises
from course.classroom.archives import (
    ARCHIVE_SUFFIX,
    MAX_SOURCE_BYTES,
    SOURCE_SUFFIX,
    Entry,
    Unreadable,
    Unzipper,
)
from course.classroom.headers import SentHeaders
from course.classroom.roster import Roster, Student, find_students
from course.classroom.services import Hints

EXERCISE_NAME = re.compile(r"exc?erci[sc]e", re.IGNORECASE)
ANSWER_NAME = re.compile(r"(main|solution)\b", re.IGNORECASE)
PLAIN_NAME = re.compile(r"(exercise|main|solution)(-\d+)?\.cu", re.IGNORECASE)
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
    headers: tuple[tuple[str, str], ...] = ()  # Paths and texts, where those are not the course's.
    sent: datetime | None = None
    upload: int = 0

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def is_meant(self) -> bool:
        """Whether its name shows that it is no scratch file."""
        return bool(EXERCISE_NAME.search(self.name) or ANSWER_NAME.match(self.name))

    @property
    def rank(self) -> tuple[bool, bool, int, int, bool, int]:
        """Within one attempt. docs/teaching.md gives the order."""
        is_plain, zips = (
            PLAIN_NAME.fullmatch(self.name) is not None,
            self.path.lower().count(".zip/"),
        )
        is_exercise = EXERCISE_NAME.search(self.name) is not None
        return is_plain, self.is_meant, self.upload, -zips, is_exercise, -self.path.count("/")


@dataclass
class Submission:
    student: str
    # By lesson: the different answers in the latest attempt that has one, the likeliest first.
    answers: dict[str, list[Answer]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    id: str = ""
    unsure: dict[str, str] = field(default_factory=dict)  # By lesson: why it can have no mark.
    unread: dict[str, str] = field(default_factory=dict)  # By lesson: why it may deserve more.
    late: bool = False  # The service says so.
    sent: datetime | None = None  # This and the rest come from the gradebook.
    due: datetime | None = None  # The student's own.
    has_worksheet: bool = False
    aliases: set[str] = field(default_factory=set)


def starters() -> dict[str, str]:
    return {lesson.name: read_text(lesson.starter) for lesson in all_exercises()}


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
        if not answer.headers and is_untouched(Lesson(lesson), answer.text, starter):
            return 0
        return 2 if answer.headers or code_of(answer.text) != code_of(starter) else 1

    def defines(self, lesson: str, text: str) -> bool:
        """Whether a text has all the functions that are this exercise's alone."""
        own = {mark for mark in self.marks[lesson] if mark[1] == FUNCTION_WEIGHT}
        return bool(own) and own <= features(text)

    def read(self, entry: Entry) -> tuple[Answer, str] | None:
        """A file as an answer, with its lesson. None if it is plainly none."""
        name = entry.parts[-1]
        if entry.problem:
            raise Unreadable(entry.problem)
        if entry.opener is None:
            return None
        if ARCHIVE_SUFFIX.search(name):
            raise Unreadable("is not opened: only zips are")
        is_source = SOURCE_SUFFIX.search(name) and not COURSE_FILES.match(name)
        if not is_source and Path(name).suffix.lower() in ("", ".txt"):
            with contextlib.suppress(Unreadable):
                text = decode(entry.read(MAX_SOURCE_BYTES))
                is_source = any(self.defines(lesson, text) for lesson in self.starters)
        if not is_source:
            is_named = (
                EXERCISE_NAME.search(name) or self.by_name((name,)) or self.by_number((name,))
            )
            if is_named or SOURCE_SUFFIX.search(name):
                raise Unreadable("is not an exercise file, and is not used")
            return None
        answer = Answer(
            entry.path, decode(entry.read(MAX_SOURCE_BYTES)), (), entry.sent, entry.upload
        )
        if self.is_a_lessons_program(entry.parts, answer.text):
            return None
        if (lesson := self.place(entry.parts, answer)) is None:
            raise Unreadable("is ambiguous: nothing shows which lesson it is for")
        return answer, lesson

    def gather(self, entries: list[Entry]) -> tuple[list[tuple[Answer, str]], list[Entry]]:
        """The answers, and the files that could not be used, each with its problem."""
        found, unused = list[tuple[Answer, str]](), []
        for entry in entries:
            well_named = EXERCISE_NAME.search(entry.parts[-1]) is not None
            if is_part_of_the_course(entry.parts, well_named) or entry.path.endswith(
                HEADER_SUFFIXES
            ):
                continue
            try:
                if len(found) == MAX_SOURCES:
                    raise Unreadable(f"is past the limit of {MAX_SOURCES} source files")
                found += filter(None, [self.read(entry)])
            except Unreadable as error:
                unused.append(replace(entry, problem=str(error)))
        return found, unused

    def choose(self, lesson: str, found: list[Answer], student: Student, into: Submission) -> None:
        def standing(one: Answer) -> tuple[datetime, int]:
            return one.sent or datetime.min, self.effort(lesson, one)

        def work(one: Answer) -> object:
            return tuple(one.text.split()), one.headers

        top = max(map(standing, found))
        latest = sorted((one for one in found if standing(one) == top), key=lambda one: one.path)
        latest.sort(key=lambda one: one.rank, reverse=True)
        first, rivals = latest[0], dict[object, Answer]()
        for one in latest if top[1] == 2 else latest[:1]:
            # The same file again is no later than it was the first time.
            times = (other.sent for other in found if other.sent and work(other) == work(one))
            rivals.setdefault(work(one), replace(one, sent=min(times, default=None)))
            is_level = one.rank == first.rank or not PLAIN_NAME.fullmatch(first.name)
            is_apart = (is_level and work(one) != work(first)) or not are_together(one, first)
            if student.may_be_several and is_apart:
                both = f"{first.path} and {one.path}"
                into.unsure[lesson] = f"{both} may be two students' work, or two versions"
        into.answers[lesson] = list(rivals.values())
        if top[1] < 2 and any(self.effort(lesson, one) == 2 for one in found):
            into.unsure[lesson] = "the latest attempt has the starter, and an earlier one an answer"
        elif any(one.sent and one.sent > top[0] for one in student.entries):
            into.notes.append(f"the latest attempt has no {lesson}, so that of {top[0]} is graded")

    def sort(self, student: Student) -> Submission:
        submission = Submission(student.name, id=student.id, late=student.late)
        with contextlib.ExitStack() as stack:
            entries = list(Unzipper(stack).expand(student.entries))
            found, unused = self.gather(entries)
            sent = SentHeaders(entries)
            for lesson in self.graded:
                own = [one for one, placed in found if placed == lesson]
                if not any(self.effort(lesson, one) == 2 for one in own):  # One file may hold two.
                    own += [
                        one for one, at in found if at != lesson and self.defines(lesson, one.text)
                    ]
                own = [with_headers(lesson, one, sent) for one in own]
                since = max(filter(None, (one.sent for one in own)), default=datetime.min)
                doubtful = [one for one in unused if not own or may_hold_an_answer(one.parts[-1])]
                if own:
                    self.choose(lesson, own, student, submission)
                    first = submission.answers[lesson][0]
                    doubtful += sent.passed_over(lesson, first.text, dict(first.headers))
                for entry in (one for one in doubtful if (one.sent or since) >= since):
                    submission.unread.setdefault(lesson, f"{entry.path} {entry.problem}")
        submission.notes += [f"{entry.path} {entry.problem}" for entry in unused[:MAX_NOTES]]
        submission.notes += [f"and {len(unused) - MAX_NOTES} more"] * (len(unused) > MAX_NOTES)
        return submission


def with_headers(lesson: str, answer: Answer, sent: SentHeaders) -> Answer:
    own, times = sent.of(lesson, answer.path, answer.text)
    latest = max(filter(None, (answer.sent, *times)), default=None)
    return replace(answer, headers=tuple(sorted(own.items())), sent=latest)


def may_hold_an_answer(name: str) -> bool:
    is_meant = SOURCE_SUFFIX.search(name) and Answer(name, "").is_meant
    return bool(is_meant or ARCHIVE_SUFFIX.search(name))


def collect(
    path: Path, lessons: list[str], out: Path, hints: Hints
) -> tuple[Roster, list[Submission]]:
    sorter = Sorter(starters(), lessons)
    submissions: list[Submission] = []
    with contextlib.ExitStack() as stack, Progress("Reading submissions") as progress:
        roster = find_students(path, list(sorter.starters), stack, hints, skip=out)
        for student in roster.students:
            progress.update(f"[{len(submissions) + 1}/{len(roster.students)}]")
            submissions.append(sorter.sort(student))
    if not submissions:
        lines = [f"{path} holds no student's folder or zip.", *roster.notes[:5]]
        raise CourseError("\n".join(lines))
    return roster, submissions


def are_together(first: Answer, second: Answer) -> bool:
    """Whether one lies in the other's folder or below it. ana/ and bo/ do not."""
    usual = r"(?i)submission[^/]*\.zip/|(lessons/)?\d\d-[\w-]+/(?=[^/]*$)|[^/]*$"
    shorter, longer = sorted((re.sub(usual, "", one.path) for one in (first, second)), key=len)
    return longer.startswith(shorter)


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
