"""Holds the model's predictions, made now, to an H100's recorded figures and to those published."""

import csv
import statistics
import unittest

from judging import MEASURED, ROOT, count_errors, predicted_us
from tiers import ALL

with (ROOT / "docs/pictures/model.csv").open(encoding="utf-8") as file:
    PUBLISHED = {row["case"]: row for row in csv.DictReader(file)}
REMEDY = "the published prediction is stale: run python3 tests/model/judging.py"
TIMED = ["copy-small", "read-step-32", "axpy-one-warp", "banks-by-32", "histogram-4", "hash-few"]
LINKS = [name for name in MEASURED if name.startswith("link")]
COUNTED = [
    "copy-tiny",
    "particles",
    "lengths",
    "skipping",
    "restricted",
    "twice-over",
    "reverse-quads",
    "scan",
    "tree-strided",
    "own-runs-of-4",
    "histogram-shared-2",
    "product-in-place",
]


class Model(unittest.TestCase):
    def judge(self, times):
        """Maps each case to its measured time and its predicted one."""
        errors = [abs(ours / real - 1) for name, (real, ours) in times.items() if name not in LINKS]
        self.assertLess(statistics.median(errors), 0.1)
        for name, (real, ours) in times.items():
            self.assertLess(max(ours / real, real / ours), 1.6 if name in LINKS else 2, name)
        kernels = [pair for name, pair in times.items() if name not in LINKS]
        self.assertEqual(
            [(a, b) for a in kernels for b in kernels if a[0] >= 2 * b[0] and a[1] <= b[1]], []
        )

    def test_times(self):
        kernels = [name for name in MEASURED if name not in LINKS] if ALL else TIMED
        links = LINKS if ALL else ["link-upload-pinned"]
        times = predicted_us(kernels) | predicted_us(links, samples=3)
        self.assertEqual(set(times), {*kernels, *links})
        self.judge({name: (float(MEASURED[name]["median_us"]), us) for name, us in times.items()})
        for name in kernels:  # A copy's prediction includes some of the host's real time.
            published = float(PUBLISHED[name]["predicted_us"])
            self.assertAlmostEqual(times[name] / published, 1, msg=f"{name}: {REMEDY}", delta=0.02)

    def test_counts(self):
        names = COUNTED if ALL else ["copy-tiny", "histogram-shared-2"]
        errors = count_errors(names)
        self.assertEqual(len(errors), len(names))
        self.assertEqual({name: error for name, error in errors.items() if error > 0.02}, {})

    def test_the_published_figures_are_of_these_measurements(self):
        self.assertEqual(
            {name: float(row["measured_us"]) for name, row in PUBLISHED.items()},
            {name: float(row["median_us"]) for name, row in MEASURED.items()},
        )
