"""Runs a program with every block counted, and reads what the emulator wrote."""

import csv
import json
import os
import subprocess
import tempfile
from dataclasses import dataclass, field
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


@dataclass
class Spot:
    """One kind of access on one line. For `work`, transactions are estimated instructions."""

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
    def position(self) -> tuple[str, int]:
        file, _, line = self.place.rpartition(":")
        return file, int(line or 0)


@dataclass
class Launch:
    card: str
    kernel: str
    place: str
    blocks: int
    threads: int
    shared_bytes: int
    us: float
    occupancy: float
    resident: int
    touched: float
    limits: dict[str, float]
    spots: list[Spot]

    def accesses(self, start: str | tuple[str, ...] = ("global", "shared")) -> list[Spot]:
        return [spot for spot in self.spots if spot.access.startswith(start)]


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

    def groups(self) -> list[list[Launch]]:
        """Launches of one kernel in one shape, the costliest first. A mere delay is left out."""
        found: dict[object, list[Launch]] = {}
        for one in [one for one in self.launches if one.accesses()] or self.launches:
            places = tuple(spot.place for spot in one.spots)
            found.setdefault((one.kernel, one.blocks, one.threads, places), []).append(one)
        return sorted(found.values(), key=lambda group: -sum(one.us for one in group))


def by_line(rows: list[dict[str, Any]]) -> list[Spot]:
    lines: dict[tuple[str, str], Spot] = {}
    for spot in sorted((Spot(**row) for row in rows), key=lambda spot: -spot.waste):
        first = lines.setdefault((spot.place, spot.access), spot)
        for name in SUMMED if first is not spot else ():
            setattr(first, name, getattr(first, name) + getattr(spot, name))
    return sorted(lines.values(), key=lambda spot: (spot.position, spot.access))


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
            profile.launches.append(Launch(**fields | {"spots": by_line(fields["spots"])}))
        else:
            profile.spans.append(Span(**fields))
    if not profile.launches and not profile.spans:
        raise CourseError("there is nothing to profile: the code ran no launch or copy")
    return profile


def write_csv(profile: Profile, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(COLUMNS.split(","))
        for number, one in enumerate(profile.launches, 1):
            for spot in one.accesses():
                counts = (spot.requests, spot.transactions, spot.ideal, spot.lanes, spot.contended)
                time = f"{one.us:.2f}" if one.card else ""
                writer.writerow(
                    [number, one.kernel, *spot.position, spot.access, *map(round, counts), time]
                )
