"""Holds one run of a program against `prints`, `always` and `shows` in its lesson.ini."""

import math
import re

from pages.outputs import number

CAVEAT = re.escape("  (emulated: predicted)")
NUMBER = r"\d+\.\d+"
VERDICT = "(beats (both|one core|all cores)|loses)"


def patterns(kind, label, *, emulated):
    """Under the emulator every figure carries its caveat, but for the CPU's own times."""
    caveat = CAVEAT if emulated and not label.startswith("CPU") else ""
    if kind == "race":
        row = rf" +\d+ +\d+( +{NUMBER}){{3}} +{VERDICT} +{NUMBER} +{VERDICT}"
        heading = rf" +elements +adds +one core +all cores +GPU +GPU \+ trip  \(us\){caveat}"
        return [heading, *[row] * int(label)]
    bandwidth = rf"bandwidth +{NUMBER} GB/s, \d\d?\.\d% of the peak of \d+"
    return {
        "text": [label],
        "figure": [rf"{label} +{NUMBER} \S+{caveat}"],
        "time": [rf"{label} +{NUMBER} us{caveat}"],
        "samples": [rf"{label} +{NUMBER} us  \(spread {NUMBER}, \d+ samples?\){caveat}"],
        "speedup": [rf"{label} +{NUMBER} x (faster|slower){caveat}"],
        "bandwidth": [bandwidth + caveat],
    }[kind]


def section_of(step):
    """A step that says nothing else prints what its lesson does."""
    manifest, name = step.lesson.manifest, f"step {step.name}"
    name = name if manifest.has_option(name, "prints") else "lesson"
    assert manifest.has_option(name, "prints"), (
        f"{step.lesson.name}/lesson.ini: [{name}] lacks `prints`"
    )
    return manifest[name]


def holds(claim, text, **names):
    return eval(f"({claim})", {"f": lambda *where: number(text, *where), **names})


def check_text(case, step, text, n, *, emulated):
    """With no `n`, it is the program's default."""
    *lines, last = text.splitlines() or [""]
    ok = re.fullmatch(r"ok: all (\d+) elements match the CPU's", last)
    case.assertTrue(ok, text)
    if n is not None and step.lesson.setting("part") != "3":  # Those round it in their own ways.
        is_matrix = step.lesson.setting("bench").endswith(("transpose", "product"))  # Whole rows.
        case.assertEqual(int(ok[1]), int(n) - int(n) % math.isqrt(int(n)) * is_matrix)
    n, section = int(ok[1]), section_of(step)
    wanted = []
    for line in section["prints"].strip().splitlines():
        kind, _, label = line.partition(":")
        label = label.strip().format(n=n, blocks=-(-n // 1024))
        wanted += patterns(kind, label, emulated=emulated)
    case.assertEqual(len(lines), len(wanted), text)
    for line, pattern in zip(lines, wanted, strict=True):
        case.assertRegex(line, f"^{pattern}$")
    claim = section.get("always", "True")
    case.assertTrue(holds(claim, text, n=n, emulated=emulated), f"always: {claim}\n{text}")


def check_run(case, step, done, n, *, emulated):
    predicts = emulated and "(emulated: predicted)" in done.stdout
    # Whether a launch reports its progress depends on this machine's speed.
    said = re.sub(r".*: note: `\w+` has run \d+ of its .*\n", "", done.stderr)
    label = r"\Aemulator: times are predicted for .*H100.*\n\Z"
    case.assertRegex(said, label if predicts else r"\A\Z")
    case.assertEqual(done.returncode, 0, done.stdout)
    check_text(case, step, done.stdout, n, emulated=emulated)
