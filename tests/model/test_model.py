"""Holds the model's predictions, made now, to an H100's recorded figures and to those published."""

import csv
import statistics
import unittest

from judging import MEASURED, ROOT, counted, predicted_us, set_of
from tiers import ALL

with (ROOT / "docs/pictures/model.csv").open(encoding="utf-8") as file:
    PUBLISHED = {row["case"]: row for row in csv.DictReader(file)}
REMEDY = "the published figure is stale: run python3 tests/model/judging.py"
FITTED, LINKS = ([name for name in MEASURED if set_of(name) == own] for own in ("fit", "link"))
TIMED = ["copy-small", "read-step-32", "axpy-one-warp", "banks-by-32", "histogram-4", "hash-few"]
TIMED += ["curve-doubles", "own-table", "cramped", "lookup", "one-long-row", "gather-64-mib"]
COUNTED = ["copy-tiny", "histogram-shared-2", "roomy"]
if ALL:
    COUNTED += ["particles", "lengths", "skipping", "restricted", "twice-over", "reverse-quads"]
    COUNTED += ["scan", "tree-strided", "own-runs-of-4", "product-in-place", "attention"]


class Model(unittest.TestCase):
    def test_times(self):
        kernels, links = (FITTED, LINKS) if ALL else (TIMED, ["link-upload-pinned"])
        ours = predicted_us(kernels) | predicted_us(links, samples=3)
        real = {name: float(MEASURED[name]["median_us"]) for name in (*kernels, *links)}
        ratios = {name: ours[name] / us for name, us in real.items()}
        self.assertLess(statistics.median(abs(ratios[name] - 1) for name in kernels), 0.1)
        for name, ratio in ratios.items():
            self.assertLess(max(ratio, 1 / ratio), 1.6 if name in LINKS else 2, name)
        for name in kernels:  # A copy's prediction includes some of the host's real time.
            published = float(PUBLISHED[name]["predicted_us"])
            self.assertAlmostEqual(ours[name] / published, 1, msg=f"{name}: {REMEDY}", delta=0.02)
            faster = [other for other in kernels if 2 * real[other] <= real[name]]
            self.assertEqual([other for other in faster if ours[other] >= ours[name]], [], name)

    def test_counts_and_registers(self):
        for name in COUNTED:
            with self.subTest(name):
                error, registers = counted(name)
                self.assertLessEqual(error, 0.02)
                self.assertAlmostEqual(registers, int(MEASURED[name]["registers"]), delta=16)

    def test_the_published_figures_are_of_these_measurements(self):
        self.assertEqual(
            {name: float(row["measured_us"]) for name, row in PUBLISHED.items()},
            {name: float(row["median_us"]) for name, row in MEASURED.items()},
        )
