"""The emulator on arm64, as in a container on a Mac: cross-compiled, and run under qemu-user."""

import re
import subprocess
import sys
from pathlib import Path

from needs import program
from support import Case
from tiers import exhaustive

from course.base.paths import CACHE, ROOT
from course.toolchain import build, provision, testing

CROSS = CACHE / "arm64"
VERDICTS = """
import os, sys
from course.catalog.lessons import Lesson
from course.judge.attempt import check_file, prepare, run_unconfined

def runner(command, *rest, untrusted):
    return run_unconfined([os.environ["EXE_WRAPPER"]] * untrusted + command, *rest)

for harness in prepare(list(map(Lesson, sys.argv[1:]))):
    for file in (harness.lesson.starter, harness.lesson.tests / "solution.cu"):
        results = check_file(harness, file.read_bytes(), runner=runner).results
        print(sum(result.passed for result in results), "of", len(results))
"""


@exhaustive
class Arm64(Case):
    @classmethod
    def succeed(cls, *command):
        done = subprocess.run(
            command, env=cls.variables, capture_output=True, text=True, check=False
        )
        said = re.sub(r"(?m)^\[\d+/\d+\] .*\n", "", done.stdout)  # Without Ninja's progress.
        assert done.returncode == 0, said[-9000:] + done.stderr[-9000:]
        return done.stdout

    @classmethod
    def setUpClass(cls):
        cls.variables = build.environment_with_tools() | {"COURSE_BUILD_DIR": str(CROSS)}
        cls.variables["EXE_WRAPPER"] = program("qemu-aarch64")
        cls.variables["QEMU_LD_PREFIX"] = "/usr/aarch64-linux-gnu"
        cls.variables["PYTHONPATH"] = str(ROOT / "tools")
        cls.variables.pop("CXX", None)
        cls.meson = provision.program("meson")
        options = ["--cross-file", Path(__file__).with_name("arm64.ini"), "-Dgpu=disabled"]
        options += ["-Dtests=enabled", f"-Ddoctest_dir={provision.doctest()}"]
        cls.succeed(cls.meson, "setup", "--reconfigure", *options, CROSS, ROOT)

    def test_the_emulators_suite_and_every_diagnosis(self):
        self.succeed(
            self.meson, "test", "-C", CROSS, "--suite=emulator", "--print-errorlogs", "-t=5"
        )
        log = (CROSS / "meson-logs/testlog.json").read_text(encoding="utf-8")
        self.assertEqual(testing.count(log).keys(), {"passed"})
        self.assertGreater(testing.count(log)["passed"], 20)

    def test_lessons_that_time_the_host_and_use_threads(self):
        names = ("06-cpu-comparison", "12-staging", "16-warp-shuffles")
        targets = [f"lessons/{name}.emulator" for name in names]
        self.succeed(provision.program("ninja"), "-C", CROSS, *targets)
        for target in targets:
            said = self.succeed(self.variables["EXE_WRAPPER"], CROSS / target, "--n", "5000")
            self.assertRegex(said, r"(?m)^ok: ")

    def test_verdicts(self):
        script = ("-c", VERDICTS, "15-shared-memory", "05-event-timing")
        said = self.succeed("env", "CXX=aarch64-linux-gnu-g++", sys.executable, *script)
        self.assertEqual(said.splitlines(), ["0 of 3", "3 of 3", "0 of 4", "4 of 4"])
