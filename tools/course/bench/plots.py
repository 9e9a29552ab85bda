"""The charts. Each has its own white ground, so it reads on light and dark pages alike."""

import math
from pathlib import Path

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from course.base.console import CourseError
from course.bench.table import Results, crossover

BLUE, ORANGE, GREEN, GREY, PALE = "#0072b2", "#c75000", "#007a5a", "#8a8f98", "#cfe4f3"
STYLE = {
    "font.size": 11,
    "svg.hashsalt": "course",
    "hatch.color": "white",
    "figure.constrained_layout.h_pad": 0.15,
    "figure.constrained_layout.w_pad": 0.15,
}
# Each one's scope, title and peer. A size of 0 stands for the largest.
PROGRAMS = (
    ("kernel", 0, "Add", "cub"),
    ("sum", 0, "Reduction", "cub"),
    ("transpose", 0, "Transpose", "cublas"),
    ("product", 0, "GEMM", "cublas"),
    ("softmax", 4096, "Softmax", "copy"),
    ("gemm-bf16", 4096, "GEMM in bf16", "cublas"),
    ("attention", 4096, "Attention", "pytorch-flash"),
    ("decode", 0, "A token", "transformers-compiled"),
)
LIBRARIES = {
    "cub": "CUB",
    "cublas": "cuBLAS",
    "copy": "a copy",
    "pytorch-flash": "PyTorch's flash",
    "transformers-compiled": "compiled\ntransformers",
}
ADD_STEPS = ("02", "03", "09")  # The lessons that change the kernel.
CPU_LINES = (("cpu-one", "one core", ":", "v"), ("cpu-all", "all cores", "-.", "^"))


def share_of_peak(axes: Axes, results: Results) -> None:
    n = results.sizes()[-1]
    times = results.at("kernel", n)
    shares = [results.percent_of_peak(n, us) for us in times.values()]
    colours = [BLUE if name[0].isdigit() else GREY for name in times]
    bars = axes.barh(list(times), shares, color=colours, height=0.7)
    axes.bar_label(bars, [f"{share:.1f}%" for share in shares], padding=-44, color="white")
    axes.axvline(100, color="black", linestyle="--", linewidth=1)
    axes.invert_yaxis()
    cached = "" if n in results.flushed else "; these arrays fit in the cache"
    axes.set_xlabel(f"% of the memory's peak of {results.peak_gb_s:,.0f} GB/s{cached}")
    axes.set_title(f"Each lesson's kernel\n{results.gpu}, {n:,} floats", loc="left")


def round_trip(axes: Axes, results: Results) -> None:
    n = max((n for n in results.sizes() if n <= 2**26), default=results.sizes()[0])
    ms = {name: us / 1000 for name, us in results.at("round-trip", n).items()}
    kernel = {name: us / 1000 for name, us in results.at("kernel", n).items()}
    serial = {
        "06-cpu-comparison": (ms["pageable-uploads"], ms["pageable-download"]),
        "10-pinned-memory": (ms["uploads-only"], ms["download-only"]),
    }
    overlapped = ["11-streams", "zero-copy", "12-staging"]
    others = ["uploads-only", "cpu-all", "cpu-one"]

    # A serial trip's time is shared out in proportion to its parts, each timed alone.
    parts = {name: (up, kernel[name], down) for name, (up, down) in serial.items()}
    left = [0.0] * len(parts)
    looks = (("uploads", BLUE, ""), ("kernel", "black", ""), ("download", ORANGE, "//"))
    for index, (label, colour, hatch) in enumerate(looks):
        widths = [ms[name] * part[index] / sum(part) for name, part in parts.items()]
        axes.barh(list(parts), widths, 0.7, left, color=colour, hatch=hatch, label=label)
        left = [start + width for start, width in zip(left, widths, strict=True)]
    widths = [ms[name] for name in overlapped]
    axes.barh(overlapped, widths, 0.7, color=GREEN, hatch="xx", label="all three, overlapped")
    axes.barh(others, [ms[name] for name in others], 0.7, color=GREY, label="for comparison")
    for row, name in enumerate([*parts, *overlapped, *others]):
        axes.text(ms[name], row, f" {ms[name]:.3g}", va="center")
    axes.invert_yaxis()
    axes.margins(x=0.08)
    axes.legend(loc="center right", frameon=False)
    axes.set_xlabel("milliseconds from host memory to host memory")
    axes.set_title(f"Where a round trip's time goes\n{results.gpu}, {n:,} floats", loc="left")


def time_against_size(axes: Axes, results: Results) -> None:
    ways = (
        ("round-trip", "06-cpu-comparison", "pageable trip (06)", ORANGE, "s"),
        ("round-trip", "11-streams", "streamed trip (11)", GREEN, "D"),
        ("kernel", "09-vector-loads", "kernel alone (09)", BLUE, "o"),
    )
    for name, cores, style, marker in CPU_LINES:
        cpu = results.times["round-trip", name]
        label = f"CPU, {cores}" + (f" ({results.cpu_threads})" if name == "cpu-all" else "")
        axes.loglog(list(cpu), list(cpu.values()), style + marker, color="#444", ms=5, label=label)
    crossings = []
    for scope, name, label, colour, marker in ways:
        ours = results.times[scope, name]
        axes.loglog(list(ours), list(ours.values()), "-" + marker, color=colour, ms=5, label=label)
        for rival, cores, _, _ in CPU_LINES:
            if point := crossover(ours, results.times["round-trip", rival]):
                crossings.append((point, f"{label} passes {cores}"))
    notes = []
    for number, (point, text) in enumerate(sorted(crossings), 1):
        ring = {"boxstyle": "circle,pad=0.15", "facecolor": "white"}
        axes.text(*point, str(number), ha="center", va="center", bbox=ring, size=10)
        notes.append(f"({number}) {text} near {float(f'{point[0]:.1g}'):,.0f}")
    axes.legend(loc="upper left", frameon=False)
    axes.grid(color=PALE, linewidth=0.6)
    axes.set_xlabel("\n".join(["elements", *([""] if notes else []), *notes]))
    axes.set_ylabel("microseconds for one add")
    axes.set_title(f"Time against size\n{results.gpu}", loc="left")


def climb(figure: Figure, results: Results) -> None:
    """Each program's lessons, as multiples of its peer's speed."""
    shown = [one for one in PROGRAMS if (one[0], one[3]) in results.times]
    figure.set_size_inches(8, 0.5 + 2.3 * math.ceil(len(shown) / 4))
    for number, (scope, size, title, library) in enumerate(shown, 1):
        axes = figure.add_subplot(math.ceil(len(shown) / 4), 4, number)
        times = results.at(
            scope, size if size in results.sizes(scope) else results.sizes(scope)[-1]
        )
        names = [
            name
            for name in times
            if name[0].isdigit() and (scope != "kernel" or name[:2] in ADD_STEPS)
        ]
        shares = [times[library] / times[name] for name in names]
        bars = axes.bar([name[:2] for name in names], shares, color=BLUE, width=0.65)
        labels = [f"{share:.{1 if share >= 2 else 2}f}" for share in shares]
        axes.bar_label(
            bars,
            labels,
            padding=2,
            size=10,
            bbox={"facecolor": "white", "linewidth": 0, "pad": 0.5},
        )
        axes.axhline(1, color=ORANGE, linestyle="--", linewidth=1, zorder=0)
        spare = (4 - len(names)) / 2 + 0.5  # All bars are equally wide.
        axes.set(xlim=(-spare, len(names) - 1 + spare), ylim=(0, 1.2 * max(1, *shares)), yticks=[])
        axes.set_title(f"{title}\n1 = {LIBRARIES[library]}", size=11)
        axes.spines[["top", "right", "left"]].set_visible(False)
    figure.suptitle(f"Speed by lesson, measured on an {results.gpu}", x=0.02, ha="left")


CHARTS = {
    "share-of-peak.svg": (share_of_peak, 5.2),
    "round-trip.svg": (round_trip, 4.2),
    "time-against-size.svg": (time_against_size, 6.0),
}


def draw_all(results: Results, folder: Path) -> list[Path]:
    """Returns the files that it wrote. The same results always give the same bytes."""
    figures = {}
    if not results.sizes():
        raise CourseError("the CSV lacks rows of the scope `kernel`")
    with matplotlib.style.context(["default", STYLE]):
        for name, (draw, height) in CHARTS.items():
            figure = Figure(figsize=(8, height), layout="constrained")
            axes = figure.subplots()
            axes.spines[["top", "right"]].set_visible(False)
            try:
                draw(axes, results)
            except KeyError as error:
                raise CourseError(f"the CSV lacks rows that {name} needs: {error}") from error
            figures[folder / name] = figure
        if all((scope, library) in results.times for scope, _, _, library in PROGRAMS[:4]):
            figures[folder / "climb.svg"] = Figure(layout="constrained")
            climb(figures[folder / "climb.svg"], results)
        folder.mkdir(parents=True, exist_ok=True)
        for path, figure in figures.items():
            figure.savefig(path, metadata={"Date": None, "Creator": None})
    return list(figures)
