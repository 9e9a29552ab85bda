"""Gives one exercise file its points, by the teacher's checks, in the sandbox."""

import hashlib
import json
import re
import textwrap
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass
from decimal import Decimal
from pathlib import Path
from typing import TypeVar

from course.base.console import CourseError, Progress, UsageError
from course.base.encoding import read_text
from course.base.paths import ROOT
from course.base.system import cores, write_atomically
from course.catalog.exercises import headers, is_untouched
from course.catalog.lessons import Lesson
from course.classroom.rules import Rules, rounded
from course.classroom.submissions import FUNCTION, Answer
from course.judge import attempt
from course.judge.harness import Harness, prepare
from course.judge.sandbox import CONFINING, Sandbox
from course.judge.verdict import Result, Verdict
from course.toolchain import compiler

SEED = 1  # The same inputs for every student and every run.
FORMAT = 1  # Of a stored verdict.
UNBUILT = ("compile-error", "includes-solution", "missing-header")
UNLINKED = ("missing-function", "defines-main")
Item = TypeVar("Item")
Made = TypeVar("Made")


@dataclass(frozen=True)
class Mark:
    """What one answer earns."""

    points: Decimal
    feedback: str  # For the student. Of private checks it tells only how many passed.
    mistakes: Sequence[str] = ()  # Short, and the same for every student who makes one.
    private: str = ""  # The same with every check, where some are private.
    public_points: Decimal = Decimal(0)
    public_feedback: str = ""  # Not even how many.
    doubt: str = ""  # Why the points may be wrong.


def digest(harness: Harness) -> bytes:
    """Changes whenever the same file could get another verdict."""
    files = [*harness.objects, *compiler.emulator_files(), *headers(harness.lesson).values()]
    files += [*Path(attempt.__file__).parent.glob("*.py")]
    return compiler.digest(sorted(files)).encode()


def explain(verdict: Verdict) -> str:
    lines = [f"{'pass' if one.passed else 'FAIL'}  {one.name}" for one in verdict.results]
    lines += ["\n" + textwrap.indent(one.explanation, "  ") for one in verdict.explanations()]
    return "\n".join(lines)


def passes(verdict: Verdict) -> list[str]:
    return [result.name for result in verdict.results if result.passed]


def has_other_parameters(starter: str, verdict: Verdict) -> bool:
    """A starter may leave a function to the student. It must not offer one that no check calls."""
    missing = re.search(r"no definition of `(\w+)\(", verdict.failures[0].explanation)
    return missing is not None and missing[1] in FUNCTION.findall(starter)


class Grader:
    """Verdicts stay in `store`, so no file is checked twice. Threads may share one grader."""

    def __init__(
        self,
        lessons: list[Lesson],
        hidden: Sequence[Path],
        store: Path,
        rules: Rules,
        *,
        confined: bool = True,
    ) -> None:
        """Even if it need not be `confined`, the code is so where that is possible."""
        self.sandbox = Sandbox(
            attempt.visible(), [ROOT, *hidden], CONFINING if confined else (*CONFINING, "none")
        )
        self.harnesses = {harness.lesson.name: harness for harness in prepare(lessons)}
        self.schemes = {
            name: rules.scheme(name, [check.name for check in harness.checks])
            for name, harness in self.harnesses.items()
        }
        self.worth = {name: rounded(scheme.worth) for name, scheme in self.schemes.items()}
        self.digests = {name: digest(harness) for name, harness in self.harnesses.items()}
        self.store = store
        self.baselines: dict[str, list[str]] = {}  # The checks that each starter passes.

    def place_of(self, lesson: str, answer: Answer) -> Path:
        work = json.dumps([answer.text, answer.headers]).encode()
        key = hashlib.sha256(self.digests[lesson] + work).hexdigest()
        return self.store / f"{lesson}-{key[:32]}.json"

    def stored(self, lesson: str, answer: Answer) -> Verdict | None:
        try:
            record = json.loads(self.place_of(lesson, answer).read_bytes())
            if record["format"] == FORMAT:
                return Verdict(tuple(Result(**fields) for fields in record["results"]))
        except (OSError, ValueError, KeyError, TypeError):
            pass
        return None

    def check(self, lesson: str, answer: Answer) -> Verdict:
        work = answer.text.encode(), dict(answer.headers)
        return attempt.check_file(self.harnesses[lesson], *work, seed=SEED, runner=self.sandbox.run)

    def keep(self, lesson: str, answer: Answer, verdict: Verdict) -> None:
        record = {"format": FORMAT} | asdict(verdict)
        write_atomically(self.place_of(lesson, answer), json.dumps(record).encode())

    def on_all_cores(
        self, label: str, work: Callable[[Item], Made], items: Sequence[Item]
    ) -> dict[Item, Made]:
        made: dict[Item, Made] = {}
        with Progress(label) as progress, ThreadPoolExecutor(cores()) as pool:
            try:
                jobs = {pool.submit(work, item): item for item in items}
                for job in as_completed(jobs):
                    made[jobs[job]] = job.result()
                    progress.update(f"[{len(made)}/{len(items)}]")
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                self.sandbox.stop()
                raise
        return made

    def calibrate(self, lesson: str, teacher: Path = ROOT) -> None:
        """Finds what the starter passes, and proves that a right answer can pass here.

        In a copy that is to go out, `teacher` is the checkout that has the solutions.
        """
        own, solution = Lesson(lesson), teacher / "tests" / lesson / "solution.cu"
        unbuilt = list(UNBUILT)
        if teacher != ROOT and not solution.exists():  # Nothing else shows that the checks link.
            unbuilt += UNLINKED
        for file in filter(Path.exists, (own.starter, solution)):
            answer = Answer(file.name, read_text(file))
            stored = self.stored(lesson, answer)
            verdict = stored or self.check(lesson, answer)
            if file == own.starter:
                self.baselines[lesson] = passes(verdict)
                is_sound = not verdict.passed and verdict.failures[0].mistake not in unbuilt
                rule = "compile, and fail at least one check"
                if is_sound and teacher != ROOT and has_other_parameters(answer.text, verdict):
                    is_sound, rule = False, "define its functions as the checks declare them"
            else:
                is_sound, rule = verdict.passed, "pass every check"
            if not is_sound:
                name = file.relative_to(ROOT if file == own.starter else teacher)
                raise CourseError(f"{name} must {rule}.\n{explain(verdict)}")
            if stored is None:
                self.keep(lesson, answer, verdict)

        weights = self.schemes[lesson].weights
        if not any(weights[name] for name in weights.keys() - self.baselines[lesson]):
            raise UsageError(f"the rules give no points to any check that {lesson}'s starter fails")

    def public_checks(self, lesson: str) -> list[str]:
        return [check.name for check in self.harnesses[lesson].checks if not check.is_private]

    def has_private_checks(self, lesson: str) -> bool:
        return any(check.is_private for check in self.harnesses[lesson].checks)

    def points(self, lesson: str, passed: list[str], among: list[str], has_error: bool) -> Decimal:
        """The other checks count as they do for the starter."""
        free = self.baselines.get(lesson, [])
        passed = [*passed, *(name for name in free if name not in among)]
        return self.schemes[lesson].points(passed, free, has_error)

    def public_worth(self, lesson: str) -> Decimal:
        return self.points(lesson, self.public_checks(lesson), self.public_checks(lesson), False)

    def judge(self, lesson: str, results: Sequence[Result]) -> tuple[Decimal, str]:
        """The points and the feedback, by these checks alone."""
        verdict, among = Verdict(tuple(results)), [result.name for result in results]
        has_error = any(result.diagnosed for result in results)
        points = self.points(lesson, passes(verdict), among, has_error)
        feedback = explain(verdict)
        if (free := len({*self.baselines[lesson]} & {*among})) and not verdict.passed:
            feedback += f"\n\nThe starter passes {free} of these, so points begin after that many."
        if points < self.points(lesson, passes(verdict), among, False):
            lost = rounded(100 * self.schemes[lesson].error_penalty)
            feedback += (
                f"\n\nThe emulator found an error, which costs {lost}% of the points earned."
            )
        return points, feedback

    def mark(self, lesson: str, answer: Answer) -> Mark:
        if is_untouched(Lesson(lesson), answer.text) and not answer.headers:
            text = "This is the untouched starter."
            return Mark(Decimal(0), text, ["not attempted"], public_feedback=text)
        verdict = self.stored(lesson, answer)
        if verdict is None:
            verdict = self.check(lesson, answer)
            self.keep(lesson, answer, verdict)
        mistakes, first = [one.mistake for one in verdict.failures], verdict.results[0]
        public = [one for one in verdict.results if one.name in self.public_checks(lesson)]
        private = [one for one in verdict.results if one not in public]
        points, whole = self.judge(lesson, verdict.results)
        part, shown = self.judge(lesson, public)
        if not public and first.mistake in (*UNBUILT, *UNLINKED):
            shown = first.explanation
        doubt = "it includes a header that was not sent" * (first.mistake == "missing-header")
        if not private:
            return Mark(points, whole, mistakes, "", points, whole, doubt)
        passed = sum(one.passed for one in private)
        told = f"{shown}\n\nPrivate checks passed: {passed} of {len(private)}."
        if any(one.diagnosed for one in private) and not any(one.diagnosed for one in public):
            told += " In one, the emulator found an error, and the penalty for that applies."
        return Mark(points, told.lstrip(), mistakes, whole, part, shown, doubt)
