"""A learner's likely mistakes, as edits of the lessons. Tests catch each; pages show some."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from course.console import CourseError
from course.lessons import find_lesson
from course.paths import BUILD, EMULATOR_DRIVER, ROOT

SOURCES = ("add.cuh", "main.cu")


@dataclass(frozen=True)
class Mistake:
    lesson: str
    old: str  # Occurs once in the lesson's sources.
    new: str
    sign: str  # What the failing test prints.
    by_doctest: bool = True  # Caught by the lesson's test.cu, or else by running its program.
    n: int = 1000  # The size for the program.


WRONG = "first_wrong == n"
WAIT = "    CUDA_CHECK(cudaDeviceSynchronize());\n"
LAUNCH = "    launch_add(d_a, d_b, d_c, n);\n"
STOP = "    CUDA_CHECK(cudaEventRecord(stop));\n"
EVENT_WAIT = (
    "    CUDA_CHECK(cudaEventSynchronize(end));"
    "  // An event has no time until the GPU reaches it.\n"
)
TIMER = "[unsynchronized-timer]"

MISTAKES = {
    "subtract": Mistake("01", "a[i] + b[i]", "a[i] - b[i]", WRONG),
    "host-arrays": Mistake(
        "01", "launch_add(d_a,", "launch_add(a.data(),", "[host-pointer-in-kernel]", False
    ),
    "drop-the-guard": Mistake("02", "if (i < n) ", "", "[out-of-bounds]"),
    "round-down": Mistake("02", "(n + block_size - 1) /", "n /", "[bad-launch]"),
    "stride-by-one-block": Mistake(
        "03", "size_t{gridDim.x} * blockDim.x", "blockDim.x", "[data-race]", n=5000
    ),
    "skip-the-wait": Mistake("04", WAIT, "", TIMER, False),
    "skip-the-event-wait": Mistake("05", EVENT_WAIT, "", "[bad-event]", False),
    "stop-too-early": Mistake("05", LAUNCH + STOP, STOP + LAUNCH, "between the", False, 10**7),
    "upload-a-twice": Mistake("06", "gpu.b, host.b", "gpu.b, host.a", "c[n - 1]"),
    "cpu-on-device-arrays": Mistake(
        "06", "add_on_cpu(host.a,", "add_on_cpu(gpu.a,", "[device-pointer-on-host]", False
    ),
    "no-warm-up": Mistake("07", "    timer(work);", "", "median == calls"),
    "no-flush": Mistake("07", "junk, 0, cache_bytes", "junk, 0, 1", "bytes_set >="),
    "host-clock": Mistake("07", 'warmed up", event_time', 'warmed up", host_time', TIMER, False),
    "second-device": Mistake("08", "BusWidth, 0", "BusWidth, 1", "cudaErrorInvalidDevice", False),
    "cpu-skips-one": Mistake("08", "size_t i = 0; i < n", "size_t i = 1; i < n", WRONG),
    "assume-alignment": Mistake("09", "aligned ? n / 4 : 0", "n / 4", "[misaligned]"),
    "round-quads-up": Mistake("09", "? n / 4", "? (n + 3) / 4", "[out-of-bounds]", n=1003),
    "lose-the-tail": Mistake("09", "4 * quads + first", "n", WRONG),
    "wrong-free": Mistake("10", "cudaFreeHost(p)", "cudaFree(p)", "[bad-free]", False),
    "leave-early": Mistake("11", WAIT, "", "[missing-sync]"),
    "other-stream": Mistake("11", "0, stream>>>", "0, streams[0]>>>", "[missing-sync]", n=10**6),
    "one-stream": Mistake("11", "turn % 2", "0", "streams_used =="),
    "read-too-soon": Mistake(
        "12", "        CUDA_CHECK(cudaStreamSynchronize(stream));\n", "", "[missing-sync]"
    ),
    "whole-last-chunk": Mistake("12", "count * sizeof", "chunk * sizeof", "[bad-copy]"),
    "never-accumulate": Mistake("13", "k ? gpu.c : gpu.a", "gpu.a", WRONG),
    "time-the-queueing": Mistake("13", WAIT, "", TIMER, False),
}


def write_broken(mistake: Mistake, root: Path) -> Path:
    """Writes root/lessons/NN-name with the mistake made, and returns that folder."""
    lesson = find_lesson(mistake.lesson)
    texts = {name: (lesson.folder / name).read_text(encoding="utf-8") for name in SOURCES}
    if sum(text.count(mistake.old) for text in texts.values()) != 1:
        raise CourseError(f"{lesson.name} must contain {mistake.old!r} exactly once")
    folder = root / "lessons" / lesson.name
    folder.mkdir(parents=True)
    for name, text in texts.items():
        (folder / name).write_text(text.replace(mistake.old, mistake.new), encoding="utf-8")
    return folder


def compile_and_run(
    inputs: list[str], scratch: Path, arguments: list[str]
) -> subprocess.CompletedProcess[str]:
    """On the emulator. One OpenMP thread keeps the messages the same from run to run."""
    program = scratch / "program"
    flags = [f"--build-dir={BUILD}", f"-I{scratch}", f"-I{ROOT}", "-fopenmp", "-o", str(program)]
    subprocess.run([sys.executable, EMULATOR_DRIVER, *flags, *inputs], check=True)
    return subprocess.run(
        [program, *arguments],
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        cwd=scratch,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def run_broken(mistake: Mistake) -> subprocess.CompletedProcess[str]:
    """Runs the lesson's program with the mistake made. Its messages name the real files."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        main = write_broken(mistake, scratch) / "main.cu"
        done = compile_and_run([str(main)], scratch, ["--n", str(mistake.n)])
    done.stderr = done.stderr.replace(f"{scratch}/", "").replace(f"{ROOT}/", "")
    return done
