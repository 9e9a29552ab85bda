"""Turns what a compiler or a failed check left behind into a mistake's label and a short text."""

import os
import re
import signal
from collections.abc import Collection
from pathlib import Path

from course.catalog.exercises import is_secret
from course.judge.sandbox import Limits, Outcome
from course.judge.verdict import Result
from course.toolchain.compiler import plain_messages
from course.toolchain.diagnoses import Diagnosis

ABOUT_VALUES = ("wrong-value", "unwritten")
STOPPED = ("endless-loop", "tiny-chunks")
LIMIT_MISTAKES = {
    "cpu_seconds": "endless-loop",
    "wall_seconds": "endless-loop",
    "output": "output-flood",
}


def shortened(text: str, lines: int) -> str:
    """The first few lines, with nothing in them that could upset a terminal."""
    kept = [line[:400] for line in text.strip("\n").split("\n")[: lines + 1]]
    if len(kept) > lines:
        kept[-1] = "..."
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", "\n".join(kept))


def renamed(text: str, folder: Path, shown_as: str) -> str:
    """Names the learner's own file in place of the copy that was compiled."""
    text = re.sub(re.escape(f"{folder}/") + r"(\./)?", "", text)
    return re.sub(r"(?<![\w/])lessons/[^/\n]+/exercise\.cu(?=:)", lambda _: shown_as, text)


def forbidden_include(read: Collection[str], messages: str) -> tuple[str, str] | None:
    """`read` are the files that the compiler took, besides the system's and the exercise."""
    absent = re.search(
        r"fatal error: (?:cannot open file )?'?(.*?)'?(?:: No such| file not found|: Permission)",
        messages,
    )
    for name in (*read, *(absent.groups() if absent else ())):
        if name.lower().endswith(".cu") or (name not in read and is_secret(name, ("solution",))):
            return "includes-solution", "The file includes a solution or another .cu file."
    for name in read:
        if os.path.normpath(name).startswith(("/", "../")):
            return "missing-header", f"{name[:200]} cannot be handed in: put it beside exercise.cu."
    if absent and not is_secret(absent[1]):
        return "missing-header", "A header is missing:\n" + shortened(messages, 12)
    return None


def compile_failure(messages: str) -> tuple[str, str]:
    if "multiple definition of `main'" in messages:
        return "defines-main", "Remove main(). The checker has its own, which calls your code."
    if missing := re.search(r"undefined reference to `(.*)'", messages):
        return "missing-function", (
            f"There is no definition of `{missing[1][:200]}`. Keep the names and parameters that "
            "the starter gave, and do not make those functions static or inline."
        )
    return "compile-error", "The file does not compile:\n" + shortened(plain_messages(messages), 12)


def ending(outcome: Outcome) -> tuple[str, str]:
    """Why a program left no report."""
    if outcome.status < 0:
        return "crash", f"The program crashed: {signal.strsignal(-outcome.status)}."
    if outcome.status != 0 and "(cudaError" in outcome.stderr:
        return "cuda-error", "A CUDA call failed:\n" + shortened(outcome.stderr, 3)
    return "early-exit", "Your code ended the program. It should return to its caller."


def tips(report: str) -> tuple[str, ...]:
    found = re.findall(r"^tip (.*)$", report, re.MULTILINE)
    return tuple(shortened(tip, 1) for tip in dict.fromkeys(found))[:6]


def run_failure(
    name: str, report: str, diagnoses: list[Diagnosis], outcome: Outcome, limits: Limits
) -> Result:
    sizes = re.findall(r"^size (\d{1,18})$", report, re.MULTILINE)
    said = re.search(r"^failed ([a-z0-9-]{1,30}) (.*)", report, re.MULTILINE | re.DOTALL)
    errors = [found for found in diagnoses if found.level == "error"]
    births = [found for found in diagnoses if found.kind == "not-finite"]
    printed = shortened(outcome.stdout, 5)

    if outcome.limit:
        mistake = LIMIT_MISTAKES.get(outcome.limit, "over-limit")
        parts, printed = [f"The program was stopped: {limits.describe(outcome.limit)}."], ""
        if outcome.limit == "output":
            parts.append("Remove the printf, or let only one thread print, a few times.")
    elif "\nchunks\n" in report:
        mistake = "tiny-chunks"
        parts = [
            "Your code was stopped: it cuts the work into thousands of tiny chunks. Each copy and "
            "launch has a cost of its own, so use a few large ones."
        ]
    elif "endless\n" in report:
        mistake = "endless-loop"
        parts = [
            "Your code was stopped because it did not finish. Look for a loop that never ends, "
            "or a launch of far more threads than there is work for."
        ]
        places = [found.place for found in errors if found.place]
        parts += [f"{place}: note: it was stopped here" for place in places[-1:]]
    elif errors and not (said and said[1] == "freed-argument"):  # That diagnosis blames the check.
        mistake = shortened(errors[0].kind[:30], 1)
        parts = [said[2]] if said and said[1] in ABOUT_VALUES else []
        parts += [found.text + found.count for found in errors[:2]]
    elif (
        said and births and re.search(r" is -?(nan|inf), but", said[2]) and said[1] == "wrong-value"
    ):
        mistake, parts = said[1], [births[0].text]
    elif said:
        mistake, parts = said[1], [said[2]]
        parts += [found.text + found.count for found in diagnoses[:1]]
    else:
        mistake, text = ending(outcome)
        parts = [text]

    size = int(sizes[-1]) if sizes else 0
    cases = re.findall(r"^case (.{1,200})$", re.split(r"(?m)^size ", report)[-1], re.MULTILINE)
    case = f" ({shortened(cases[-1], 1)})" if cases else ""
    lines = [f"With n = {size}{case}:"] if sizes else []
    lines += [shortened(part, 6) for part in parts]
    # The checker stops slow code with an abort, and that crash is not the learner's.
    own = [one for one in errors if one.kind != "crash" or mistake not in STOPPED]
    diagnosed = bool(own) or mistake == "out-of-bounds"
    return Result(name, False, mistake, "\n".join(lines), size, printed, diagnosed=diagnosed)
