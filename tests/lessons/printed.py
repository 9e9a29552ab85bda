"""What each lesson's program must print, and a check of one run against that."""

import re

CAVEAT = "  (emulated: not a GPU's time)"
NUMBER = r"-?\d+\.\d+"


def timed(label):
    return rf"{label} +{NUMBER} us" + "{caveat}"


def sampled(label):
    return rf"{label} +{NUMBER} us  \(spread {NUMBER}, \d+ samples\)" + "{caveat}"


def gpu_only(pattern):
    return "GPU:" + pattern


def speedup(label):
    return gpu_only(rf"{label} +{NUMBER} x (faster|slower)")


VERSUS_CPU = [speedup("kernel against CPU"), speedup("round trip against CPU")]
BANDWIDTH = [
    sampled("kernel, cold cache"),
    gpu_only(rf"bandwidth +{NUMBER} GB/s, \d\d?\.\d% of the peak of \d+"),
    *map(sampled, ["round trip", "CPU, one core", "CPU, all cores"]),
    *VERSUS_CPU,
]
TRIP = [sampled("round trip"), sampled("CPU, all cores"), speedup("round trip against CPU")]
PINNED = [*TRIP, sampled("pinned trip"), speedup("pinned against round trip")]
VERDICT = "(beats (both|one core|all cores)|loses)"
RACE = rf" +\d+ +\d+( +{NUMBER}){{3}} +{{verdict}} +{NUMBER} +{{verdict}}"

LINES = {
    "01-single-block": ["1 block of {n} threads"],
    "02-many-blocks": ["{blocks} blocks of 1024 threads"],
    "03-grid-stride": [r"\d+ blocks of 1024 threads"],
    "04-host-timer": [timed("launch, without waiting"), timed("launch and wait")],
    "05-event-timing": [timed("kernel"), timed("allocation, copies and kernel")],
    "06-cpu-comparison": [*map(timed, ["kernel", "round trip", "CPU, one core"]), *VERSUS_CPU],
    "07-repeat-and-warm-up": [
        timed("kernel, first launch"),
        *(sampled(f"kernel, {how}") for how in ("warmed up", "queued ahead", "cold cache")),
        *map(sampled, ["round trip", "CPU, one core"]),
        *(
            gpu_only(f"error from {cause} +{NUMBER} us")
            for cause in ("a first launch", "launch latency", "a warm cache")
        ),
        *VERSUS_CPU,
    ],
    "08-bandwidth": BANDWIDTH,
    "09-vector-loads": [
        *(sampled(rf"\d+ blocks of {threads}") for threads in (256, 256, 768, 768, 1024, 1024)),
        *BANDWIDTH,
    ],
    "10-pinned-memory": PINNED,
    "11-streams": [*PINNED, sampled("streams"), speedup("streams against pinned")],
    "12-staging": [*TRIP, sampled("staged trip"), speedup("staged against round trip")],
    "13-when-the-gpu-wins": [
        r" +elements +adds +one core +all cores +GPU +GPU \+ trip  \(us\){caveat}",
        *[RACE] * 8,
        *[gpu_only(RACE)] * 8,
    ],
}


def default_size(lesson):
    return 1000 if lesson.number == 1 else 1_000_000


def check_text(case, lesson, text, n, *, emulated):
    """Under the emulator every time carries its caveat, and nothing derived from times appears."""
    lines = text.splitlines()
    case.assertEqual(lines[-1:], [f"ok: all {n} elements match the CPU's"], text)
    if lesson.name not in LINES:  # A lesson of the teacher's own.
        return
    wanted = [line for line in LINES[lesson.name] if not (emulated and line.startswith("GPU:"))]
    case.assertEqual(len(lines) - 1, len(wanted), text)
    blanks = {
        "GPU:": "",
        "{caveat}": re.escape(CAVEAT) if emulated else "",
        "{verdict}": "" if emulated else VERDICT,
        "{n}": str(n),
        "{blocks}": str(-(-n // 1024)),
    }
    for line, pattern in zip(lines, wanted, strict=False):
        for blank, filling in blanks.items():
            pattern = pattern.replace(blank, filling)
        case.assertRegex(line, f"^{pattern}$")
    if lesson.name in ("04-host-timer", "05-event-timing"):
        inner, outer = (float(us) for us in re.findall(rf"({NUMBER}) us", text))
        case.assertLessEqual(inner, outer, "the second interval contains the first")
        # No CPU checks and adds ten thousand elements in a microsecond.
        if emulated and lesson.number == 5:
            case.assertGreater(inner, n / 10_000, "the kernel lies between the events")


def check_run(case, lesson, done, n, *, emulated):
    case.assertEqual(done.stderr, "")
    case.assertEqual(done.returncode, 0, done.stdout)
    check_text(case, lesson, done.stdout, n, emulated=emulated)
