"""Times ./course grade on classes of the given sizes: python3 benchmark_grading.py 25 300

Each student sends six exercises, and no two files are the same, so none is graded from the store.
One in four is the starter with a line added, and fails.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LESSONS = sorted(path.name for path in ROOT.glob("lessons/0[1-6]-*"))


def grade(students):
    with tempfile.TemporaryDirectory() as scratch:
        for student in range(students):
            for number, lesson in enumerate(LESSONS):
                fails = (student + number) % 4 == 3
                name = "lessons/%s/exercise/starter.cu" if fails else "tests/%s/solution.cu"
                text = (ROOT / (name % lesson)).read_text()
                file = Path(scratch, "class", f"student{student}", lesson, "exercise.cu")
                file.parent.mkdir(parents=True)
                file.write_text(f"{text}\nint student = {student};\n")
        before, started = os.times(), time.monotonic()
        words = ["grade", f"{scratch}/class", "--out", f"{scratch}/out", "--lessons", "1-6"]
        subprocess.run([ROOT / "course", *words], check=True, stdout=subprocess.DEVNULL)
        seconds, after = time.monotonic() - started, os.times()
        rows = Path(scratch, "out/grades.csv").read_text(encoding="utf-8-sig").splitlines()[1:]
    for row in rows:
        student, *points, _total, _id, _late = row.split(",")
        first = int(student.removeprefix("student"))
        assert points == ["0" if (first + n) % 4 == 3 else "100" for n in range(6)], row
    assert len(rows) == students
    return seconds, sum(after[2:4]) - sum(before[2:4])


if __name__ == "__main__":
    grade(1)  # Builds the emulator and the checks.
    for size in map(int, sys.argv[1:] or ["25", "300"]):
        wall, processor = grade(size)
        print(f"{size} students: {wall:.0f} s, and {processor:.0f} s of processor time")
