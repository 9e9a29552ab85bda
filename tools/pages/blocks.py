"""The kinds of generated block. In a page, one looks like this:

    <!-- generated: KIND WORD... -->
    (whatever KINDS[KIND](page, *words) returns)
    <!-- end -->

To add a kind, write a function and name it in KINDS.
"""

import difflib
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from course.console import CourseError
from course.exercises import task_and_hints
from course.lessons import Lesson, all_lessons
from course.paths import ROOT
from course.show import usual_size
from pages import figures, outputs
from pages.mistakes import MISTAKES, SOURCES, run_broken, write_broken

BLOCK = re.compile(r"^(<!-- generated: ([^\n]+?) -->\n).*?^(<!-- end -->)", re.M | re.S)


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def fenced(language: str, text: str) -> str:
    return f"```{language}\n{text.rstrip()}\n```\n"


def neighbour(page: Path, step: int) -> Lesson | None:
    lessons = all_lessons()
    place = lessons.index(Lesson(page.parent.name)) + step
    return lessons[place] if 0 <= place < len(lessons) else None


def changes(before: Path, after: Path, context: int) -> str:
    """The diff of two lesson folders, a fenced block for each file that differs."""
    parts = []
    for name in SOURCES:
        old, new = (read(folder / name).splitlines() for folder in (before, after))
        if lines := list(difflib.unified_diff(old, new, lineterm="", n=context))[2:]:
            body = "\n".join(line.rstrip() for line in lines)
            parts.append(f"[`{name}`]({name})\n\n{fenced('diff', body)}")
    return "\n".join(parts)


def source(page: Path, name: str) -> str:
    """A whole file."""
    return f"[`{name}`]({name})\n\n{fenced('cuda', read(page.parent / name))}"


def diff(page: Path) -> str:
    """What the lesson changes in the one before."""
    previous = neighbour(page, -1)
    if previous is None:
        raise CourseError(f"{page}: the first lesson has no diff")
    return changes(previous.folder, page.parent, context=2)


def output(page: Path, *words: str) -> str:
    """What `./course run WORDS` printed on a GPU."""
    command = " ".join(words)
    run = outputs.recorded().get(command)
    if run is None:
        raise CourseError(f"{page}: `{command}` is not recorded; run with --record on a GPU")
    text = f"$ ./course run {command}\n{run['text']}"
    return f"{fenced('console', text)}\n<sub>{run['hardware']}</sub>\n"


def abridged(messages: str) -> str:
    """The first diagnosis of each kind. Counts go too: they depend on how many samples fit."""
    lines: list[str] = []
    kinds = set()
    repeated = False
    for line in messages.splitlines(keepends=True):
        if found := re.search(r": (?:error|warning): .*\[([a-z-]+)\]$", line):
            repeated = found[1] in kinds
            kinds.add(found[1])
        if not repeated and not re.search(r"note: .*happened [\d,]+ times", line):
            lines.append(line)
    return "".join(lines) + ("...\n" if repeated else "")


def mistake(page: Path, name: str) -> str:
    """One of MISTAKES as a diff, and what the emulator says to it, without the lines of times."""
    slip = MISTAKES[name]
    with tempfile.TemporaryDirectory() as scratch:
        edit = changes(page.parent, write_broken(slip, Path(scratch)), context=1)
    done = run_broken(slip)
    verdict = "".join(re.findall(r"^wrong: .*\n", done.stdout, re.M))
    command = f"$ ./course run {slip.lesson} --n {slip.n} --backend emulator\n"
    return f"{edit}\n{fenced('console', command + abridged(done.stderr) + verdict)}"


def drawn(page: Path, part: str, mistake_name: str = "") -> str:
    """The `kernel` or the `timeline` of `./course show`, for the lesson or for a mistake in it."""
    number = page.parent.name.partition("-")[0]
    with tempfile.TemporaryDirectory() as scratch:
        words = [number]
        if mistake_name:
            main = write_broken(MISTAKES[mistake_name], Path(scratch)) / "main.cu"
            words = [str(main), "--n", str(usual_size(Lesson(page.parent.name), exercise=False))]
        command = [sys.executable, str(ROOT / "course"), "show", *words]
        variables = os.environ | {"COLUMNS": "120" if part == "timeline" else "90"}
        done = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    kernel, heading, timeline = done.stdout.partition("What ran when")
    if done.returncode != 0:
        raise CourseError(f"{page}: ./course show failed:\n{done.stderr}")
    shown = f"{kernel.rstrip()}\n..." if part == "kernel" else f"...\n{heading}{timeline}"
    return fenced("console", f"$ ./course show {number}\n{shown}")


def exercise(page: Path) -> str:
    """The task, its commands and its folded hints, from the exercise's own files."""
    task, hints = task_and_hints(Lesson(page.parent.name))
    number = page.parent.name.partition("-")[0]
    commands = (
        f"./course check {number}            # or `./course watch`, which checks on each save\n"
        f"./course show {number} --exercise  # draws what your code did\n"
    )
    parts = [f"{as_markdown(task)}\n", "Write it in [`exercise.cu`](exercise.cu), then:\n"]
    parts.append(fenced("sh", commands))
    for count, hint in enumerate(hints, 1):
        parts.append(
            f"<details>\n<summary>Hint {count}</summary>\n\n{as_markdown(hint)}\n\n</details>\n"
        )
    return "\n".join(parts)


def as_markdown(text: str) -> str:
    """Keeps `a * b` and `<<<1, n>>>` outside backquotes from being taken for markup."""
    return re.sub(r"(`[^`]*`)|[*<]", lambda found: found[1] or "\\" + found[0], text)


def title(lesson: Lesson) -> str:
    return read(lesson.folder / "README.md").partition("\n")[0].lstrip("# ")


def navigation(page: Path) -> str:
    """Links to the previous lesson, the list and the next lesson."""
    before, after = neighbour(page, -1), neighbour(page, 1)
    links = [f"Previous: [{title(before)}](../{before.name}/README.md)"] if before else []
    links += ["[All lessons](../../README.md)"]
    links += [f"Next: [{title(after)}](../{after.name}/README.md)"] if after else []
    return " · ".join(links) + "\n"


KINDS: dict[str, Callable[..., str]] = {
    "source": source,
    "diff": diff,
    "output": output,
    "mistake": mistake,
    "drawn": drawn,
    "exercise": exercise,
    "navigation": navigation,
    "figures": figures.table,
    "headline": figures.headline,
    "hardware": figures.hardware,
    "targets": figures.targets,
}


def all_pages() -> list[Path]:
    lessons = [lesson.folder / "README.md" for lesson in all_lessons()]
    return [*lessons, *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("README.md")]


def requests(page: Path, kind: str) -> list[str]:
    """The words of each of the page's blocks of one kind."""
    found = (block[2].partition(" ") for block in BLOCK.finditer(read(page)))
    return [words for name, _, words in found if name == kind]


def render(page: Path) -> str:
    """The page's text with every block up to date."""

    def fill(block: re.Match[str]) -> str:
        kind, *words = block[2].split()
        if kind not in KINDS:
            raise CourseError(f"{page}: no kind of block is called '{kind}'")
        return block[1] + KINDS[kind](page, *words) + block[3]

    return BLOCK.sub(fill, read(page))
