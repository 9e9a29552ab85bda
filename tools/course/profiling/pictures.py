"""A profile's panels: one warp's request, the roofline, and the time axis."""

from itertools import groupby
from math import ceil, log2

from course.drawing.panel import Box, Panel
from course.profiling.findings import does, in_kernels
from course.profiling.records import Launch, Profile, Row, Span

MOST_SPANS, MOST_WAVEFRONTS = 60, 8
INTENSITIES = range(-4, 11)  # As powers of two.


def lane_names(lanes: list[int]) -> str:
    in_a_row = lanes[-1] - lanes[0] + 1 == len(lanes)
    return str(lanes[0]) + ("" if not lanes[1:] else f"-{lanes[-1]}" if in_a_row else "..")


def lanes_by_piece(row: Row, size: int) -> dict[int, list[int]]:
    pieces: dict[int, list[int]] = {}
    for lane, offset in enumerate(row.example):
        for at in range(offset, offset + row.width, size) if offset >= 0 else ():
            pieces.setdefault(at // size, []).append(lane)
    return dict(sorted(pieces.items()))


def sectors_panel(row: Row, title: str) -> Panel:
    sectors = lanes_by_piece(row, 32)
    panel = Panel(
        title,
        len(sectors),
        1 + max(5, len(str(max(sectors)))),
        [("sector", []), ("lanes", []), ("bytes used", [])],
    )
    for x, (sector, lanes) in enumerate(sectors.items()):
        used = row.width * len({row.example[lane] for lane in lanes})
        boxes = (
            Box(x, x + 1, str(sector), "plain"),
            Box(x, x + 1, lane_names(lanes)),
            Box(x, x + 1, str(used), "even" if used >= 32 else "missed"),
        )
        for (_, lane), box in zip(panel.lanes, boxes, strict=True):
            lane.append(box)
    panel.notes.append("Memory moves in whole sectors of 32 bytes, however few of them are used.")
    return panel


def banks_panel(row: Row, title: str) -> Panel:
    words = sorted(lanes_by_piece(row, 4).items(), key=lambda pair: pair[0] % 32)
    banks = {
        bank: [lanes for _, lanes in found]
        for bank, found in groupby(words, lambda pair: pair[0] % 32)
    }
    wavefronts = max(map(len, banks.values()))
    panel = Panel(title, 32, 3, [("bank", [Box(x, x + 1, str(x), "plain") for x in range(32)])])
    for at in range(min(wavefronts, MOST_WAVEFRONTS)):
        boxes = [
            Box(x, x + 1, str(all_lanes[at][0]), "odd" if at else "even")
            for x, all_lanes in banks.items()
            if all_lanes[at:]
        ]
        panel.lanes.append((f"wavefront {at + 1}", boxes))
    more = (
        f" Only {MOST_WAVEFRONTS} of the {wavefronts} wavefronts are drawn."
        if wavefronts > MOST_WAVEFRONTS
        else ""
    )
    panel.notes.append(
        f"A bank serves one word in each wavefront. A box names the first lane that wants it.{more}"
    )
    return panel


def time_panel(all_spans: list[Span]) -> Panel:
    spans = sorted(all_spans, key=lambda span: span.begin)[:MOST_SPANS]
    longest_gap = sum(span.end - span.begin for span in spans) / 50
    lanes: dict[str, list[Box]] = {"uploads": [], "on the card": [], "downloads": []}
    cut = until = spans[0].begin
    for span in spans:
        cut += max(span.begin - until - longest_gap, 0)
        until = max(until, span.end)
        lane = f"{span.name}s" if not span.is_kernel and f"{span.name}s" in lanes else "on the card"
        text = f"{span.name}: {span.end - span.begin:,.1f} us"
        lanes[lane].append(
            Box(
                span.begin - cut,
                span.end - cut,
                text,
                "odd" if span.is_kernel else "even",
                "#" if span.is_kernel else "=",
            )
        )
    total = until - cut
    ends = [Box(0, 500, "0", "plain"), Box(500, 1000, f"{total:,.0f} us", "plain")]
    panel = Panel("Predicted times", 1000, 0, [("", ends)])
    for name, boxes in lanes.items():
        scaled = [
            Box(1000 * b.begin / total, 1000 * b.end / total, b.text, b.style, b.short)
            for b in boxes
        ]
        panel.lanes += [(name, scaled)] if boxes else []
    more = (
        f" Only the first {MOST_SPANS} pieces of work are drawn." if all_spans[MOST_SPANS:] else ""
    )
    panel.notes.append(
        f"Width is time. Long pauses, in which the card has nothing to do, are cut short.{more}"
    )
    return panel


def roofline_panel(launch: Launch) -> Panel:
    """Both axes go by powers of two."""
    intensity, gflops = (
        launch.operations / launch.memory_bytes,
        launch.operations / launch.us / 1000,
    )
    top = ceil(log2(launch.peak_gflops / 1000))
    own_x = min(max(round(log2(intensity)), INTENSITIES[0]), INTENSITIES[-1])
    own_y = min(max(round(log2(gflops / 1000)), top - 9), top)
    panel = Panel(f"Roofline of `{launch.kernel}`, predicted", len(INTENSITIES), 5)
    for y in range(top, top - 10, -1):
        boxes = []
        for at, x in enumerate(INTENSITIES):
            roof = min(2**x * launch.memory_gbs, launch.peak_gflops)
            if (x, y) == (own_x, own_y):
                boxes.append(Box(at, at + 1, "HERE", "odd"))
            elif round(log2(roof / 1000)) == y:
                boxes.append(
                    Box(at, at + 1, "====" if roof == launch.peak_gflops else " /", "even")
                )
        panel.lanes.append((f"{2.0**y:.3g} TFLOP/s", boxes))
    names = (str(2**x) if x >= 0 else f"1/{2**-x}" for x in INTENSITIES)
    panel.lanes.append(
        ("FLOP/byte", [Box(at, at + 1, name, "plain") for at, name in enumerate(names)])
    )
    roof = min(intensity * launch.memory_gbs, launch.peak_gflops)
    panel.notes.append(
        f"Its arithmetic intensity is {intensity:,.2f} FLOP for each byte of its arrays, and it "
        f"reaches {gflops / 1000:.2f} TFLOP/s: {gflops / roof:.0%} of the roof there. The slope is "
        "the memory's bandwidth, which arrays in the L2 cache can beat. The top is "
        + ("the tensor cores' peak." if launch.tensor_share else "the measured rate for floats.")
    )
    return panel


def panels(profile: Profile) -> list[Panel]:
    costliest = [group[-1] for group in profile.groups()[:1]]
    rows = [
        one.row
        for one in in_kernels(profile)[:1]
        if one.row and one.row.access.startswith(("global", "shared"))
    ]
    rows = rows or [row for launch in costliest for row in launch.accesses()]
    found = []
    if row := max(rows, key=lambda one: (one.waste, one.transactions), default=None):
        draw = sectors_panel if row.access.startswith("global") else banks_panel
        found.append(draw(row, f"One warp {does(row)} at {row.place.rpartition('/')[2]}"))
    found += [
        roofline_panel(one) for one in costliest if one.card and one.operations and one.memory_bytes
    ]
    return found + ([time_panel(profile.spans)] if profile.spans else [])
