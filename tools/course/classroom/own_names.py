"""Reads the names that people gave to their own folders, zips and files."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection

from course.base.console import UsageError
from course.catalog.lessons import Lesson
from course.classroom.archives import Entry
from course.classroom.services import Hints, Label, Reading, unclear

SOURCE_SUFFIX = re.compile(r"(\.(cu|cpp|c))(\.(cu|txt))*$|(?<=exercise)\.txt$", re.IGNORECASE)
ARCHIVE_SUFFIX = re.compile(r"\.(zip|rar|7z|tar|tgz|tar\.\w+)$", re.IGNORECASE)
EXERCISE_NAME = re.compile(r"exc?erci[sc]e", re.IGNORECASE)
ANSWER_NAME = re.compile(r"(main|solution)\b", re.IGNORECASE)
OWN_NAME = re.compile(r"lessons|tests|tools|common|docs|build|submission\.zip", re.IGNORECASE)
VERSION = re.compile(
    r"(?i)\(\d+\)|(?<![^\W_])(?:old|new|final|draft|backup|bak|copy|fixed|try|attempt|version"
    r"|v(?=\d)|starter|template|handout|original)s?[ _-]*\d*(?![^\W_])"
)


def bare(name: str) -> str:
    """Its letters and digits alone, in one case."""
    return re.sub(r"[\W_]", "", name).casefold()


def is_work(entry: Entry) -> bool:
    """Whether it is in a folder, an archive or a source. A stray PDF or spreadsheet is not."""
    name = entry.parts[0]
    is_file = len(entry.parts) == 1 and entry.opener is not None
    return not is_file or bool(SOURCE_SUFFIX.search(name) or ARCHIVE_SUFFIX.search(name))


def is_loose(entry: Entry) -> bool:
    return not entry.is_folder and SOURCE_SUFFIX.search(entry.parts[0]) is not None


def stem(name: str) -> str:
    return ARCHIVE_SUFFIX.sub("", SOURCE_SUFFIX.sub("", name))


def one_or_two(first: str, second: str) -> UsageError:
    cause = f"{first} and {second} may be one student's work, or two people's"
    return unclear(
        cause, "one folder for each student", "--layout folders, which takes them for two"
    )


class OwnNames:
    def __init__(self, lessons: Collection[str]) -> None:
        self.lessons = {"lessons", *(lesson.lower() for lesson in lessons)}
        names = [*lessons, *(Lesson(lesson).slug for lesson in lessons)]
        words = [re.sub(r"[\W_]", ".?", name) for name in sorted(names, key=len, reverse=True)]
        words += [
            r"(?:lesson|ex|lab|hw)[ _-]*\d\d?",
            r"exc?erci[sc]e[ _-]*\d*",
            r"(?:main|solution)$",
        ]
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

    def authors(self, paths: Collection[str]) -> list[str]:
        """Where the paths of one exercise's files part, the names that may be people's."""
        shared = posixpath.commonpath(paths) if paths else ""
        found: dict[str, str] = {}
        for path in sorted(paths):
            top, _, below = path.removeprefix(shared).lstrip("/").partition("/")
            if not OWN_NAME.fullmatch(top) and (below or self.coursework.search(top)):
                words = VERSION.sub("", " ".join(self.around_coursework(top)))
                found.setdefault(bare(words), top)
        return [top for words, top in found.items() if words]

    def is_unnamed(self, entry: Entry) -> bool:
        """Whether it is a loose file such as exercise.cu, which names nobody."""
        return is_loose(entry) and not any(self.around_coursework(entry.path))

    def unnamed(self, entries: list[Entry]) -> list[str]:
        return [entry.path for entry in filter(self.is_unnamed, entries)]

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

    def read(self, entries: list[Entry], hints: Hints) -> Reading:
        """A folder or zip is a student. Loose files have the name before or after the work's."""
        work = {entry.parts[0]: entry for entry in entries if is_work(entry)}
        loose = {name: self.around_coursework(name) for name in work if is_loose(work[name])}
        afters: dict[str, dict[str, str]] = defaultdict(dict)
        for name, (before, after) in loose.items():
            if before and after:
                afters[before][after] = name
        for names in afters.values():
            if len(names) > 1 and not hints.layout:
                raise one_or_two(*list(names.values())[:2])
        labels = {}
        for name, entry in work.items():
            before, after = loose.get(name, ("", ""))
            owner = f"{before} {after}".strip() if len(afters[before]) > 1 else before or after
            owner = owner or (name if entry.is_folder else stem(name))
            labels[name] = Label(owner, "", "" if entry.is_folder else name)
        spellings: dict[str, str] = {}
        for label in labels.values():
            other = spellings.setdefault(
                re.sub(r" ?\(\d\)$", "", label.name).casefold(), label.name
            )
            if other != label.name and not hints.layout:
                raise one_or_two(other, label.name)
        return Reading("folders", labels)
