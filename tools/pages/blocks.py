"""The kinds of generated block. In a page, one looks like this:

    <!-- generated: KIND WORD... -->
    (whatever KINDS[KIND](page, *words) returns)
    <!-- end -->

To add a kind, write a function and name it in KINDS.
"""

import difflib
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from course.console import CourseError
from course.lessons import Lesson, all_lessons
from course.paths import ROOT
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
    "navigation": navigation,
    "figures": figures.table,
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
