"""What a student has earned, and how lateness changes that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from course.base.console import UsageError
from course.classroom.rules import Rules, days_after, rounded
from course.classroom.submissions import Submission


@dataclass(frozen=True)
class Mark:
    """The result of one exercise."""

    points: Decimal
    feedback: str
    mistakes: Sequence[str] = ()  # Short, and the same for every student who makes one.
    is_final: bool = True  # False if the grader itself failed.


@dataclass(frozen=True)
class Lateness:
    said: str = ""  # Such as "2 days", or "yes" if it is not known how many.
    share_lost: Fraction = Fraction(0)

    def of(self, points: Decimal) -> Decimal:
        return rounded(Fraction(points) * (1 - self.share_lost))


ON_TIME = Lateness()


@dataclass(frozen=True)
class Graded:
    submission: Submission
    marks: Mapping[str, Mark]  # By lesson, for each of submission.answers.
    lateness: Lateness = ON_TIME

    def points(self, lesson: str) -> Decimal:
        return self.marks[lesson].points if lesson in self.marks else Decimal(0)

    @property
    def total(self) -> Decimal:
        return self.lateness.of(sum(map(self.points, self.marks), Decimal(0)))

    @property
    def is_final(self) -> bool:
        return all(mark.is_final for mark in self.marks.values())


def late_by(days: int, rules: Rules) -> Lateness:
    return Lateness(f"{days} day{'s' * (days > 1)}", rules.share_lost(days)) if days else ON_TIME


def keys_for(submission: Submission, rules: Rules) -> list[str]:
    """The lines of [days late] that name this student."""
    own = {name.casefold() for name in (submission.id, submission.student, *submission.aliases)}
    return [key for key in rules.days_late if key.casefold() in own]


def refuse_unclear_days(submissions: Sequence[Submission], rules: Rules) -> None:
    """A line may fit two students of one name, and two lines one student."""
    where = f"{rules.source}: [days late]"
    named: dict[str, Submission] = {}
    for one in submissions:
        keys = keys_for(one, rules)
        if len({rules.days_late[key] for key in keys}) > 1:
            raise UsageError(f"{where} has {' and '.join(keys)} for one student: keep one line")
        for key in keys:
            if (other := named.setdefault(key, one)) is not one:
                raise UsageError(f"{where} {key} fits two students: write {other.id} or {one.id}")


def lateness(submission: Submission, rules: Rules) -> Lateness:
    """The teacher's word comes first, then the time of sending, then the service's flag."""
    if keys := keys_for(submission, rules):
        return late_by(rules.days_late[keys[0]], rules)
    if rules.due and submission.sent:
        due = max(rules.due, submission.extension or rules.due)
        return late_by(days_after(due, submission.sent), rules)
    return Lateness("yes", rules.share_lost(1)) if submission.late else ON_TIME


def doubts_about_lateness(
    submissions: Sequence[Submission], rules: Rules, layout: str
) -> list[str]:
    listed = {key for one in submissions for key in keys_for(one, rules)}
    notes = [
        f"[days late] names {key}, which no work matches" for key in rules.days_late.keys() - listed
    ]
    untimed = [one for one in submissions if not (keys_for(one, rules) or (rules.due and one.sent))]
    if rules.each_day:
        cause = "is late, but nothing says by how much: one day is counted"
        notes += [f"{one.student} {cause}" for one in untimed if one.late]
    if any(rules.days_late.values()) and not rules.late_penalty:
        notes.append("[days late] costs nobody anything, since the rules have no `late_penalty`")
    for one in submissions if layout == "moodle" else ():
        if not one.late and not keys_for(one, rules) and (late := lateness(one, rules)).said:
            notes.append(
                f"{one.student} is {late.said} late by your rules, and on time in Moodle. For a "
                "due date of their own, use [days late]"
            )
    unflagged = [one for one in untimed if not one.late]
    if (rules.due or rules.late_penalty) and unflagged and layout != "canvas":
        cause = "the download gives no time" if rules.due else "the rules have no `due`"
        notes.append(
            f"{len(unflagged)} of {len(submissions)} are taken to be on time, since {cause}"
        )
    return sorted(notes)
