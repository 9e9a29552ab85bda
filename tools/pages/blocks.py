"""The kinds of generated block. In a page, one looks like this:

    <!-- generated: KIND WORD... -->
    (whatever KINDS[KIND](page, *words) returns)
    <!-- end -->

To add a kind, write a function and name it in KINDS.
"""

import re
import subprocess
import textwrap
from collections.abc import Callable, Collection
from pathlib import Path

from course.base.console import CourseError
from course.base.encoding import read_text
from course.base.paths import ROOT
from course.base.system import Command, write_if_changed
from course.catalog.changes import changes, texts_before, texts_of
from course.catalog.exercises import task_and_hints
from course.catalog.lessons import Lesson, Step, all_lessons, find_lesson, find_steps
from course.drawing.picture import picture
from course.drawing.svg import as_svg
from course.drawing.text import as_text
from course.profiling.pictures import panels
from course.profiling.records import take_profile
from course.profiling.report import summary
from course.publishing.markdown import as_markdown, folded_hints
from course.toolchain.programs import build_steps, step_command
from pages import figures, outputs
from pages.mistakes import build_broken, mistakes_in, run_broken

BLOCK = re.compile(r"^(<!-- generated: ([^\n]+?) -->\n).*?^(<!-- end -->)", re.M | re.S)


def fenced(language: str, text: str) -> str:
    return f"```{language}\n{text.rstrip()}\n```\n"


def listed(found: dict[str, list[str]], folder: str = "") -> str:
    """A fenced diff for each file that differs."""
    bodies = {name: "\n".join(line.rstrip() for line in lines) for name, lines in found.items()}
    return "\n".join(
        (f"`{name}` goes" if "+0,0 @@" in body else f"[`{name}`]({folder}{name})")
        + f"\n\n{fenced('diff', body)}"
        for name, body in bodies.items()
    )


def source(page: Path, name: str, *functions: str) -> str:
    """A whole file, or some of its functions and structs with their comments."""
    text = read_text(page.parent / name)
    start, body = r"(?m)^(?://.*\n)*(?:template.*\n)?\w(?:.*\n   )?.*", r"(?:.*}$|(?s:.*?)^};?)"
    parts = [re.findall(rf"{start} {one}(?:\(| {{){body}", text)[0] for one in functions]
    language = "python" if name.endswith(".py") else "cuda"
    return f"[`{name.lstrip('./')}`]({name})\n\n" + fenced(language, "\n\n".join(parts) or text)


def diff(page: Path, number: str = "0", *files: str) -> str:
    """What one of the lesson's steps changes, in all files or in some; by default the last step."""
    step = Lesson(page.parent.name).steps[int(number) - 1]
    found = changes(texts_before(step), texts_of(step), context=2)
    return listed(
        {name: found[name] for name in files or found}, step.name and f"steps/{step.name}/"
    )


def mistake(page: Path, name: str) -> str:
    """A mistake as a diff, the first diagnosis of each kind that it gets, and the verdict."""
    slip = mistakes_in(Lesson(page.parent.name))[name]
    done, found = run_broken(slip)
    first = {one.kind: one.text for one in reversed(found)}
    said = [first[kind] for kind in dict.fromkeys(one.kind for one in found)]
    said += ["...\n"] * (len(first) < len(found)) + re.findall(r"^wrong: .*\n", done.stdout, re.M)
    command = f"$ ./course run {Step(slip.lesson).label} {slip.arguments}\n"
    edit = listed(changes(texts_of(Step(slip.lesson)), slip.texts(), context=1))
    return f"{edit}\n{fenced('console', command + ''.join(said))}"


def sample(_page: Path, lesson: str, name: str, label: str) -> str:
    """For the README: the start of a mistake's diagnosis, and of a profile."""
    slip = mistakes_in(find_lesson(lesson))[name]
    diagnosis = run_broken(slip)[1][0].text.splitlines()
    finding, _, rest = profile(ROOT, label).removeprefix("```console\n").partition("\n\n")
    said = [textwrap.fill(line, 96) for line in (diagnosis[0], diagnosis[-1])]
    command = f"$ ./course run {lesson} {slip.arguments}"
    return fenced("console", "\n".join([command, *said, "", finding, "", *rest.splitlines()[:2]]))


def drawn(page: Path, part: str, mistake_name: str = "") -> str:
    """The `kernel` or the `timeline` of `./course show`, for the lesson or for a mistake in it."""
    step = Step(Lesson(page.parent.name))
    (program,) = build_steps([step], "emulator")
    if mistake_name:
        program = build_broken(mistakes_in(step.lesson)[mistake_name])
    *kernels, timeline = picture([program, "--n", step.lesson.size_for("show")], subprocess.DEVNULL)
    shown = (
        f"{as_text(kernels, 90)}\n..." if part == "kernel" else f"...\n{as_text([timeline], 120)}"
    )
    return fenced("console", f"$ ./course show {step.label}\n{shown}")


def profile(_page: Path, label: str, part: str = "") -> str:
    """The findings and kernels of `./course profile`, or the `request` that it draws."""
    step = find_steps(label)[-1]
    taken = take_profile(step_command(step, "emulator", *step.lesson.options_for("profile")), ROOT)
    shown = f"...\n{as_text(panels(taken)[:1], 110)}" if part else summary(taken, 96)
    return fenced("console", f"$ ./course profile {label}\n{shown.replace(f'{ROOT}/', '')}\n...")


def draw_picture(page: Path) -> None:
    """Writes picture.svg. A lesson's `picture` is `show` or `profile`, a step, and panels."""
    words = Lesson(page.parent.name).setting("picture").split()
    if not words:
        return
    step = find_steps(words[1])[-1]
    command: Command = [*build_steps([step], "emulator"), "--n", step.lesson.size_for(words[0])]
    found = (
        picture(command, subprocess.DEVNULL)
        if words[0] == "show"
        else panels(take_profile(command))
    )
    chosen = [found[int(number)] for number in words[2:]]
    write_if_changed(page.with_name("picture.svg"), as_svg(chosen).encode())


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
    return "\n".join([*parts, *folded_hints(hints)])


def title(lesson: Lesson) -> str:
    return f"{Step(lesson).label}. {lesson.setting('title', lesson.slug)}"


def contents(_page: Path, part: str) -> str:
    """A table of one part's lessons."""
    rows = [
        [f"[{title(one)}](lessons/{one.name}/README.md)", one.setting("idea")]
        for one in all_lessons()
        if one.setting("part", "1") == part
    ]
    return figures.markdown([["Lesson", "The new idea"], *rows], ["---", "---"])


def navigation(page: Path) -> str:
    """Links to the previous lesson, the list and the next lesson."""
    lessons = [None, *all_lessons(), None]
    place = lessons.index(Lesson(page.parent.name))
    before, after = lessons[place - 1], lessons[place + 1]
    links = [f"Previous: [{title(before)}](../{before.name}/README.md)"] if before else []
    links += ["[All lessons](../../README.md)"]
    links += [f"Next: [{title(after)}](../{after.name}/README.md)"] if after else []
    links += [] if after else ["Next: [Where to go from here](../../docs/next.md)"]
    return " · ".join(links) + "\n"


KINDS: dict[str, Callable[..., str]] = {
    "source": source,
    "diff": diff,
    "contents": contents,
    "mistake": mistake,
    "drawn": drawn,
    "sample": sample,
    "exercise": exercise,
    "navigation": navigation,
    "figures": figures.table,
    "headline": figures.headline,
    "hardware": figures.hardware,
    "targets": figures.targets,
    "accuracy": figures.accuracy,
    "profile": profile,
}


def all_pages() -> list[Path]:
    lessons = [lesson.folder / "README.md" for lesson in all_lessons()]
    return [*lessons, *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("README.md")]


def render(page: Path, kept: Collection[str] = ()) -> str:
    """The page's text with its blocks up to date, but for recorded output and `kept` kinds."""

    def fill(block: re.Match[str]) -> str:
        kind, *words = block[2].split()
        if kind in ("output", *kept):
            return block[0]
        if kind not in KINDS:
            raise CourseError(f"{page}: no kind of block is called '{kind}'")
        return block[1] + KINDS[kind](page, *words) + block[3]

    return outputs.with_figures(page, BLOCK.sub(fill, read_text(page)))
