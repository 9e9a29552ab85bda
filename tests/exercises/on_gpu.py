"""On a GPU, every solution passes and every starter fails. Exits 77 where there is none.

With --compile-only it needs nvcc alone, and just builds them.
"""

import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools"))

from course.base.system import cores
from course.catalog.lessons import all_exercises
from course.judge.attempt import check_file, compile_exercise
from course.judge.harness import prepare
from course.toolchain import gpu

COMPILE_ONLY = "--compile-only" in sys.argv


def fault(harness, file):
    if COMPILE_ONLY:
        with tempfile.TemporaryDirectory() as folder:
            return compile_exercise(harness, file.read_bytes(), Path(folder))
    verdict = check_file(harness, file.read_bytes())
    if file != harness.lesson.starter:
        return verdict.failures
    if "a race" in file.read_text("utf-8").partition("\n\n")[0]:  # A GPU may get away with that.
        return [result for result in verdict.results if not result.passed and result.size == 0]
    if "YOUR CODE" not in file.read_text("utf-8"):  # It is right but slow, which a GPU cannot tell.
        return verdict.failures
    return [result for result in verdict.results if result.passed or result.size == 0]


def main():
    reason = None if COMPILE_ONLY and gpu.find_nvcc() else gpu.obstacle()
    if reason:
        print(f"skipped: {reason}")
        return 77
    lessons = [one for one in all_exercises() if not gpu.lacking(one.steps[0].needs)]
    for lesson in set(all_exercises()) - set(lessons):
        print(f"{lesson.name}: skipped, since it needs {gpu.lacking(lesson.steps[0].needs)}")
    jobs = [
        (harness, file)
        for harness in prepare(lessons, "gpu")
        for file in (harness.lesson.starter, *sorted(harness.lesson.tests.glob("solution*.cu")))
    ]
    failures = 0
    with ThreadPoolExecutor(min(cores(), 8)) as pool:
        for (_, file), found in zip(jobs, pool.map(lambda job: fault(*job), jobs), strict=True):
            print(f"{file.parent.name}/{file.name}: {found or 'as expected'}", flush=True)
            failures += bool(found)
    return int(failures > 0 or not jobs)


if __name__ == "__main__":
    sys.exit(main())
