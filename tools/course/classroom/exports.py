"""Finds the students and the columns for marks in a service's export."""

import re
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from course.base.console import UsageError
from course.base.sheet import Row, Sheet

NUMBER = r"\d+(?:[.,\s']\d+)*"
PARTICIPANT = re.compile(r"[^\d@]+(\d+)")
HEADER_ROWS = 20  # A spreadsheet may have a title above the header.


@dataclass(frozen=True)
class Column:
    index: int
    header: str
    title: str
    maximum: str  # As the export spells it.
    obstacle: str = ""  # Why it cannot be filled.


@dataclass(frozen=True)
class Member:
    id: str
    name: str
    row: Row


@dataclass(frozen=True)
class Export:
    service: str
    header: Row
    members: list[Member]
    columns: list[Column]


def number(text: str) -> Decimal | None:
    """Takes 10, 10.50, 10,50 and 1,000.00. With 1,000 alone, either reading may be meant."""
    if re.fullmatch(r"\d\.\d+E[+-]\d\d", text):
        return Decimal(text)
    found = re.fullmatch(r"(\d+|\d{1,3}(?:[.,\s']\d{3})+(?=[.,]))(?:[.,](\d+))?", text)
    if not found or re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        return None
    return Decimal(re.sub(r"\D", "", found[1]) + "." + (found[2] or "0"))


def position(header: Row, *titles: str) -> int | None:
    cells = [cell.casefold().replace("_", " ") for cell in header.cells]
    return next((cells.index(title) for title in titles if title in cells), None)


def canvas(header: Row, rows: list[Row]) -> Export | None:
    key, name = position(header, "id"), position(header, "student", "lastname")
    if key is None or name is None:
        return None
    first = position(header, "firstname")
    # That row's name may be translated. It is the one with numbers and no student.
    points = next((row for row in rows if not row[key] and any(map(number, row.cells))), None)
    obstacle = "" if points else "the export has no row Points Possible"
    columns = [
        Column(index, cell, found[1], points[index] if points else "", obstacle)
        for index, cell in enumerate(header.cells)
        if (found := re.fullmatch(r"(.*?) ?\(\d+\)", cell))
        and not (points and points[index].startswith("("))  # (read only)
    ]
    members = [
        Member(row[key], row[name] + (f", {row[first]}" if first is not None else ""), row)
        for row in rows
        if re.match(r"\d", row[key])
    ]
    return Export("canvas", header, members, columns)


def blackboard(header: Row, rows: list[Row]) -> Export | None:
    """A header is like `Lab 1 [Total Pts: 10 Score] |1234`. Its words may be translated."""
    pattern = rf"(.*?) ?(?:\[[^\[\]:]*: ?([^\d\]]*)({NUMBER})? ?([^\]]*)\])? ?\| ?\d+"
    matches = {index: re.fullmatch(pattern, cell) for index, cell in enumerate(header.cells)}
    if not any(matches.values()):
        return None
    columns = []
    for index, found in matches.items():
        if found and not found[2]:  # The totals are `up to` something.
            is_odd = re.match(r"(?i)letter|text|percent|complete", found[4] or "")
            obstacle = f"Blackboard shows it as {found[4]}: choose Score, and export again"
            columns.append(
                Column(index, found[0], found[1], found[3] or "", obstacle * bool(is_odd))
            )
    key = position(header, "username", "user name")
    key = 2 if key is None else key
    last, first = position(header, "last name") or 0, position(header, "first name") or 1
    members = [Member(row[key], f"{row[last]}, {row[first]}", row) for row in rows if row[key]]
    return Export("blackboard", header, members, columns)


def moodle(header: Row, rows: list[Row]) -> Export | None:
    """In any language, `Participant 7` comes first, and the grade stands before its maximum."""
    key = position(header, "identifier") or next(
        (index for index, cell in enumerate(header.cells) if cell), 0
    )
    name = position(header, "full name") or key + 1
    ids = [(PARTICIPANT.fullmatch(row[key]), row) for row in rows if row[key]]
    members = [Member(found[1], row[name], row) for found, row in ids if found]
    if (
        not members
        or len(list(filter(None, header.cells))) < 4
        or PARTICIPANT.fullmatch(header[key])
    ):
        return None
    grade, top = position(header, "grade"), position(header, "maximum grade")
    if grade is None:
        words = {member.row[key].rstrip("0123456789") for member in members}
        values = [{one.row[index] for one in members} for index in range(len(header.cells))]
        fixed = [at for at, seen in enumerate(values) if len(seen) == 1 and number(min(seen))]
        if len(words) > 1 or not fixed or fixed[-1] < key + 2:
            return None
        grade, top = fixed[-1] - 1, fixed[-1]
    maxima = {member.row[top] for member in members} if top is not None else {""}
    obstacle = "its rows have different maxima" * (len(set(map(number, maxima))) > 1)
    column = Column(grade, header[grade], header[grade], min(maxima), obstacle)
    return Export("moodle", header, members, [column])


def brightspace(header: Row, rows: list[Row]) -> Export | None:
    """A header is like `Lab 1 Points Grade <Numeric MaxPoints:10 Weight:5>`, and an ID `#4417`."""
    key = position(header, "orgdefinedid", "username")
    if key is None or position(header, "end-of-line indicator") is None:
        return None
    pattern = r"(?i)(.*) Points Grade <Numeric MaxPoints:([\d.,]+).*>"
    matches = enumerate(re.fullmatch(pattern, cell) for cell in header.cells)
    columns = [Column(index, found[0], found[1], found[2]) for index, found in matches if found]
    names = [at for title in ("last name", "first name") if (at := position(header, title))]
    members = [
        Member(row[key].lstrip("#"), ", ".join(row[at] for at in names) or row[key], row)
        for row in rows
        if row[key]
    ]
    return Export("brightspace", header, members, columns)


READERS = (canvas, blackboard, brightspace, moodle)


def read_export(path: Path) -> tuple[Sheet, Export]:
    if not path.is_file():
        raise UsageError(f"there is no gradebook {path}")
    sheet = Sheet(path)
    for read in READERS:
        for index, row in enumerate(sheet.rows[:HEADER_ROWS]):
            if row.cells[1:] and (export := read(row, sheet.rows[index + 1 :])):
                return sheet, export
    raise UsageError(
        f"{path} has no header that is known. It must be Canvas's gradebook export (Student, ID, "
        "...), the grading worksheet of a Moodle assignment (Identifier, Grade, Maximum Grade), "
        "Blackboard's export (Username, and columns that end in |NUMBER), or Brightspace's "
        "(OrgDefinedId or Username, ..., End-of-Line Indicator)"
    )
