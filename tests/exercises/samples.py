"""The solutions and wrong solutions under tests/NN-name.

A wrong solution, wrong/NAME.edit, is solution.cu with a few changes, and what the checker must
make of it:

    mistake: out-of-bounds    the label of the first failure
    says: With n = 1:         a part of its explanation; any number of these
    passes: 2                 how many checks it still passes; optional
    - if (i < n) y[i]         text that occurs once in solution.cu...
    + y[i]                    ...and what replaces it; any number of these pairs

right/NAME.edit is the same for an answer that passes. It has no mistake, and `says` are its tips.
"""

from dataclasses import dataclass, replace

from course.judge.harness import checks_in


@dataclass(frozen=True)
class Wrong:
    source: bytes
    mistake: str
    says: list
    passes: int | None


def read_wrong(path):
    source = (path.parents[1] / "solution.cu").read_text(encoding="utf-8")
    fields = {"mistake:": [], "says:": [], "passes:": [], "-": [], "+": []}
    for line in path.read_text(encoding="utf-8").splitlines():
        key, _, value = line.partition(" ")
        fields[key].append(value)
    for old, new in zip(fields["-"], fields["+"], strict=True):
        assert source.count(old) == 1, f"{path}: {old!r} must occur once in solution.cu"
        source = source.replace(old, new)
    passes = int(fields["passes:"][0]) if fields["passes:"] else None
    return Wrong(source.encode(), "".join(fields["mistake:"]), fields["says:"], passes)


def without_private_checks(harness):
    """A teacher's own checks would change what a wrong solution is told, and how much it earns."""
    public = [path for path in harness.objects if path.name == "check.o"]
    return replace(harness, checks=tuple(checks_in(public, harness.backend)))
