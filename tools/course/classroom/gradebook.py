"""Matches students to a gradebook's rows by their IDs, and fills in one column."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from course.base.console import UsageError
from course.classroom.exports import Column, Member, number, position, read_export
from course.classroom.marks import Graded
from course.classroom.own_names import bare
from course.classroom.services import SERVICES
from course.classroom.sheet import tidied
from course.classroom.submissions import Submission

OTHER_IDS = re.compile(r"\b(id|e-?mail|username)\b", re.IGNORECASE)
EXCUSED = re.compile(r"(ex|n/a|exempt|excused)\b", re.IGNORECASE)
NO_MARK = ("", "-", "needs grading", "in progress")
MOODLE_TIMES = ("%A, %d %B %Y, %I:%M %p", "%A, %d %B %Y, %H:%M", "%A, %B %d, %Y, %I:%M %p")


def plain(identity: str) -> str:
    """A spreadsheet turns 004417 into 4417, 4,417 or 4417.0."""
    digits = re.fullmatch(r"(\d+|\d{1,3}(?:[., ']\d{3})+)(?:[.,]00?)?", identity)
    return re.sub(r"\D", "", digits[1]).lstrip("0") if digits else identity.casefold()


class Gradebook:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.sheet, self.export = read_export(path)
        self.members: dict[str, Member] = {}
        for member in self.export.members:
            if re.fullmatch(r"\d[.,]\d+[eE]\+\d+", member.id):
                raise UsageError(
                    f"{path}:{member.row.line}: a spreadsheet has rounded an ID to {member.id}: "
                    "give the service's own export"
                )
            twin = self.members.setdefault(plain(member.id), member)
            if twin is not member:
                raise UsageError(
                    f"{path}: lines {twin.row.line} and {member.row.line} both have the ID "
                    f"{member.id}: remove one"
                )
        self.matches: dict[str, Member] = {}  # By the name of the submission's student.

    def is_enrolled(self, identity: str) -> bool:
        return plain(identity) in self.members

    def other_ids(self, member: Member) -> list[str]:
        cells = zip(self.export.header.cells, member.row.cells, strict=False)
        return [cell for header, cell in cells if cell and OTHER_IDS.search(header)]

    def column(self, title: str | None, assignment: str) -> Column:
        """The one that was asked for, the only one, or the one that the download is named for."""
        columns = self.export.columns
        wanted = tidied(title or assignment).casefold()
        named = [one for one in columns if wanted in (one.header.casefold(), one.title.casefold())]
        chosen = named if title or named else columns
        if len(chosen) != 1:
            cause = (
                f"has {len(chosen) or 'no'} columns {f'called {title!r}' if title else 'for marks'}"
            )
            choices = "".join(f"\n  --column '{one.header}'" for one in chosen or columns)
            raise UsageError(f"{self.path} {cause}.{choices and ' Choose one:'}{choices}")
        (column,) = chosen
        if column.obstacle or not number(column.maximum):
            cause = (
                f"its points are {column.maximum!r}, where a number such as 10 or 10.00 is needed"
            )
            raise UsageError(
                f"{self.path}: cannot fill {column.header}: {column.obstacle or cause}"
            )
        return column

    def doubts_about(self, column: Column, assignment: str) -> list[str]:
        """Blackboard names both a download and a column for their assignment."""
        if self.export.service != "blackboard" or not assignment:
            return []
        if bare(assignment) == bare(column.title):
            return []
        return [f"the download is for '{assignment}', and its marks are under '{column.title}'"]

    def match(self, submissions: Sequence[Submission], layout: str) -> list[str]:
        """Returns notes on those who sent nothing, and on work that matches nobody."""
        service = self.export.service
        if layout in ("canvas", "moodle", "blackboard") and layout != service:
            raise UsageError(
                f"the download is from {SERVICES[layout]} and {self.path} is from "
                f"{SERVICES[service]}, so their IDs have nothing in common"
            )
        # A service's download has its own ID. A folder may bear any ID that the gradebook lists.
        by_any_id: dict[str, set[str]] = defaultdict(set)
        for key, member in self.members.items():
            by_any_id[key].add(key)
            for identity in self.other_ids(member) if layout != service else ():
                by_any_id[plain(identity)].add(key)
        # Moodle numbers a team's work by its group, which may be some participant's number too.
        team = position(self.export.header, "group") if service == "moodle" else None
        teams = {member.row[team] for member in self.export.members} if team else set()
        notes = []
        owners: dict[str, str] = {}
        for one in submissions:
            keys = set() if one.student in teams else by_any_id[plain(one.id)]
            if len(keys) != 1:
                rows = "several rows" if keys else "nobody"
                notes.append(
                    f"{one.student}: this work (ID {one.id}) matches {rows} in the gradebook"
                )
                continue
            (key,) = keys
            if owners.setdefault(key, one.student) != one.student:
                raise UsageError(
                    f"nobody was graded: {owners[key]} and {one.student} are both "
                    f"{self.members[key].name} in {self.path}: put their files together"
                )
            member = self.matches[one.student] = self.members[key]
            one.aliases = {member.id, member.name, *self.other_ids(member)}
            if service == "moodle":
                self.add_times(one, member)
        if not self.matches:
            is_anonymous = submissions[0].student.startswith("anon_")
            raise UsageError(
                f"nobody in the download is in {self.path}, which has no ID {submissions[0].id}."
                + " Anonymous work can be matched only when Canvas shows the names." * is_anonymous
            )
        silent = (member for key, member in self.members.items() if key not in owners)
        return notes + [
            f"{one.name} (ID {one.id}) sent nothing: the cell is left as it was" for one in silent
        ]

    def add_times(self, submission: Submission, member: Member) -> None:
        """Moodle says in its worksheet, and not in its download, when work was sent."""
        header = self.export.header
        columns = (position(header, title) for title in ("status", "last modified (submission)"))
        status, sent = ("" if index is None else member.row[index] for index in columns)
        submission.late = re.search(r"\blate\b", status) is not None
        extension = re.search(r"Extension granted until: (.*?\d:\d\d(?: [AP]M)?)", status)
        for form in MOODLE_TIMES:
            with contextlib.suppress(ValueError):
                submission.sent = datetime.strptime(sent, form)
                submission.extension = datetime.strptime(extension[1], form) if extension else None

    def decimal_mark(self, column: Column) -> str:
        cells = (cell for member in self.export.members for cell in member.row.cells)
        marks = (re.fullmatch(r"\d+([.,])\d\d?", text) for text in (column.maximum, *cells))
        return next((found[1] for found in marks if found), ".")

    def fill(
        self, column: Column, results: Sequence[Graded], worth: Decimal | int
    ) -> tuple[bytes, list[str]]:
        """The export with each student's share of the column's points, and notes on it."""
        notes, mark = [], self.decimal_mark(column)
        for result in results:
            student = result.submission.student
            if (member := self.matches.get(student)) is None:
                continue
            old = member.row[column.index]
            has_mark = old.casefold() not in NO_MARK
            causes = {
                "the grader failed": not result.is_final,
                f"it says {old}": EXCUSED.match(old),
                f"it has {old}, and no answer was found": (
                    has_mark and number(old) != 0 and not result.marks
                ),
            }
            if cause := next(filter(causes.get, causes), None):
                notes.append(f"{student}: the gradebook's cell is left as it was, since {cause}")
                continue
            points = result.total * (number(column.maximum) or 0) / worth
            points = points.quantize(Decimal("0.01"), ROUND_HALF_UP)
            self.sheet.put(member.row, column.index, str(points).replace(".", mark))
            if has_mark and number(old) != points:
                notes.append(f"{student}: {points} takes the place of {old} in the gradebook")
        return self.sheet.as_bytes(), notes
