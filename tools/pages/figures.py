"""Tables of the benchmark's figures, from the CSV that the charts are drawn from."""

import csv
import math
import statistics
from collections import defaultdict
from pathlib import Path

from course.bench.table import Results, read_results

KERNEL = "09-vector-loads"
PART_TWO = (
    ("sum", "16", "cub", 2**28, 1.01),
    ("sum", "16", "cub", 10**6, 0.85),
    ("transpose", "19", "cublas", 8192, 1),
    ("product", "23", "cublas", 4096, 1.03),
    ("product", "23", "cublas", 1024, 1.2),
)
# Also each one's name in the README, and its peer's.
PART_THREE = (
    ("softmax", "25", "copy", 4096, 1.03, "softmax", "a copy"),
    ("gemm-bf16", "28", "cublas", 4096, 1.05, "bf16 GEMM", "cuBLAS"),
    ("attention", "29", "pytorch-flash", 4096, 1, "attention", "PyTorch's flash attention"),
    ("decode", "31", "transformers-compiled", 256, 1 / 6, "a token", "compiled transformers"),
)
FURTHER_AIMS = (
    *(("softmax", "25", "copy", n, 1.03) for n in (256, 1024, 16384, 32768)),
    ("gemm-bf16", "28", "cublas", 4096, 1),
    ("attention", "29", "pytorch-cudnn", 4096, 1),
)
PROGRAMS = {"sum": "the reduction", "transpose": "the transpose", "product": "GEMM"}


def markdown(rows: list[list[str]], alignment: list[str]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [rows[0], alignment, *rows[1:]])


def size_name(n: int) -> str:
    for base in (10, 2):
        for power in range(1, 64):
            if base**power == n:
                return f"{base}<sup>{power}</sup>"
    return f"{n:,}"


def table(page: Path, csv: str, scope: str) -> str:
    """Median microseconds: a row for each contender, a column for each size."""
    results = read_results(page.parent / csv)
    sizes = results.sizes(scope)
    is_count = scope in ("kernel", "round-trip", "sum")
    rows = [["Median, µs", *(size_name(n) if is_count else f"{n:,}" for n in sizes)]]
    for name in results.at(scope, sizes[0]):
        curve = results.times[scope, name]
        cells = (
            f"{curve[n]:,.{2 if curve[n] < 1000 else 0}f}" if n in curve else "" for n in sizes
        )
        rows.append([f"`{name}`", *cells])
    return markdown(rows, ["---"] + ["--:"] * len(sizes))


def times_at(results: Results, scope: str, n: int) -> dict[str, float]:
    """A lesson goes by its number. What was not measured is NaN."""
    times = results.at(scope, n).items()
    return defaultdict(
        lambda: math.nan, {name[:2] if name[0].isdigit() else name: us for name, us in times}
    )


def targets(page: Path, csv: str) -> str:
    """The course's goals for speed, each with its measured value and whether it is met."""
    results = read_results(page.parent / csv)
    large, small, trip = (
        defaultdict(lambda: math.nan, results.at(scope, n))
        for scope, n in (("kernel", 2**28), ("kernel", 10**6), ("round-trip", 2**26))
    )
    best = min(("10-pinned-memory", "11-streams", "zero-copy"), key=trip.__getitem__)
    share = results.percent_of_peak(2**28, large[KERNEL])
    goals = [
        ("Lesson 09 ÷ CUB, at 2<sup>28</sup>", large[KERNEL] / large["cub"], "≤", 1.005),
        ("Lesson 09's share of peak at 2<sup>28</sup>, %", share, "≥", 91.5),
        ("Lesson 09 ÷ CUB, at 10<sup>6</sup>", small[KERNEL] / small["cub"], "≤", 1),
        ("Lesson 09 ÷ Thrust, at 10<sup>6</sup>", small[KERNEL] / small["thrust"], "≤", 1),
        ("Lesson 11 ÷ `copies-only`", trip["11-streams"] / trip["copies-only"], "≤", 1.05),
        (f"Best pinned (`{best}`) ÷ `uploads-only`", trip[best] / trip["uploads-only"], "≤", 1.12),
        ("Lesson 06 ÷ lesson 12", trip["06-cpu-comparison"] / trip["12-staging"], "≥", 4),
    ]
    token = times_at(results, "decode", 256)["31"]
    for stage, aims, longest in (
        ("", (*PART_TWO, *PART_THREE), 420),
        ("Further: ", FURTHER_AIMS, 250),
    ):
        for scope, lesson, library, n, goal in (aim[:5] for aim in aims):
            times = times_at(results, scope, n)
            size = (
                f"{n} x {n}"
                if scope in ("transpose", "product", "gemm-bf16")
                else size_name(n)
                if scope == "sum"
                else f"{n:,}"
            )
            name = f"{stage}Lesson {lesson} ÷ `{library}`, at {size}"
            goals.append((name, times[lesson] / times[library], "≤", goal))
        goals.append((f"{stage}Lesson 31's time for a token, µs", token, "≤", longest))
    rows = [["Ratio of times (round trips at 2<sup>26</sup>)", "Measured", "Goal", "Met"]]
    for name, value, sign, goal in goals:
        met = value <= goal if sign == "≤" else value >= goal
        shown = f"{value:.{3 if value < 2 else 1}f}"
        verdict = "yes" if met else "**no**"
        if math.isnan(value):  # An old toolkit has no CUB, and a small card no 2^28.
            shown, verdict = "not measured", ""
        rows.append([name, shown, f"{sign} {goal:.4g}", verdict])
    return markdown(rows, ["---", "--:", "--:", "---"])


def hardware(page: Path, csv: str) -> str:
    """The machine that the figures come from."""
    results = read_results(page.parent / csv)
    return (
        f"GPU: {results.gpu} (peak {results.peak_gb_s:,.0f} GB/s) with CUDA "
        f"{results.cuda}. CPU: {results.cpu}, {results.cpu_threads} threads.\n"
    )


def headline(page: Path, csv: str) -> str:
    """The README's few figures."""
    results = read_results(page.parent / csv)
    kernel = results.at("kernel", 2**28)
    ours, cub = (results.percent_of_peak(2**28, kernel[name]) for name in (KERNEL, "cub"))
    largest = {
        scope: (lesson, library, results.at(scope, n))
        for scope, lesson, library, n, _ in sorted(PART_TWO, key=lambda goal: goal[3])
    }
    ratios = ", ".join(
        f"{PROGRAMS[scope]} {us / times[library]:.2f}"
        for scope, (lesson, library, times) in sorted(largest.items(), key=lambda item: item[1][0])
        for name, us in times.items()
        if name.startswith(lesson)
    )
    later = ", ".join(
        f"{program} {times[lesson] / times[peer]:.2f} of {peer_name}"
        for scope, lesson, peer, n, _, program, peer_name in PART_THREE
        for times in [times_at(results, scope, n)]
    )
    attention = times_at(results, "attention", 4096)
    return (
        f"On an {results.gpu}, lesson 09's kernel reaches {ours:.1f}% of the memory's peak, and "
        f"NVIDIA's CUB library {cub:.1f}%.\nAt their largest sizes, Part 2's programs take these "
        f"multiples of CUB's or cuBLAS's time: {ratios}.\nAt their usual sizes, Part 3's "
        f"take: {later}.\nAgainst cuDNN's kernel, attention takes "
        f"{attention['29'] / attention['pytorch-cudnn']:.2f}.\n"
    )


def accuracy(page: Path, name: str) -> str:
    """How far the emulator's predictions and counts are from a real card's."""
    with (page.parent / name).open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file))
    titles = {
        "fresh-memory": "Fresh: memory sets the time",
        "fresh-ml": "Fresh: machine learning",
        "fresh-compiler": "Fresh: the compiler decides",
        "link": "Copies, streams and launches",
        "": "Kernels that the rules were fitted to",
    }
    groups: dict[str, list[dict[str, str]]] = {title: [] for title in titles.values()}
    for one in cases:
        groups[titles[next(filter(one["case"].startswith, titles))]].append(one)
    rows = [
        [
            "Cases",
            "How many",
            "Median error",
            "Worst",
            "Counts within 2%",
            "Registers off by: median, most",
        ]
    ]
    for title, group in groups.items():
        ratios = {
            one["case"]: float(one["predicted_us"]) / float(one["measured_us"]) for one in group
        }
        worst = max(ratios, key=lambda case: abs(math.log(ratios[case])))
        median = statistics.median(abs(ratio - 1) for ratio in ratios.values())
        kernels = [one for one in group if one["registers"]]
        exact = sum(float(one["count_error"]) <= 0.02 for one in kernels)
        off = [abs(int(one["estimated_registers"]) - int(one["registers"])) for one in kernels]
        cells = [title, str(len(group)), f"{median:.1%}", f"{ratios[worst]:.2f} x, `{worst}`"]
        rows.append(
            cells + ([str(exact), f"{statistics.median(off):g}, {max(off)}"] if off else ["", ""])
        )
    return markdown(rows, ["---", "--:", "--:", "---", "--:", "--:"])
