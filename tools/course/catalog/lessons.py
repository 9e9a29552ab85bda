"""The lessons and their steps, as the folders under lessons/ describe them."""

import configparser
import re
from dataclasses import dataclass
from pathlib import Path

from course.base.console import CourseError, UsageError
from course.base.encoding import read_text
from course.base.paths import ROOT

SOURCE_SUFFIXES = (".cu", ".cuh", ".h", ".hpp", ".cpp")


@dataclass(frozen=True)
class Lesson:
    name: str  # The folder's name, such as 03-grid-stride.

    @property
    def number(self) -> int:
        digits = self.name.partition("-")[0]
        return int(digits) if digits.isdecimal() else 0

    @property
    def slug(self) -> str:
        return self.name.partition("-")[2] if self.number else self.name

    @property
    def folder(self) -> Path:
        return ROOT / "lessons" / self.name

    @property
    def tests(self) -> Path:
        return ROOT / "tests" / self.name

    @property
    def exercise(self) -> Path:
        return self.folder / "exercise.cu"

    def exercise_file(self, name: str) -> Path:
        """A file that goes out with the exercise. A teacher's own may lie in tests/."""
        own = self.folder / "exercise" / name
        return own if own.exists() or not (self.tests / name).exists() else self.tests / name

    @property
    def starter(self) -> Path:
        return self.exercise_file("starter.cu")

    @property
    def manifest(self) -> configparser.ConfigParser:
        """lesson.ini, whose keys docs/contributing.md lists. It is empty if there is none."""
        parser, file = configparser.ConfigParser(interpolation=None), self.folder / "lesson.ini"
        try:
            parser.read_string(read_text(file) if file.exists() else "", str(file))
        except configparser.Error as error:
            raise CourseError(" ".join(str(error).split())) from error
        return parser

    def size_for(self, purpose: str) -> str:
        """The size that `show` or `profile` takes, of the lesson or of its exercise."""
        usual = {
            "show": "2500",
            "exercise_show": "1000",
            "profile": "1000000",
            "exercise_profile": "100000",
        }
        return self.setting(f"{purpose}_size", usual[purpose] if self.setting("title") else "1000")

    def options_for(self, purpose: str) -> list[str]:
        """What `show` or `profile` gives the program, if the user gives no size."""
        return ["--n", self.size_for(purpose), *self.setting(f"{purpose}_options").split()]

    @property
    def options_flag(self) -> str:
        """Gives its programs their default options on the emulator: see common/options.h."""
        words = self.setting("emulator_options").split()
        return "-DDEFAULT_OPTIONS=" + ",".join(f'"{word}"' for word in words)

    def setting(self, key: str, default: str = "") -> str:
        return self.manifest.get("lesson", key, fallback=default)

    @property
    def steps(self) -> list["Step"]:
        """The program after each idea. The last is the lesson's own."""
        return [*(Step(self, name) for name in programs_in(self.folder / "steps")), Step(self)]


@dataclass(frozen=True)
class Step:
    """A whole program."""

    lesson: Lesson
    name: str = ""  # Its folder under steps/, such as 1-timers, or "" for the lesson's own.

    @property
    def folder(self) -> Path:
        return self.lesson.folder / "steps" / self.name if self.name else self.lesson.folder

    @property
    def suffix(self) -> str:
        return f".{self.lesson.steps.index(self) + 1}" if self.name else ""

    @property
    def label(self) -> str:
        """What a learner types: 06.1, or 06."""
        return self.lesson.name.partition("-")[0] + self.suffix

    @property
    def is_python(self) -> bool:
        """Then main.cu is a library, and main.py is the program."""
        return (self.folder / "main.py").exists()

    @property
    def needs(self) -> str:
        """The least compute capability, such as 80, or 90a for that one alone. Empty for any."""
        manifest, steps = self.lesson.manifest, self.lesson.steps
        sections = ["lesson", *(f"step {step.name}" for step in steps[: steps.index(self) + 1])]
        given = (manifest.get(name, "needs", fallback="") for name in reversed(sections))
        return next(filter(None, given), "")

    @property
    def sources(self) -> list[Path]:
        """Exercises, and copies of them, are no part of a step."""
        suffixes = (*SOURCE_SUFFIXES, *[".py"] * self.is_python)
        files = (path for path in self.folder.iterdir() if path.suffix in suffixes)
        return sorted(path for path in files if not path.name.startswith(("exercise", ".")))


def in_order(names: set[str]) -> list[str]:
    return sorted(names, key=lambda name: (Lesson(name).number or float("inf"), name))


def programs_in(parent: Path) -> list[str]:
    """A folder such as `03-grid-stride (copy)` or `03-grid-stride.bak` is somebody's backup."""
    names = (file.parent.name for file in parent.glob("*/main.cu"))
    return in_order({name for name in names if re.fullmatch(r"[\w-]+", name)})


def all_lessons() -> list[Lesson]:
    """The lessons that have a program."""
    return [Lesson(name) for name in programs_in(ROOT / "lessons")]


def all_steps() -> list[Step]:
    return [step for lesson in all_lessons() for step in lesson.steps]


def all_exercises() -> list[Lesson]:
    """Everything that has a starter: the lessons, and the exercises that a teacher added."""
    names = {file.parent.name for file in ROOT.glob("tests/*/starter.cu")}
    folders = (file.parents[1].name for file in ROOT.glob("lessons/*/exercise/starter.cu"))
    names |= {name for name in folders if re.fullmatch(r"[\w-]+", name)}
    return [Lesson(name) for name in in_order(names)]


def find_lesson(text: str, among: list[Lesson] | None = None) -> Lesson:
    """Takes 3, 03, grid-stride, 03-grid-stride or a path to the folder."""
    known = all_lessons() if among is None else among
    word = text.strip().rstrip("/").lower()
    # A teacher's own exercise keeps its number, even if a later release has a lesson with it.
    for lesson in sorted(known, key=lambda lesson: (lesson.folder / "lesson.ini").exists()):
        if word in (lesson.name.lower(), lesson.slug.lower(), f"lessons/{lesson.name}".lower()):
            return lesson
        if word.isdecimal() and len(word) < 9 and int(word) == lesson.number > 0:
            return lesson
    for lesson in known:
        if text and Path(text).resolve() == lesson.folder.resolve():
            return lesson
    names = "".join(f"\n  {lesson.name}" for lesson in known)
    raise UsageError(f"there is no lesson '{text}'. The lessons:{names}")


def find_steps(text: str) -> list[Step]:
    """The one step that 06.1 or a step's folder names, or else all the steps of a lesson."""
    if numbered := re.fullmatch(r"(.*\w)\.(\d{1,3})", text.strip()):
        lesson, number = find_lesson(numbered[1]), int(numbered[2])
        if not 1 <= number <= len(lesson.steps):
            labels = ", ".join(step.label for step in lesson.steps)
            raise UsageError(f"there is no step {text}. The steps of {lesson.name}: {labels}")
        return [lesson.steps[number - 1]]
    places = (Path(text).resolve(), ROOT / text)
    named = [step for step in all_steps() if step.name and step.folder in places]
    return named or find_lesson(text).steps


def select_exercises(text: str | None) -> list[Lesson]:
    """The exercises that a --lessons value such as `1-6` or `1,3,5-7` names; all without one."""
    known = all_exercises()
    if text is None:
        return known
    chosen: set[Lesson] = set()
    for part in text.split(","):
        span = re.fullmatch(r"\s*(\d+)\s*(?:-|\u2013|\.\.)\s*(\d+)\s*", part)
        first, last = (find_lesson(end, known) for end in (span.groups() if span else (part, part)))
        if known.index(first) > known.index(last):
            raise UsageError(f"--lessons {part} runs backwards: put the earlier lesson first")
        chosen.update(known[known.index(first) : known.index(last) + 1])
    return [lesson for lesson in known if lesson in chosen]
