"""The emulator's diagnoses, from the file that CUDA_EMULATOR_DIAGNOSES names: JSON, one a line."""

import contextlib
import json
from dataclasses import dataclass

VARIABLE = "CUDA_EMULATOR_DIAGNOSES"


@dataclass(frozen=True)
class Diagnosis:
    kind: str
    level: str  # error or warning.
    place: str  # FILE:LINE, or "" if it has none.
    text: str  # As it was printed, with its notes and without its count.
    count: str  # The note that gives the count, if it came more than once.


def read_diagnoses(lines: str) -> list[Diagnosis]:
    """A student's program could have written anything, so other lines are passed over."""
    found = []
    for line in lines.split("\n"):
        with contextlib.suppress(ValueError, TypeError, AttributeError, RecursionError):
            found.append(Diagnosis(**{key: str(value) for key, value in json.loads(line).items()}))
    return found
