"""Gives one exercise file its points, by the teacher's checks, in the sandbox."""

import hashlib
import json
import re
import textwrap
from collections.abc import Sequence
from dataclasses import asdict
from decimal import Decimal
from pathlib import Path

from course.base.console import CourseError, UsageError
from course.base.encoding import read_text
from course.base.paths import ROOT
from course.base.system import write_atomically
from course.catalog.exercises import headers, is_untouched
from course.catalog.lessons import Lesson, all_exercises
from course.classroom.marks import Mark
from course.classroom.rules import Rules, rounded
from course.classroom.submissions import FUNCTION, Sorter
from course.judge import attempt
from course.judge.harness import Harness, prepare
from course.judge.sandbox import Sandbox
from course.judge.verdict import Result, Verdict
from course.toolchain import compiler

SEED = 1  # The same inputs for every student and every run.
FORMAT = 1  # Of a stored verdict.


def starters() -> dict[str, str]:
    return {lesson.name: read_text(lesson.starter) for lesson in all_exercises()}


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
        self, lessons: list[Lesson], hidden: Sequence[Path], store: Path, rules: Rules
    ) -> None:
        self.harnesses = {harness.lesson.name: harness for harness in prepare(lessons)}
        self.schemes = {
            name: rules.scheme(name, [check.name for check in harness.checks])
            for name, harness in self.harnesses.items()
        }
        self.worth = {name: rounded(scheme.worth) for name, scheme in self.schemes.items()}
        self.digests = {name: digest(harness) for name, harness in self.harnesses.items()}
        self.sandbox = Sandbox(attempt.VISIBLE, [ROOT, *hidden])
        self.sorter = Sorter(starters(), self.harnesses)
        self.store = store
        self.baselines: dict[str, list[str]] = {}  # The checks that each starter passes.

    @property
    def warnings(self) -> list[str]:
        return [
            f"{self.sandbox.warning}, so students' code runs with limits but no sandbox: it can "
            "use the network and read files, solutions included. See docs/teaching.md."
        ] * bool(self.sandbox.warning)

    def place_of(self, lesson: str, text: str) -> Path:
        key = hashlib.sha256(self.digests[lesson] + text.encode()).hexdigest()
        return self.store / f"{lesson}-{key[:32]}.json"

    def stored(self, lesson: str, text: str) -> Verdict | None:
        try:
            record = json.loads(self.place_of(lesson, text).read_bytes())
            if record["format"] == FORMAT:
                return Verdict(tuple(Result(**fields) for fields in record["results"]))
        except (OSError, ValueError, KeyError, TypeError):
            pass
        return None

    def check(self, lesson: str, text: str) -> Verdict:
        harness = self.harnesses[lesson]
        return attempt.check_file(harness, text.encode(), seed=SEED, runner=self.sandbox.run)

    def keep(self, lesson: str, text: str, verdict: Verdict) -> None:
        record = {"format": FORMAT} | asdict(verdict)
        write_atomically(self.place_of(lesson, text), json.dumps(record).encode())

    def calibrate(self, lesson: str, teacher: Path = ROOT) -> None:
        """Finds what the starter passes, and proves that a right answer can pass here.

        In a copy that is to go out, `teacher` is the checkout that has the solutions.
        """
        own, solution = Lesson(lesson), teacher / "tests" / lesson / "solution.cu"
        unbuilt = ["compile-error", "includes-solution"]
        if teacher != ROOT and not solution.exists():  # Nothing else shows that the checks link.
            unbuilt += ["missing-function", "defines-main"]
        for file in filter(Path.exists, (own.starter, solution)):
            text = read_text(file)
            stored = self.stored(lesson, text)
            verdict = stored or self.check(lesson, text)
            if file == own.starter:
                self.baselines[lesson] = passes(verdict)
                is_sound = not verdict.passed and verdict.failures[0].mistake not in unbuilt
                rule = "compile, and fail at least one check"
                if is_sound and teacher != ROOT and has_other_parameters(text, verdict):
                    is_sound, rule = False, "define its functions as the checks declare them"
            else:
                is_sound, rule = verdict.passed, "pass every check"
            if not is_sound:
                name = file.relative_to(ROOT if file == own.starter else teacher)
                raise CourseError(f"{name} must {rule}.\n{explain(verdict)}")
            if stored is None:
                self.keep(lesson, text, verdict)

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

    def mark(self, lesson: str, text: str, *, public_only: bool = False) -> Mark:
        if is_untouched(Lesson(lesson), text):
            return Mark(Decimal(0), "This is the untouched starter.", ["not attempted"])
        verdict = self.stored(lesson, text)
        if verdict is None:
            verdict = self.check(lesson, text)
            self.keep(lesson, text, verdict)
        scheme = self.schemes[lesson]
        among = self.public_checks(lesson) if public_only else list(scheme.weights)
        verdict = Verdict(tuple(result for result in verdict.results if result.name in among))
        has_error = any(result.diagnosed for result in verdict.results)
        points = self.points(lesson, passes(verdict), among, has_error)
        feedback = explain(verdict)
        if (free := len({*self.baselines[lesson]} & {*among})) and not verdict.passed:
            feedback += f"\n\nThe starter passes {free} of these, so points begin after that many."
        if points < self.points(lesson, passes(verdict), among, False):
            lost = rounded(100 * scheme.error_penalty)
            feedback += (
                f"\n\nThe emulator found an error, which costs {lost}% of the points earned."
            )
        return Mark(points, feedback, [result.mistake for result in verdict.failures])
