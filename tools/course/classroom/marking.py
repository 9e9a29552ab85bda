"""Gives one exercise file its points, by the teacher's checks, in the sandbox."""

import hashlib
import json
import textwrap
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from course.base.console import CourseError
from course.base.encoding import read_text
from course.base.paths import ROOT
from course.base.system import write_atomically
from course.catalog.exercises import is_untouched
from course.catalog.lessons import Lesson, all_exercises
from course.classroom.reports import POINTS, Mark
from course.classroom.submissions import Sorter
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
    files = [*harness.objects, *compiler.emulator_files(), *(ROOT / "common").glob("*h")]
    files += [*harness.lesson.folder.glob("*.*h"), *Path(attempt.__file__).parent.glob("*.py")]
    return compiler.digest(sorted(files)).encode()


def explain(verdict: Verdict) -> str:
    lines = [f"{'pass' if one.passed else 'FAIL'}  {one.name}" for one in verdict.results]
    lines += ["\n" + textwrap.indent(one.explanation, "  ") for one in verdict.explanations()]
    return "\n".join(lines)


def passes(verdict: Verdict) -> int:
    return sum(result.passed for result in verdict.results)


class Grader:
    """With a `store` folder, no file is checked twice. Threads may share one grader."""

    def __init__(
        self, lessons: list[Lesson], hidden: Sequence[Path], store: Path | None = None
    ) -> None:
        self.harnesses = {harness.lesson.name: harness for harness in prepare(lessons)}
        self.digests = {name: digest(harness) for name, harness in self.harnesses.items()}
        self.sandbox = Sandbox(attempt.VISIBLE, [ROOT, *hidden])
        self.sorter = Sorter(starters(), self.harnesses)
        self.store = store
        self.baselines: dict[str, int] = {}

    def place_of(self, lesson: str, text: str) -> Path | None:
        key = hashlib.sha256(self.digests[lesson] + text.encode()).hexdigest()
        return self.store and self.store / f"{lesson}-{key[:32]}.json"

    def stored(self, lesson: str, text: str) -> Verdict | None:
        place = self.place_of(lesson, text)
        try:
            record = json.loads(place.read_bytes()) if place else {}
            if record["format"] == FORMAT:
                return Verdict(tuple(Result(**fields) for fields in record["results"]))
        except (OSError, ValueError, KeyError, TypeError):
            pass
        return None

    def check(self, lesson: str, text: str) -> Verdict:
        harness = self.harnesses[lesson]
        return attempt.check_file(harness, text.encode(), seed=SEED, runner=self.sandbox.run)

    def keep(self, lesson: str, text: str, verdict: Verdict) -> None:
        if place := self.place_of(lesson, text):
            write_atomically(place, json.dumps({"format": FORMAT} | asdict(verdict)).encode())

    def calibrate(self, lesson: str) -> None:
        """Finds what the starter passes, and proves that a right answer can pass here."""
        own = Lesson(lesson)
        for file in filter(Path.exists, (own.starter, own.tests / "solution.cu")):
            text = read_text(file)
            stored = self.stored(lesson, text)
            verdict = stored or self.check(lesson, text)
            if file == own.starter:
                self.baselines[lesson] = passes(verdict)
                is_sound = not verdict.passed and verdict.failures[0].mistake != "compile-error"
                rule = "compile, and fail at least one check"
            else:
                is_sound, rule = verdict.passed, "pass every check"
            if not is_sound:
                raise CourseError(
                    f"nobody was graded: {file.relative_to(ROOT)} must {rule}.\n{explain(verdict)}"
                )
            if stored is None:
                self.keep(lesson, text, verdict)

    def mark(self, lesson: str, text: str) -> Mark:
        """Each check passed beyond as many as the starter passes earns an equal share."""
        if is_untouched(Lesson(lesson), text):
            return Mark(0, "This is the untouched starter.", ["not attempted"])
        verdict = self.stored(lesson, text)
        if verdict is None:
            verdict = self.check(lesson, text)
            self.keep(lesson, text, verdict)
        free = self.baselines[lesson]
        points = POINTS * max(0, passes(verdict) - free) // (len(verdict.results) - free)
        feedback = explain(verdict)
        if free and not verdict.passed:
            feedback += f"\n\nThe starter passes {free} of these, so points begin after that many."
        return Mark(points, feedback, [result.mistake for result in verdict.failures])
