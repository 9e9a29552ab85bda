"""./course chart: draws the benchmark's CSV as SVG files."""

import argparse
import importlib
from pathlib import Path

from course.base import fetch
from course.base.console import UsageError
from course.bench.table import read_results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("csv", type=Path, metavar="FILE.csv", help="from ./course bench --csv")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: the CSV's folder")


def main(args: argparse.Namespace) -> int:
    if not args.csv.is_file():
        raise UsageError(f"there is no file {args.csv}. Make one: ./course bench --csv {args.csv}")
    results = read_results(args.csv)
    fetch.module("matplotlib")
    plots = importlib.import_module("course.bench.plots")  # It imports matplotlib.
    for path in plots.draw_all(results, args.out or args.csv.parent):
        print(path)
    return 0
