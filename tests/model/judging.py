"""Sets the emulator's times and counts beside an H100's, which h100.tsv records.

Run by itself, it does so for every case, in some minutes, and rewrites docs/pictures/model.*.
"""

import csv
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "tools"))

from course.base import fetch  # noqa: E402
from course.base.paths import BUILD, ROOT  # noqa: E402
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


def count_errors(names):
    """For each kernel, the largest relative error of any of its counts."""
    kernels = [name for name in MEASURED if name in names and not name.startswith("link")]
    launches = take_profile([BUILD / TARGET, "0", *kernels]).launches

    def error(name, launch, column):
        kind, figure = COUNTS[column]
        real = int(MEASURED[name][column])
        return abs(sum(getattr(spot, figure) for spot in launch.accesses(kind)) - real) / (
            real or 1
        )

    return {
        name: max(error(name, launch, column) for column in COUNTS)
        for name, launch in zip(kernels, launches, strict=True)
    }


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
        for half, label, colour, marker in (
            ("fit", "fitted half", GREY, "o"),
            ("judge", "unfitted half", BLUE, "D"),
            ("link", "copies, streams and launches", ORANGE, "x"),
        ):
            points = [
                row[2:4]
                for row in rows
                if half == ("link" if row[0].startswith("link") else row[1])
            ]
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
    with ThreadPoolExecutor() as pool:
        counting = pool.submit(count_errors, MEASURED)
        times, errors = predicted_us([]), counting.result()
    rows = [
        (name, row["half"], float(row["median_us"]), times[name], round(errors.get(name, 0), 4))
        for name, row in MEASURED.items()
    ]
    output = ROOT / "docs" / "pictures" / "model.csv"
    with output.open("w", encoding="utf-8", newline="") as file:
        heading = ("case", "half", "measured_us", "predicted_us", "count_error")
        csv.writer(file, lineterminator="\n").writerows([heading, *rows])
    draw(rows, output.with_suffix(".svg"))


if __name__ == "__main__":
    main()
