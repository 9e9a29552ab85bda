"""What one step changes in the source of another."""

import difflib
from collections.abc import Mapping

from course.base.encoding import read_text
from course.base.paths import ROOT
from course.catalog.lessons import Step, all_steps


def step_before(step: Step) -> Step | None:
    """None for the first step of each of the course's programs."""
    if step == step.lesson.steps[0] and step.lesson.setting("begins"):
        return None
    steps = all_steps()
    return [None, *steps][steps.index(step)]


def texts_of(step: Step | None) -> dict[str, str]:
    return {path.name: read_text(path) for path in (step.sources if step else ())}


def texts_before(step: Step) -> dict[str, str]:
    """Of the step before, less the files that have moved to common/ just as they were."""
    own, common = texts_of(step), ROOT / "common"
    return {
        name: text
        for name, text in texts_of(step_before(step)).items()
        if name in own or not (common / name).is_file() or read_text(common / name) != text
    }


def changes(old: Mapping[str, str], new: Mapping[str, str], context: int) -> dict[str, list[str]]:
    """The hunks of a unified diff, for each file that differs."""
    found = {}
    for name in sorted({*old, *new}):
        before, after = (texts.get(name, "").splitlines() for texts in (old, new))
        found[name] = list(difflib.unified_diff(before, after, n=context, lineterm=""))[2:]
    return {name: lines for name, lines in found.items() if lines}
