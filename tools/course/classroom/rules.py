"""A teacher's rules: points for each exercise and check, and penalties. See docs/teaching.md."""

import configparser
import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from course.base.console import UsageError
from course.base.encoding import read_text
from course.catalog.lessons import all_exercises, find_lesson

POINTS = 100  # For an exercise that the rules do not name.
AMOUNT = r"\d+(?:\.\d+|,\d\d?)?"


def simplified(name: str) -> str:
    """A check's name, whatever its case and punctuation: a key cannot hold `=`."""
    return " ".join(re.findall(r"\w+", name.casefold()))


def rounded(points: Fraction) -> Decimal:
    hundredths = math.floor(points * 100 + Fraction(1, 2))
    return Decimal(hundredths) / 100


@dataclass(frozen=True)
class Scheme:
    """How one exercise is marked."""

    worth: Fraction
    weights: dict[str, Fraction]  # By check.
    error_penalty: Fraction
    is_whole: bool  # With no rule for it, points are rounded down to whole ones.

    def points(self, passed: Collection[str], free: Collection[str], has_error: bool) -> Decimal:
        """Points begin after as many as the `free` checks have, which the starter passes."""
        own, start, full = (
            sum(self.weights[name] for name in names) for names in (passed, free, self.weights)
        )
        earned = self.worth * max(0, own - start) / (full - start)
        earned *= 1 - self.error_penalty * has_error
        return Decimal(math.floor(earned)) if self.is_whole else rounded(earned)


@dataclass
class Rules:
    source: str = ""
    due: datetime | None = None
    late_penalty: Fraction = Fraction(0)
    each_day: bool = False
    error_penalty: Fraction = Fraction(1, 2)
    exercises: dict[str, dict[str, Fraction]] = field(default_factory=dict)
    days_late: dict[str, int] = field(default_factory=dict)  # By student, where the teacher says.
    # By student: a total in points, or with True as a share of all the points.
    marks: dict[str, tuple[Fraction, bool]] = field(default_factory=dict)

    def scheme(self, lesson: str, checks: Sequence[str]) -> Scheme:
        """Checks that have no points of their own share what is left."""
        given = dict(self.exercises.get(lesson, {}))
        worth = given.pop("points", None)
        names = {simplified(name): name for name in checks}
        if unknown := sorted(given.keys() - names.keys()):
            known = "".join(f"\n  {name}" for name in checks)
            raise UsageError(f"{self.source}: {lesson} has no check '{unknown[0]}'. It has:{known}")
        weights = {name: given[simplified(name)] for name in checks if simplified(name) in given}
        others = [name for name in checks if name not in weights]
        total = Fraction(sum(weights.values()))
        worth = (Fraction(POINTS) if others else total) if worth is None else worth
        if not worth or total > worth or (total < worth and not others):
            raise UsageError(
                f"{self.source}: {lesson} is worth {rounded(worth)}, and the points of its checks "
                f"add up to {rounded(total)}" + ": it must be worth more than 0" * (not worth)
            )
        weights |= {name: (worth - total) / len(others) for name in others}
        return Scheme(worth, weights, self.error_penalty, lesson not in self.exercises)

    def share_lost(self, days: int) -> Fraction:
        return min(Fraction(1), self.late_penalty * (days if self.each_day else min(days, 1)))


def days_after(due: datetime, sent: datetime) -> int:
    """Each day that has begun counts. Work is on time until the due minute ends."""
    late = sent.replace(second=0, microsecond=0) - due.replace(second=0, microsecond=0)
    return max(0, math.ceil(late / timedelta(days=1)))


def read_rules(path: Path | None) -> Rules:
    if path is None:
        return Rules()
    if not path.is_file():
        raise UsageError(f"there is no file of rules {path}")
    parser = configparser.ConfigParser(
        delimiters="=", interpolation=None, inline_comment_prefixes="#", default_section=""
    )
    parser.optionxform = str  # type: ignore[assignment, method-assign]
    try:
        parser.read_string(re.sub(r"(?m)^[ \t]+", "", read_text(path)), str(path))
    except configparser.Error as error:
        raise UsageError(" ".join(str(error).split())) from error
    rules = Rules(str(path))
    for section in parser.sections():
        for key, text in parser.items(section):
            try:
                add_rule(rules, section, key, " ".join(text.split()))
            except (UsageError, ValueError) as error:
                raise UsageError(f"{path}: [{section}] {key} = {text}: {error}") from error
    return rules


def add_rule(rules: Rules, section: str, key: str, text: str) -> None:
    def parts(pattern: str, example: str) -> re.Match[str]:
        if found := re.fullmatch(pattern, text, re.IGNORECASE):
            return found
        raise ValueError(f"write it like {example}")

    def amount(digits: str, most: float = math.inf) -> Fraction:
        if (value := Fraction(digits.replace(",", "."))) > most:
            raise ValueError(f"the most is {most}")
        return value

    kind, name = simplified(section), simplified(key)
    if kind == "days late":
        rules.days_late[key] = int(parts(r"\d{1,4}", "2")[0])
    elif kind == "marks":
        found = parts(rf"({AMOUNT}) ?(%?)", "17.5 or 85%")
        rules.marks[key] = amount(found[1]) / (100 if found[2] else 1), bool(found[2])
    elif kind != "class":
        lesson = find_lesson(section, all_exercises())
        given = rules.exercises.setdefault(lesson.name, {})
        if name in given:
            raise ValueError("it is given twice")
        given[name] = amount(parts(AMOUNT, "10 or 2.5")[0])
    elif name == "due":
        found = parts(r"(\d{4}-\d\d-\d\d)(?:[ T](\d\d?:\d\d)(?::\d\d)?)?", "2026-10-05 23:59")
        rules.due = datetime.strptime(f"{found[1]} {found[2] or '23:59'}", "%Y-%m-%d %H:%M")
    elif name == "late_penalty":
        found = parts(rf"({AMOUNT}) ?%( (?:a|per|each) day)?", "20% or 10% a day")
        rules.late_penalty, rules.each_day = amount(found[1], 100) / 100, bool(found[2])
    elif name == "error_penalty":
        rules.error_penalty = amount(parts(rf"({AMOUNT}) ?%", "50%")[1], 100) / 100
    else:
        raise ValueError("[class] takes due, late_penalty and error_penalty")
