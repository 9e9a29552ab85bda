"""Reads the CSV that `./course bench --csv` writes."""

import math
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from course.base.console import CourseError
from course.base.sheet import Sheet

BYTES_PER_ELEMENT = 12  # Two floats read and one written.
COLUMNS = ("scope", "name", "n", "median_us", "peak_gb_s", "gpu", "cpu_threads", "flushed")

Curve = dict[int, float]  # The median microseconds at each size.


@dataclass
class Results:
    gpu: str = ""
    cpu: str = ""
    cuda: str = ""
    peak_gb_s: float = 0
    cpu_threads: int = 0
    times: dict[tuple[str, str], Curve] = field(default_factory=dict)  # By scope and name.
    flushed: set[int] = field(default_factory=set)  # The sizes timed from a cold cache.

    def sizes(self, scope: str = "kernel") -> list[int]:
        return sorted({n for (kind, _), us in self.times.items() if kind == scope for n in us})

    def at(self, scope: str, n: int) -> dict[str, float]:
        """Everything in a scope that was timed at one size."""
        return {name: us[n] for (kind, name), us in self.times.items() if kind == scope and n in us}

    def percent_of_peak(self, n: int, us: float) -> float:
        return 100 * BYTES_PER_ELEMENT * n / us / 1000 / self.peak_gb_s


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(f"'{text}' is not a positive number")
    return float(text)


def read_results(path: Path) -> Results:
    header, *rows = Sheet(path).rows
    if missing := [name for name in COLUMNS if name not in header.cells]:
        raise CourseError(f"{path} is not from `./course bench`: no column {missing[0]}")
    results = Results()
    for line in rows:
        row = {name: line[index] for index, name in enumerate(header.cells)}
        if not row["scope"]:
            continue
        try:
            if row.get("format", "1") != "1":
                raise ValueError(f"this version cannot read format '{row['format']}'")
            n, us, peak = (
                positive(row[name].replace(",", ".")) for name in ("n", "median_us", "peak_gb_s")
            )
            results.cpu_threads = int(row["cpu_threads"])
        except ValueError as error:
            raise CourseError(f"{path}:{line.line}: {error}") from error
        results.times.setdefault((row["scope"], row["name"]), {})[int(n)] = us
        results.gpu, results.peak_gb_s = row["gpu"], peak
        results.cpu, results.cuda = row.get("cpu", ""), row.get("cuda", "")
        if row["flushed"] == "1" and row["scope"] == "kernel":
            results.flushed.add(int(n))
    if not results.times:
        raise CourseError(f"{path} holds no measurements")
    return results


def crossover(ours: Curve, rival: Curve) -> tuple[float, float] | None:
    """The size and time at which `ours` takes the lead for good, on a log-log chart's lines."""
    lead = {n: math.log(rival[n] / ours[n]) for n in sorted(ours.keys() & rival.keys())}
    for low, high in reversed(list(pairwise(lead))):
        if lead[high] <= 0:
            break
        if lead[low] <= 0:
            part = lead[low] / (lead[low] - lead[high])
            return low * (high / low) ** part, ours[low] * (ours[high] / ours[low]) ** part
    return None
