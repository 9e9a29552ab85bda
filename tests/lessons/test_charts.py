"""Reading the benchmark's CSV, and drawing it."""

import importlib.util
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from course.base import fetch
from course.base.console import CourseError
from course.base.paths import ROOT
from course.bench.table import crossover, read_results
from pages import figures

PUBLISHED = ROOT / "docs" / "pictures" / "bench.csv"
HEADER = "scope,name,n,median_us,flushed,peak_gb_s,gpu,cpu_threads,format\n"
ROW = "kernel,cub,1000000,10.0,1,2400,Card,8,1\n"


class Charts(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.csv = Path(scratch.name, "my results.csv")

    def read(self, text, encoding="utf-8"):
        self.csv.write_bytes(text.encode(encoding))
        return read_results(self.csv)

    def chart(self, *words):
        command = [sys.executable, ROOT / "course", "chart", self.csv, *words]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_share_of_peak_counts_twelve_bytes(self):
        self.assertEqual(self.read(HEADER + ROW).percent_of_peak(10**6, 10), 50)

    def test_a_spreadsheet_may_have_saved_the_file(self):
        text = HEADER + ROW
        clean = self.read(text)
        self.assertEqual(clean.times, {("kernel", "cub"): {10**6: 10}})
        self.assertEqual(self.read(text.replace("\n", "\r\n") + ",,,\r\n", "utf-8-sig"), clean)
        self.assertEqual(self.read(text.replace(",", "\t"), "utf-16"), clean)
        self.assertEqual(self.read(text.replace(",", ";").replace(".", ",")), clean)

    def test_a_bad_file_is_explained(self):
        for text, message in (
            ("", "cannot be read as a CSV"),
            ("a,b,c,d", "no column scope"),
            (HEADER, "no measurements"),
            (HEADER + ROW.replace("10.0", "nan"), ":2: 'nan' is not a positive number"),
            (HEADER + ROW + "kernel,cub,5\n", ":3: "),
            (HEADER + ROW.replace(",1\n", ",2\n"), "cannot read format '2'"),
        ):
            with self.subTest(message), self.assertRaisesRegex(CourseError, message):
                self.read(text)

    def test_a_crossover_is_where_the_lead_is_taken_for_good(self):
        n, us = crossover({1: 10, 100: 10}, {1: 1, 100: 100})
        self.assertAlmostEqual(n, 10)
        self.assertAlmostEqual(us, 10)
        self.assertIsNone(crossover({1: 1, 100: 1}, {1: 2, 100: 2}))
        self.assertIsNone(crossover({1: 5, 10: 5, 100: 5}, {1: 1, 10: 9, 100: 1}))

    def test_a_goal_is_met_missed_or_not_measured(self):
        self.read(HEADER + ROW + ROW.replace("cub", "09-vector-loads").replace("10.0", "12.0"))
        table = figures.targets(self.csv, self.csv.name)
        self.assertIn("CUB, at 10<sup>6</sup> | 1.200 | ≤ 1 | **no** |", table)
        self.assertIn("Thrust, at 10<sup>6</sup> | not measured |", table)
        self.read(HEADER + ROW + ROW.replace("cub", "09-vector-loads").replace("10.0", "8.0"))
        self.assertIn("| 0.800 | ≤ 1 | yes |", figures.targets(self.csv, self.csv.name))

    def test_a_missing_file_is_wrong_usage(self):
        done = self.chart()
        self.assertEqual(done.returncode, 2)
        self.assertIn("./course bench --csv", done.stderr)

    def test_the_charts_are_drawn_from_the_figures(self):
        if not (importlib.util.find_spec("matplotlib") or fetch.fetched("matplotlib")):
            self.skipTest("matplotlib is not installed; `./course chart` fetches it")
        self.read(HEADER + ROW)
        self.assertIn("lacks rows", self.chart().stderr)
        results = self.read(PUBLISHED.read_text(encoding="utf-8"))
        done = self.chart("--out", self.csv.parent / "new")
        self.assertEqual(done.returncode, 0, done.stderr)
        peak, trip, sizes, climb = (
            Path(name).read_text("utf-8") for name in done.stdout.splitlines()
        )
        n = results.sizes()[-1]
        share = results.percent_of_peak(n, results.at("kernel", n)["09-vector-loads"])
        self.assertIn(f"{share:.1f}%", peak)
        self.assertIn("12-staging", trip)
        product = results.at("product", 4096)
        self.assertIn(f"{product['cublas'] / product['22-register-tiles']:.2f}", climb)
        token = results.at("decode", 256)
        self.assertIn(f"{token['transformers-compiled'] / token['31-cuda-graphs']:.1f}", climb)
        self.assertIn("kernel alone (09) passes one core", sizes)
