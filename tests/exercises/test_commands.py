"""list, check, watch, hint and reset, in a copy of the checkout that has no solutions and no git.

The copy's exercises are two small ones, added as a teacher would: with files alone.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import threading
import unittest
from pathlib import Path

from support import copy_checkout, course, environment
from tiers import exhaustive

STARTER = """// Add one to each element.
__global__ void bump(float* x) {
    // Here.
}
"""
RIGHT = STARTER.replace("// Here.", "x[threadIdx.x] += 1;")
WRONG = STARTER.replace("// Here.", "x[threadIdx.x + 1] += 1;")
CHECK = """#include "tools/checker/checker.h"
using namespace checker;
__global__ void bump(float* x);
CHECK("NAME", SIZES) {
    const Array x = input("x", Memory::Device, n);
    const Trace trace = call([&] { bump<<<1, n>>>(x.data()); });
    expect_result(trace, x, [&](size_t i) { return x[i] + 1; });
}
"""
NAMES = ("21-first", "22-second")


class Commands(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.root = copy_checkout(Path(scratch.name).resolve() / "my \u8bfe\u7a0b")
        for pattern in ("lessons/*/exercise.cu", "**/starter.cu", "tests/*/solution*.cu"):
            for file in cls.root.glob(pattern):
                file.unlink()
        for name in NAMES:
            tests = cls.root / "tests" / name
            tests.mkdir()
            (cls.root / "lessons" / name).mkdir()
            (tests / "starter.cu").write_text(STARTER)
            (tests / "hints.txt").write_text("Think of\nthreadIdx.\n\nUse +=.\n")
            (tests / "check.cu").write_text(CHECK.replace("NAME", "adds").replace("SIZES", "1, 33"))
        cls.first, cls.second = (cls.root / "lessons" / name / "exercise.cu" for name in NAMES)
        cls.progress = cls.root / ".course" / "progress.json"
        cls.backups = cls.root / ".course" / "backups"

    def setUp(self):
        self.first.write_text(STARTER)
        self.second.write_text(STARTER)
        self.progress.unlink(missing_ok=True)
        shutil.rmtree(self.backups, ignore_errors=True)

    def expect(self, line, status, *parts, **options):
        words = line.split()
        words += ["--backend", "emulator"] if words[0] == "check" and "gpu" not in words else []
        done = course(*words, root=self.root, **options)
        self.assertEqual(done.returncode, status, done.output)
        self.assertNotIn("\033", done.output)
        for part in parts:
            self.assertIn(part, " ".join(done.output.split()))
        return done.output

    def test_the_solution_is_shown_only_after_a_pass(self):
        self.expect("solution 21", 1, "has no solution")
        solution = self.root / "tests" / NAMES[0] / "solution.cu"
        solution.write_text(RIGHT.replace("+= 1", "++"))
        self.addCleanup(solution.unlink)
        self.first.write_text(RIGHT)
        self.assertNotIn("++", self.expect("solution 21", 1, "solve it first"))
        self.expect("check 21", 0, "./course solution 21-first")
        self.expect("solution 21", 0, "] += 1;", "] ++;", "sectors of global memory 250 250")

    @exhaustive
    def test_check_takes_the_first_unsolved_and_progress_follows_the_file(self):
        self.expect("list", 0, "01-single-block no exercise", "21-first to do", "0 of 2 solved")
        self.first.write_text(WRONG)
        line = "lessons/21-first/exercise.cu:3: error:"
        self.expect("check", 1, "FAIL adds", "With n = 1: x[0] is", "but should be", line)
        self.expect("list", 0, "21-first started")
        self.first.write_text(RIGHT)
        self.expect("check", 0, "pass adds", "21-first is solved", "Next: lessons/22-second")
        self.expect("list", 0, "21-first solved", "1 of 2 solved")
        self.expect("check", 1, "Checking exercise.cu", cwd=self.second.parent)
        self.second.write_bytes(RIGHT.encode("utf-16"))
        self.expect("check lessons/22-second/exercise.cu", 0, "Every exercise is solved")
        self.expect("check", 0, "Every exercise is solved")
        self.expect("reset", 2, "name the one")
        self.first.write_text(WRONG)
        self.expect("list", 0, "21-first changed", "Next: ./course check 21-first")

    @exhaustive
    def test_a_private_check_is_one_more_file(self):
        private = self.root / "tests" / NAMES[0] / "private.cu"
        private.write_text(CHECK.replace("NAME", "is right at 77").replace("SIZES", "77"))
        self.addCleanup(private.unlink)
        self.first.write_text(STARTER.replace("// Here.", "x[threadIdx.x] += threadIdx.x < 33;"))
        self.expect("check first", 1, "pass adds", "FAIL is right at 77", "x[33] is")
        private.write_text("not C++")
        self.expect("check first", 1, "tests/21-first/private.cu does not compile")

    def test_a_host_function_in_a_kernel_is_refused(self):
        self.first.write_text("float one() { return 1; }\n" + RIGHT.replace("+= 1", "+= one()"))
        self.expect("check first", 1, "exercise.cu:4:", "__host__ function")

    def test_bad_usage(self):
        for command in ("check", "watch", "hint", "reset"):
            self.expect(f"{command} 99", 2, "no lesson '99'", "22-second")
        self.expect("check 21 --backend gpu", 1, "no usable GPU", CUDA_VISIBLE_DEVICES="-1")

    def test_each_hint_reveals_one_more(self):
        self.assertNotIn("+=", self.expect("hint", 0, "Hint 1 of 2", "Think of threadIdx."))
        self.expect("hint", 0, "Think of threadIdx.", "Hint 2 of 2", "Use +=.", "the last")
        self.expect("hint 21", 0, "the last")
        self.assertNotIn("+=", self.expect("hint 22", 0, "Hint 1 of 2 for 22-second"))
        self.expect("list", 0, "21-first to do (hints seen: 2 of 2)")

    def test_reset_keeps_every_version(self):
        versions = [RIGHT.encode("utf-16"), WRONG.encode()]
        for number, version in enumerate(versions, 1):
            self.first.write_bytes(version)
            self.expect("reset 21", 0, f".course/backups/21-first.{number}.cu")
            self.assertEqual(self.first.read_text(), STARTER)
        self.expect("reset 21", 0, "already")
        self.assertEqual([file.read_bytes() for file in sorted(self.backups.iterdir())], versions)

    def test_reset_brings_back_a_deleted_file(self):
        self.first.unlink()
        self.expect("list", 0, "21-first missing")
        self.expect("check", 1, "is missing", "./course reset 21-first")
        self.expect("reset first", 0)
        self.assertEqual(self.first.read_text(), STARTER)

    def test_damaged_progress_is_kept_and_begun_anew(self):
        self.expect("hint 21", 0)
        self.expect("hint 22", 0)
        cut = self.progress.read_bytes()[:-20]
        for number, damaged in enumerate([cut, b"", b"[1]", b"\xff\0", b'{"version": "x"}'], 1):
            self.progress.write_bytes(damaged)
            self.assertNotIn("hints seen", self.expect("list", 0, "was damaged"))
            self.assertEqual((self.backups / f"progress.{number}.json").read_bytes(), damaged)
            self.assertEqual(json.loads(self.progress.read_bytes())["version"], 1)

    def test_progress_from_a_later_version_is_left_alone(self):
        self.progress.parent.mkdir(exist_ok=True)
        self.progress.write_text('{"version": 2}')
        self.expect("hint", 0, "later version", "Hint 1 of 2")
        self.assertEqual(self.progress.read_text(), '{"version": 2}')

    def test_watch_checks_each_save_and_moves_on(self):
        with subprocess.Popen(
            [sys.executable, self.root / "course", "watch", "--backend", "emulator"],
            cwd=self.root,
            env=environment(COURSE_BUILD_DIR=None, CUDACXX="no-nvcc"),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        ) as watch:
            stuck = threading.Timer(600, watch.kill)
            stuck.start()

            def read_until(part):
                seen = ""
                while part not in seen:
                    line = watch.stdout.readline()
                    self.assertTrue(line, f"no {part!r} in:\n{seen}")
                    seen += line
                return seen

            try:
                read_until("Waiting for you to save lessons/21-first")
                self.first.unlink()  # As some editors do.
                self.first.write_text("oops")
                self.assertIn("does not compile", read_until("Waiting"))
                self.first.write_text(RIGHT)
                self.assertIn("21-first is solved", read_until("save lessons/22-second"))
                self.second.write_text(RIGHT)
                read_until("Every exercise is solved")
                self.assertEqual(watch.wait(), 0)
            finally:
                stuck.cancel()
                watch.kill()
