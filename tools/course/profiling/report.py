"""A profile as text and as a picture."""

import textwrap
from itertools import groupby

from course.base.console import paint
from course.drawing.panel import Box, Panel, plural
from course.profiling.findings import does, in_copies, in_kernels
from course.profiling.records import Launch, Profile, Span, Spot

LIMITS = {
    "memory": "the memory's bandwidth",
    "cache": "the L2 cache's rate",
    "l1": "each multiprocessor's rate of loads and stores",
    "arithmetic": "arithmetic",
    "latency": "waiting for results, with too few threads to hide it",
    "blocks": "the rate at which blocks start",
    "atomics": "atomics that take turns",
    "link": "the link to the host's memory",
}
MOST_KERNELS, MOST_SPANS, MOST_TURNS = 12, 60, 8


def table(launch: Launch) -> list[str]:
    rows = [("line", "access", "requests", "each takes", "fewest", "lanes", "")]
    for spot in launch.spots:
        divergent = spot.lanes < 0.9 * spot.alive
        if spot.access == "work" and not divergent:
            continue
        unit = "sectors" if spot.access.startswith("global") else "turns"
        cost = (
            f"{spot.transactions / spot.requests:.1f} {unit}",
            f"{spot.ideal / spot.requests:.1f}",
        )
        remarks = ["divergent"] * divergent + ["idle lanes"] * (
            spot.alive < 0.9 * 32 * spot.requests
        )
        remarks += [f"{spot.contended:,.0f} contended"] * (spot.contended > 0)
        kind = "branch" if spot.access == "work" else spot.access
        rows.append(
            (
                spot.place.rpartition("/")[2],
                kind,
                f"{spot.requests:,.0f}",
                *(("", "") if kind == "branch" else cost),
                f"{spot.lanes / spot.requests:.1f}",
                ", ".join(remarks),
            )
        )
    widths = [max(len(row[i]) for row in rows) for i in range(7)]
    return [
        (
            "  "
            + "  ".join(
                f"{cell:{side}{width}}"
                for cell, side, width in zip(row, "<<>>>><", widths, strict=True)
            )
        ).rstrip()
        for row in rows
        if rows[1:]
    ]


def kernel_lines(group: list[Launch]) -> list[str]:
    one = group[-1]
    title = f"`{one.kernel}`: {plural(one.blocks, 'block')} of {plural(one.threads, 'thread')}"
    lines = [paint(title + (f", the last of {len(group):,} launches" if group[1:] else ""), "bold")]
    if one.card:
        name = max(one.limits, key=lambda name: one.limits[name])
        cause = LIMITS[name] if one.limits[name] > one.us / 3 else "the launch itself"
        lines.append(f"  predicted {one.us:,.1f} us, set by {cause}; occupancy {one.occupancy:.1%}")
    return lines + table(one)


def summary(profile: Profile, columns: int) -> str:
    found = in_kernels(profile) or in_copies(profile) or "Nothing stands out: no line wastes much."
    lines = [textwrap.fill(str(found), columns, break_long_words=False, break_on_hyphens=False)]
    groups = profile.groups()
    lines += ["\n".join(kernel_lines(group)) for group in groups[:MOST_KERNELS]]
    if left := len(groups[MOST_KERNELS:]):
        lines.append(f"And {plural(left, 'cheaper kernel')}: --csv lists them all.")
    if groups and groups[0][0].card:
        lines.append(f"Times are predicted for the card {groups[0][0].card}, not measured.")
    return "\n\n".join(lines)


def lane_names(lanes: list[int]) -> str:
    in_a_row = lanes[-1] - lanes[0] + 1 == len(lanes)
    return str(lanes[0]) + ("" if not lanes[1:] else f"-{lanes[-1]}" if in_a_row else "..")


def lanes_by_piece(spot: Spot, size: int) -> dict[int, list[int]]:
    pieces: dict[int, list[int]] = {}
    for lane, offset in enumerate(spot.example):
        for at in range(offset, offset + spot.width, size) if offset >= 0 else ():
            pieces.setdefault(at // size, []).append(lane)
    return dict(sorted(pieces.items()))


def sectors_panel(spot: Spot, title: str) -> Panel:
    sectors = lanes_by_piece(spot, 32)
    panel = Panel(
        title,
        len(sectors),
        1 + max(5, len(str(max(sectors)))),
        [("sector", []), ("lanes", []), ("bytes used", [])],
    )
    for x, (sector, lanes) in enumerate(sectors.items()):
        used = spot.width * len({spot.example[lane] for lane in lanes})
        boxes = (
            Box(x, x + 1, str(sector), "plain"),
            Box(x, x + 1, lane_names(lanes)),
            Box(x, x + 1, str(used), "even" if used >= 32 else "missed"),
        )
        for (_, row), box in zip(panel.lanes, boxes, strict=True):
            row.append(box)
    panel.notes.append("Memory moves in whole sectors of 32 bytes, however few of them are used.")
    return panel


def banks_panel(spot: Spot, title: str) -> Panel:
    words = sorted(lanes_by_piece(spot, 4).items(), key=lambda pair: pair[0] % 32)
    banks = {
        bank: [lanes for _, lanes in found]
        for bank, found in groupby(words, lambda pair: pair[0] % 32)
    }
    turns = max(map(len, banks.values()))
    panel = Panel(title, 32, 3, [("bank", [Box(x, x + 1, str(x), "plain") for x in range(32)])])
    for turn in range(min(turns, MOST_TURNS)):
        boxes = [
            Box(x, x + 1, str(all_lanes[turn][0]), "odd" if turn else "even")
            for x, all_lanes in banks.items()
            if all_lanes[turn:]
        ]
        panel.lanes.append((f"turn {turn + 1}", boxes))
    more = f" Only {MOST_TURNS} of the {turns} turns are drawn." if turns > MOST_TURNS else ""
    panel.notes.append(
        f"A bank serves one word in each turn. A box names the first lane that wants it.{more}"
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


def panels(profile: Profile) -> list[Panel]:
    finding = in_kernels(profile)
    spots = [spot for group in profile.groups()[:1] for spot in group[-1].accesses()]
    spot = (finding and finding.spot) or max(
        spots, key=lambda one: (one.waste, one.transactions), default=None
    )
    found = []
    if spot:
        draw = sectors_panel if spot.access.startswith("global") else banks_panel
        found.append(draw(spot, f"One warp {does(spot)} at {spot.place.rpartition('/')[2]}"))
    return found + ([time_panel(profile.spans)] if profile.spans else [])
