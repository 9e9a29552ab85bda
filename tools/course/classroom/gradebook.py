"""Matches students to a gradebook's rows by their IDs, and fills in one column."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from course.base.console import UsageError
from course.base.sheet import tidied
from course.classroom.exports import Column, Member, number, position, read_export
from course.classroom.marks import Graded
from course.classroom.services import FOLDERS, SERVICES, moment
from course.classroom.submissions import Submission

OTHER_IDS = re.compile(r"\b(id|e-?mail|username|orgdefinedid)\b", re.IGNORECASE)
EXCUSED = re.compile(r"(ex|n/a|exempt|excused)\b", re.IGNORECASE)
NO_MARK = ("", "-", "needs grading", "in progress")


def words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())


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
        return [cell.lstrip("#") for header, cell in cells if cell and OTHER_IDS.search(header)]

    def column(self, title: str | None, assignment: str) -> Column:
        """The one that was asked for, the one that the download is named for, or the only one.

        Blackboard names both a download and a column for their assignment, so those must agree.
        """
        columns = self.export.columns
        wanted = tidied(title or assignment).casefold()
        named = [one for one in columns if wanted in (one.header.casefold(), one.title.casefold())]
        if not title and assignment and self.export.service == "blackboard":
            title, named = assignment, [one for one in columns if words(one.title) == words(wanted)]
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

    def match(
        self, submissions: list[Submission], layout: str, marked: Collection[str]
    ) -> list[str]:
        """Returns notes on those who sent nothing, and on work that matches nobody.

        Whoever sent nothing and is `marked` by hand is added to the submissions.
        """
        service = self.export.service
        if layout in SERVICES.keys() - FOLDERS.keys() and layout != service:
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
            if layout == "brightspace":  # Its folders' numbers are often not those of its export.
                keys = {k for k in keys if {*words(self.members[k].name)} <= {*words(one.student)}}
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
                + " Leave out --gradebook, and copy the marks from grades.csv."
                * (layout == "brightspace")
            )
        for member in (member for key, member in self.members.items() if key not in owners):
            aliases = {member.id, member.name, *self.other_ids(member)}
            name = f"{member.name} (ID {member.id})"
            if {*map(str.casefold, aliases)} & {*map(str.casefold, marked)}:
                submissions.append(Submission(name, id=member.id, aliases=aliases))
                self.matches[name] = member
            else:
                notes.append(f"{name} sent nothing: the cell is left as it was")
        return notes

    def add_times(self, submission: Submission, member: Member) -> None:
        """Moodle says in its worksheet, and not in its download, when work was sent."""
        titles = ("status", "last modified (submission)", "due date")
        columns = (position(self.export.header, title) for title in titles)
        status, sent, due = ("" if index is None else member.row[index] for index in columns)
        extension = re.findall(r"Extension granted until: (.*?\d:\d\d(?: [AP]M)?)", status)
        dates = [moment(text) for text in (due, *extension) if text.strip("-")]
        submission.has_worksheet, submission.late = True, re.search(r"\blate\b", status) is not None
        submission.sent = None if None in dates else moment(sent)
        submission.due = max(filter(None, dates), default=None)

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
            if EXCUSED.match(old):
                notes.append(f"{student}: the gradebook's cell is left as it was: it says {old}")
            if EXCUSED.match(old) or result.total is None:
                continue
            points = result.total * (number(column.maximum) or 0) / worth
            points = points.quantize(Decimal("0.01"), ROUND_HALF_UP)
            self.sheet.put(member.row, column.index, str(points).replace(".", mark))
            if old.casefold() not in NO_MARK and number(old) != points:
                notes.append(f"{student}: {points} takes the place of {old} in the gradebook")
        return self.sheet.as_bytes(), notes
