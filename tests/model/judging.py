"""Sets the emulator's times and counts beside an H100's, which h100.tsv records.

Run by itself, it does so for every case, in some minutes, and rewrites docs/pictures/model.*.
"""

import csv
import os
import subprocess
import sys
from collections import ChainMap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "tools"))

from course.base import fetch  # noqa: E402
from course.base.paths import BUILD, ROOT  # noqa: E402
from course.base.system import cores  # noqa: E402
from course.profiling.records import take_profile  # noqa: E402
from course.toolchain import build  # noqa: E402

TARGET = "tests/model/cases.emulator"
with (HERE / "h100.tsv").open(encoding="utf-8") as table:
    MEASURED = {row["case"]: row for row in csv.DictReader(table, delimiter="\t")}
COUNTS = {
    "load_requests": ("global-load", "requests"),
    "load_sectors": ("global-load", "transactions"),
    "store_requests": ("global-store", "requests"),
    "store_sectors": ("global-store", "transactions"),
    "shared_wavefronts": ("shared", "transactions"),
    "shared_ideal": ("shared", "ideal"),
}
os.environ |= {"CUDA_EMULATOR_CARD": "h100", "CUDA_EMULATOR_QUIET": "1"}


def predicted_us(names, samples=1):
    lines = subprocess.check_output([BUILD / TARGET, str(samples), *names], text=True).splitlines()
    return {name: float(us) for name, us in map(str.split, lines)}


def counted(name):
    """The largest relative error of any of a kernel's counts, and its estimated registers."""
    (launch,) = take_profile([BUILD / TARGET, "0", name]).launches
    real = {column: int(MEASURED[name][column]) for column in COUNTS}
    errors = (
        abs(launch.total(*COUNTS[column]) - real[column]) / (real[column] or 1) for column in COUNTS
    )
    return round(max(errors), 4), launch.registers


def set_of(name):
    return next((start for start in ("link", "fresh") if name.startswith(start)), "fit")


def draw(rows, path):
    fetch.module("matplotlib")
    import matplotlib.style
    from matplotlib.figure import Figure

    from course.bench.plots import BLUE, GREY, ORANGE, PALE, STYLE

    with matplotlib.style.context(["default", STYLE]):
        figure = Figure(figsize=(7, 6.5), layout="constrained")
        axes, ends = figure.subplots(), (4, 8000)
        axes.fill_between(
            ends, [x / 2 for x in ends], [2 * x for x in ends], color=PALE, label="within 2 x"
        )
        axes.loglog(ends, ends, color=GREY, linewidth=0.8)
        for kind, label, colour, marker in (
            ("fit", "kernels that the rules were fitted to", GREY, "o"),
            ("fresh", "fresh kernels", BLUE, "D"),
            ("link", "copies, streams and launches", ORANGE, "x"),
        ):
            points = [row[1:3] for row in rows if set_of(row[0]) == kind]
            axes.plot(*zip(*points, strict=True), marker, color=colour, ms=5, label=label)
        axes.set(
            xlim=ends,
            ylim=ends,
            xlabel="measured on an H100, microseconds",
            ylabel="predicted, microseconds",
        )
        axes.set_title("Predicted against measured", loc="left")
        axes.legend(frameon=False, loc="upper left")
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def main():
    build.build([TARGET])
    kernels = [name for name in MEASURED if set_of(name) != "link"]
    with ThreadPoolExecutor(cores()) as pool:
        counts = dict(zip(kernels, pool.map(counted, kernels), strict=True))
        times = ChainMap(*pool.map(predicted_us, ([name] for name in kernels)))
    times |= predicted_us(MEASURED.keys() - kernels, samples=3)
    rows = [
        (
            name,
            float(row["median_us"]),
            times[name],
            *counts.get(name, ("", "")),
            row["registers"].strip("-"),
        )
        for name, row in MEASURED.items()
    ]
    output = ROOT / "docs" / "pictures" / "model.csv"
    with output.open("w", encoding="utf-8", newline="") as file:
        heading = (
            "case",
            "measured_us",
            "predicted_us",
            "count_error",
            "estimated_registers",
            "registers",
        )
        csv.writer(file, lineterminator="\n").writerows([heading, *rows])
    draw(rows, output.with_suffix(".svg"))


if __name__ == "__main__":
    main()
