"""What each student has earned. Where that is not sure, there is a reason and no number."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction

from course.base.console import CourseError, UsageError, say
from course.classroom.marking import Grader, Mark
from course.classroom.rules import Rules, days_after, rounded
from course.classroom.submissions import Answer, Submission

FAILED = "the grader failed"


@dataclass(frozen=True)
class Lateness:
    said: str = ""  # Such as "2 days", or "yes" if it is not known how many.
    share_lost: Fraction = Fraction(0)
    doubt: str = ""

    def of(self, points: Decimal) -> Decimal:
        return rounded(Fraction(points) * (1 - self.share_lost))


ON_TIME = Lateness()


@dataclass
class Graded:
    submission: Submission
    marks: dict[str, tuple[Answer, Mark]] = field(default_factory=dict)  # By lesson.
    doubts: dict[str, str] = field(default_factory=dict)  # By lesson: why it has no points.
    lateness: Lateness = ON_TIME
    by_hand: Decimal | None = None

    def points(self, lesson: str) -> Decimal | None:
        if lesson in self.doubts:
            return None
        return self.marks[lesson][1].points if lesson in self.marks else Decimal(0)

    @property
    def reasons(self) -> list[str]:
        """Why there is no total."""
        lessons: dict[str, list[str]] = {}
        for lesson, doubt in self.doubts.items():
            lessons.setdefault(doubt, []).append(lesson)
        found = [f"{', '.join(own)}: {doubt}" for doubt, own in lessons.items()]
        return [] if self.by_hand is not None else list(filter(None, [*found, self.lateness.doubt]))

    @property
    def total(self) -> Decimal | None:
        if self.by_hand is not None or self.reasons:
            return self.by_hand
        return self.lateness.of(sum((mark.points for _, mark in self.marks.values()), Decimal(0)))


def keys_for(submission: Submission, lines: Collection[str]) -> list[str]:
    """The lines of [days late] or [marks] that name this student."""
    own = {name.casefold() for name in (submission.id, submission.student, *submission.aliases)}
    return [key for key in lines if key.casefold() in own]


def check_names(submissions: Sequence[Submission], rules: Rules) -> list[str]:
    """A line may fit two students of one name, two lines one student, and a line nobody."""
    notes = []
    sections: dict[str, Mapping[str, object]] = {"days late": rules.days_late, "marks": rules.marks}
    for section, lines in sections.items():
        where = f"{rules.source}: [{section}]"
        named: dict[str, Submission] = {}
        for one in submissions:
            keys = keys_for(one, lines)
            if len({lines[key] for key in keys}) > 1:
                raise UsageError(f"{where} has {' and '.join(keys)} for one student: keep one line")
            for key in keys:
                if (other := named.setdefault(key, one)) is not one:
                    raise UsageError(
                        f"{where} {key} fits two students: write {other.id} or {one.id}"
                    )
        for key in sorted(lines.keys() - named.keys()):
            if section == "marks" or not key.isascii():  # An accent may have been misread.
                raise UsageError(f"{where} {key} is nobody in this class: write the student's ID")
            notes.append(f"[days late] names {key}, which no work matches")
    return notes


def late_by(days: int, rules: Rules) -> Lateness:
    return Lateness(f"{days} day{'s' * (days > 1)}", rules.share_lost(days)) if days else ON_TIME


def lateness(result: Graded, rules: Rules, layout: str) -> Lateness:
    """The teacher's word comes first, then the time of sending, then the service's flag."""
    one = result.submission
    if keys := keys_for(one, rules.days_late):
        return late_by(rules.days_late[keys[0]], rules)
    earning = [answer.sent for answer, mark in result.marks.values() if mark.points]
    sent = one.sent or max(filter(None, earning), default=None)
    due = max(filter(None, (rules.due, one.due)), default=None)
    found, doubt = ON_TIME, ""
    if due and sent:
        found = late_by(days_after(due, sent), rules)
        if found.said and one.has_worksheet and not one.late and not one.due:
            doubt = f"the work is {found.said} late by your rules, and on time in Moodle"
    elif one.late:
        found = Lateness("yes", rules.share_lost(1))
        doubt = "the work is late, and nothing says by how many days" * rules.each_day
    elif due and (one.has_worksheet or layout in ("blackboard", "brightspace")):
        doubt = "the time of sending cannot be read"
    return Lateness(found.said, doubt=doubt) if doubt and rules.late_penalty and earning else found


def notes_on_lateness(results: Sequence[Graded], rules: Rules, layout: str) -> list[str]:
    notes = []
    if any(rules.days_late.values()) and not rules.late_penalty:
        notes.append("[days late] costs nobody anything, since the rules have no `late_penalty`")
    if layout == "canvas" and any(one.lateness.share_lost for one in results):
        notes.append(
            "late work has lost points here. If the course's late policy in Canvas deducts too, "
            "switch that off or remove `late_penalty`, or students are penalised twice"
        )
    if rules.late_penalty and layout != "canvas":
        has_times = layout in ("blackboard", "brightspace") or results[0].submission.has_worksheet
        if not has_times or not (rules.due or any(one.submission.due for one in results)):
            cause = "the rules have no `due`" if has_times else "the download gives no times"
            notes.append(f"work is on time unless [days late] says otherwise, since {cause}")
    return notes


def choose(result: Graded, lesson: str, rivals: list[tuple[Answer, Mark]], worth: Decimal) -> None:
    """The likeliest answer counts, as long as no other reading would earn the student more."""
    one, doubt = result.submission, ""
    if rivals:
        (first, mark), others = rivals[0], rivals[1:]
        result.marks[lesson] = first, mark
        one.notes += [f"{first.path} is graded, and not {other.path}" for other, _ in others[:1]]
        for other, its in others:
            if its.points > mark.points or (its.points < mark.points and other.rank == first.rank):
                doubt = f"{first.path} earns {mark.points}, and {other.path} {its.points}"
        doubt = mark.doubt or doubt
    if lesson in one.unread and result.points(lesson) != worth:
        doubt = doubt or one.unread[lesson]
    if not one.answers:
        doubt = doubt or "no answer to any exercise was found"
    if doubt := one.unsure.get(lesson, doubt):
        result.doubts[lesson] = doubt


def marks_by_hand(rules: Rules, worth: Decimal) -> dict[str, Decimal]:
    marks = {}
    for key, (amount, is_share) in rules.marks.items():
        marks[key] = rounded(amount * Fraction(worth) if is_share else amount)
        if marks[key] > worth:
            raise UsageError(f"{rules.source}: [marks] gives {key} more than the total of {worth}")
    return marks


def grade(submissions: list[Submission], grader: Grader, rules: Rules, layout: str) -> list[Graded]:
    def mark(file: tuple[str, Answer]) -> Mark:
        try:
            return grader.mark(*file)
        except Exception as error:  # Whatever one file does, the others are graded.
            return Mark(Decimal(0), "", doubt=f"{FAILED}: {error}")

    def work(lesson: str, answer: Answer) -> tuple[str, Answer]:
        return lesson, Answer("", answer.text, answer.headers)

    by_hand = marks_by_hand(rules, sum(grader.worth.values(), Decimal(0)))
    sent = ((at, own) for one in submissions for at, own in one.answers.items())
    files = list(dict.fromkeys(work(lesson, answer) for lesson, own in sent for answer in own))
    if done := sum(grader.stored(*file) is not None for file in files):
        say(f"{done} of {len(files)} different files were graded before, and are not run again.")
    try:
        grader.on_all_cores("Trying the checks", grader.calibrate, list(grader.harnesses))
    except CourseError as error:
        raise type(error)(f"nobody was graded: {error}") from error
    marks = grader.on_all_cores("Grading", mark, files)
    results = [Graded(one) for one in submissions]
    for result in results:
        for lesson, worth in grader.worth.items():
            own = result.submission.answers.get(lesson, [])
            choose(result, lesson, [(one, marks[work(lesson, one)]) for one in own], worth)
        result.lateness = lateness(result, rules, layout)
        result.by_hand = next((by_hand[key] for key in keys_for(result.submission, by_hand)), None)
    return results
