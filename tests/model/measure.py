"""Prints a table like h100.tsv, from this machine's GPU. It needs nvcc and ncu."""

import csv
import statistics
import subprocess
import sys
import tempfile

from judging import COUNTS, HERE, ROOT

from course.profiling.records import NCU_METRICS
from course.toolchain import compiler

METRICS = [*NCU_METRICS, "smsp__inst_executed.sum", "launch__registers_per_thread"]


def lines_of(*command):
    return subprocess.check_output(command, text=True).splitlines()


with tempfile.TemporaryDirectory() as scratch:
    program = f"{scratch}/cases"
    lines_of(*compiler.command("gpu", f"-I{ROOT}", HERE / "cases.cu", "-o", program))
    runs = [dict(map(str.split, lines_of(program, "51"))) for _ in range(3)]
    report = lines_of("ncu", "--csv", "--page=raw", f"--metrics={','.join(METRICS)}", program, "0")

_units, *launches = csv.DictReader(line for line in report if line.startswith('"'))
table = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
table.writerow(["case", "median_us", *COUNTS, "instructions", "registers"])
for name, launch in zip(runs[0], [*launches, *[{}] * len(runs[0])], strict=False):
    counts = (launch.get(metric, "-").replace(",", "") for metric in METRICS)
    table.writerow([name, statistics.median(float(run[name]) for run in runs), *counts])
