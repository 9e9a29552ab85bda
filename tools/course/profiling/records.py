"""Runs a program with its blocks counted, and reads what the emulator wrote."""

import csv
import json
import os
import subprocess
import tempfile
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path
from typing import Any

from course.base.console import CourseError
from course.base.system import Command, execute

COLUMNS = "launch,kernel,file,line,access,requests,transactions,ideal,lanes,contended,predicted_us"
NCU_METRICS = [
    *(
        f"l1tex__t_{what}_pipe_lsu_mem_global_op_{kind}.sum"
        for kind in ("ld", "st")
        for what in ("requests", "sectors")
    ),
    "memory_l1_wavefronts_shared",
    "memory_l1_wavefronts_shared_ideal",
]
SUMMED = ("requests", "transactions", "ideal", "lanes", "alive", "contended")


def position_of(place: str) -> tuple[str, int]:
    file, _, line = place.rpartition(":")
    return file, int(line or 0)


@dataclass
class Row:
    """One kind of access on one line, or a `branch`: the start of a basic block."""

    place: str
    access: str
    array: str
    requests: float
    transactions: float
    ideal: float
    lanes: float
    alive: float
    contended: float
    example: list[int]  # Each lane's offset in the most wasteful request, or -1.
    width: int

    @property
    def waste(self) -> float:
        return self.transactions - self.ideal

    @property
    def is_divergent(self) -> bool:
        return self.lanes < 0.9 * self.alive


@dataclass
class Launch:
    card: str
    kernel: str
    in_graph: int
    blocks: int
    threads: int
    sampled: int  # How many blocks were run, or 0 if all were.
    has_error: int  # The emulator has diagnosed one so far.
    registers: int
    spilled_bytes: int
    us: float
    fixed_us: float
    occupancy: float
    resident: int  # Blocks that fit one SM.
    multiprocessors: float
    touched: float  # Sectors. Each block counts each once.
    barriers: float
    operations: float  # On floating-point numbers.
    memory_bytes: float
    memory_gbs: float
    peak_gflops: float  # Of the tensor cores, if it uses them.
    tensor_share: float  # Of their peak.
    limits: dict[str, float]
    savings: dict[str, tuple[float, str]]  # By cause: microseconds, and the place.
    rows: list[Row]
    instructions: list[tuple[str, str, int]]  # Each one's place and opcode, and how often it ran.

    @property
    def warps(self) -> int:
        return self.blocks * ceil(self.threads / 32)

    def accesses(self, start: str | tuple[str, ...] = ("global", "shared")) -> list[Row]:
        return [row for row in self.rows if row.access.startswith(start)]

    def total(self, start: str, figure: str = "transactions") -> float:
        return float(sum(getattr(row, figure) for row in self.accesses(start)))


@dataclass
class Span:
    name: str
    is_kernel: int
    pageable: int
    stream: int
    begin: float
    end: float


@dataclass
class Profile:
    launches: list[Launch] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    failed: bool = False

    @property
    def is_sampled(self) -> bool:
        return any(one.sampled for one in self.launches)

    def groups(self) -> list[list[Launch]]:
        """Launches of one kernel in one shape, the costliest first. A mere delay is left out."""
        found: dict[object, list[Launch]] = {}
        for one in [one for one in self.launches if one.accesses()] or self.launches:
            places = tuple(row.place for row in one.rows)
            found.setdefault((one.kernel, one.blocks, one.threads, places), []).append(one)
        return sorted(found.values(), key=lambda group: -sum(one.us for one in group))


def by_line(given: list[dict[str, Any]]) -> list[Row]:
    lines: dict[tuple[str, str], Row] = {}
    for row in sorted((Row(**one) for one in given), key=lambda row: -row.waste):
        first = lines.setdefault((row.place, row.access), row)
        for name in SUMMED if first is not row else ():
            setattr(first, name, getattr(first, name) + getattr(row, name))
    return sorted(lines.values(), key=lambda row: (position_of(row.place), row.access))


def take_profile(command: Command, folder: Path | None = None) -> Profile:
    """Diagnoses go to standard error. What else the program prints is dropped."""
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "profile"
        variables = os.environ | {"CUDA_EMULATOR_PROFILE": str(file)}
        profile = Profile(
            failed=execute(command, cwd=folder, env=variables, stdout=subprocess.DEVNULL) != 0
        )
        lines = file.read_text("utf-8", "replace").split("\n")[:-1] if file.exists() else []
    for fields in map(json.loads, lines):
        if "kernel" in fields:
            profile.launches.append(Launch(**fields | {"rows": by_line(fields["rows"])}))
        else:
            profile.spans.append(Span(**fields))
    if profile.is_sampled:  # The program has found its results wrong, as it should.
        profile.failed = bool(profile.launches[-1].has_error)
    if not profile.launches and not profile.spans:
        raise CourseError("there is nothing to profile: the code ran no launch or copy")
    return profile


def write_csv(profile: Profile, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(COLUMNS.split(","))
        for number, one in enumerate(profile.launches, 1):
            for row in one.accesses():
                counts = (row.requests, row.transactions, row.ideal, row.lanes, row.contended)
                time = f"{one.us:.2f}" if one.card else ""
                writer.writerow(
                    [
                        number,
                        one.kernel,
                        *position_of(row.place),
                        row.access,
                        *map(round, counts),
                        time,
                    ]
                )
