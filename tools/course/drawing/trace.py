"""The trace that the emulator writes to the file named by CUDA_EMULATOR_TRACE."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple


class Run(NamedTuple):
    """Accesses by neighbouring threads of one block, on one pass of a loop."""

    element: int
    step: int
    width: int
    block: int
    thread: int
    threads: int
    lap: int
    write: int
    inside: int

    @property
    def begin(self) -> int:
        return min(self.element, self.element + self.step * (self.threads - 1))

    @property
    def end(self) -> int:
        return max(self.element, self.element + self.step * (self.threads - 1)) + self.width


Ranges = list[tuple[int, int]]


@dataclass
class Touch:
    """What one launch did with one array."""

    base: int
    name: str
    length: int
    written: int
    complete: int
    runs: list[Run]
    unwritten: Ranges
    rewritten: Ranges


class Visit(NamedTuple):
    element: int
    thread: int
    round: int  # How many barriers came before.
    write: int


@dataclass
class View:
    """What a launch's first block did with one array."""

    name: str
    length: int
    row: int  # 0 unless the array's type has rows.
    shared: int
    visits: list[Visit]


@dataclass
class Step:
    action: str
    name: str
    stream: int  # -1 is the host.
    host_thread: int
    event: int
    start_event: int
    grid: list[int]
    block: list[int]
    target: str
    source: str
    bytes: int
    issued: int  # From here to `awaited`: see Moment in the emulator's inspect.h.
    ended: int
    blocking: int
    after_default: int
    awaited: dict[str, int]
    touches: list[Touch]
    views: list[View]
    numbers: list[int]  # The kernel's arguments, four bytes at a time.

    def before(self, later: "Step") -> bool:
        """Whether the program makes sure that this step ends before the other begins."""
        return self.issued < later.issued and (
            self.ended < later.issued
            or self.stream == later.stream
            or (self.blocking == 1 and self.issued <= later.after_default)
            or self.issued <= later.awaited.get(str(self.stream), 0)
        )


def read_touch(fields: dict[str, Any]) -> Touch:
    for name in ("unwritten", "rewritten"):
        fields[name] = list(map(tuple, fields[name]))
    fields["runs"] = [Run(*run) for run in fields["runs"]]
    return Touch(**fields)


def read_trace(text: str) -> tuple[list[Step], int]:
    """The steps in the order that they were issued, and how many more there were."""
    trace = json.loads(text)
    steps = []
    for fields in trace["steps"]:
        views = [
            View(**one | {"visits": [Visit(*visit) for visit in one["visits"]]})
            for one in fields["views"]
        ]
        steps.append(
            Step(**fields | {"touches": list(map(read_touch, fields["touches"])), "views": views})
        )
    return steps, trace["total"] - len(steps)
