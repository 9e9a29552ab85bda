"""A lane for each stream: what is ordered, what may overlap, and what events enclose."""

from collections import Counter
from itertools import combinations, groupby, pairwise

from course.drawing.panel import Box, Panel, Style, plural
from course.drawing.trace import Step

MOST_STEPS = 60
LONGEST_REPEAT = 150
WIDEST_CELL = 15
WORK = ("launch", "copy", "memset", "host-function")
LABELS = {
    "allocate": "allocate",
    "clock": "clock",
    "host-wait": "wait",
    "host-function": "callback",
}


def label(step: Step) -> str:
    if step.action == "copy":
        on_device = (step.source == "device", step.target == "device")
        return {(False, True): "upload", (True, False): "download"}.get(on_device, "copy")
    if step.action in ("record", "stream-wait"):
        return f"{'event' if step.action == 'record' else 'wait'} {step.event}"
    return step.name if step.action == "launch" else LABELS.get(step.action, step.action)


def lane(step: Step) -> str:
    return {-1: "host", 0: "default stream"}.get(step.stream, f"stream {step.stream}")


def visible(steps: list[Step]) -> list[Step]:
    """Without bookkeeping, and waits that are part of a copy. Like host steps in a row merge."""
    asked = ("Synchronize", "Query")
    kept = [
        step
        for step in steps
        if step.action != "free" and (step.action != "host-wait" or step.name.endswith(asked))
    ]
    merged = groupby(kept, lambda s: s.action if s.action in ("allocate", "clock") else id(s))
    return [next(group) for _, group in merged]


def fold(steps: list[Step]) -> tuple[list[Step], list[tuple[Step, Step, int]]]:
    """Draws a loop once, if it waits for each turn. Also returns each loop's ends and count."""
    keys = [
        (step.action, step.name, step.stream, step.bytes, step.grid, step.block) for step in steps
    ]
    kept: list[Step] = []
    loops = []
    at = 0
    while at < len(steps) and len(kept) <= MOST_STEPS:
        size, turns = 1, 1
        for length in range(1, min(LONGEST_REPEAT, (len(steps) - at) // 3) + 1):
            count = 1
            while keys[at + count * length : at + (count + 1) * length] == keys[at : at + length]:
                count += 1
            body, again = steps[at : at + length], steps[at + length : at + 2 * length]
            if count >= 3 and all(one.before(other) for one in body for other in again[-1:]):
                size, turns = length, count
                break
        kept += steps[at : at + size]
        loops += [(steps[at], steps[at + size - 1], turns)] if turns > 1 else []
        at += size * turns
    return kept, loops


def renumber_events(steps: list[Step]) -> None:
    """Counts only the events that are drawn."""
    used = sorted({number for step in steps for number in (step.event, step.start_event)} - {-1})
    for step in steps:
        step.event, step.start_event = (
            used.index(number) + 1 if number in used else -1
            for number in (step.event, step.start_event)
        )


def listing(steps: list[Step]) -> str:
    counts = Counter(map(label, steps))
    return ", ".join(name if n == 1 else f"{name} x{n}" for name, n in counts.items()) or "nothing"


def event_pairs(steps: list[Step]) -> list[tuple[Step, Step]]:
    """The records whose elapsed time was asked for; without any, each timed stretch of a lane."""
    latest: dict[int, Step] = {}
    pairs = []
    for step in steps:
        if step.action == "record":
            latest[step.event] = step
        elif step.action == "elapsed" and {step.start_event, step.event} <= latest.keys():
            pairs.append((latest[step.start_event], latest[step.event]))
    awaited = {step.event for step in steps if step.action == "stream-wait"}
    records = [step for step in steps if step.action == "record" and step.event not in awaited]
    return pairs or [(one, other) for one, other in pairwise(records) if one.stream == other.stream]


def enclosure_note(start: Step, stop: Step, steps: list[Step]) -> str:
    work = [step for step in steps if step.action in WORK]
    inside = [step for step in work if start.before(step) and step.before(stop)]
    loose = [s for s in work if not (s.before(start) or stop.before(s) or s in inside)]
    between = steps[steps.index(start) : steps.index(stop)]
    inside[:0] = [step for step in between if step.action == "allocate"]
    note = f"Events {start.event} and {stop.event} enclose: {listing(inside)}."
    return note + (f" Perhaps inside, perhaps not: {listing(loose)}." if loose else "")


def overlap_note(steps: list[Step]) -> str:
    work = [step for step in steps if step.action in WORK]
    if len({step.host_thread for step in work}) > 1:
        return "Several host threads queued this. Their work may overlap, in a new order each run."
    free = [(a, b) for a, b in combinations(work, 2) if not a.before(b) and not b.before(a)]
    kinds = sorted({" with ".join(sorted((label(a), label(b)))) for a, b in free})
    return f"May overlap: {'; '.join(kinds)}." if kinds else "No two copies or kernels can overlap."


def timeline_panel(all_steps: list[Step], unseen: int) -> Panel:
    folded, loops = fold(visible(all_steps))
    steps = folded[:MOST_STEPS]
    column: dict[int, int] = {}
    lanes: dict[int, tuple[str, list[Box]]] = {}
    renumber_events(steps)
    drawn = [step for step in steps if step.action != "elapsed"]
    for index, step in enumerate(drawn):
        earlier = (column[id(other)] for other in drawn[:index] if other.before(step))
        x = 1 + max(earlier, default=-1)
        if step.stream < 0 and index > 0:  # The host acts beside the work that it queued last.
            x = max(x, column[id(drawn[index - 1])])
        column[id(step)] = x
        style: Style = "host"
        if step.action in WORK:
            style = "odd" if step.action == "launch" else "even"
        lanes.setdefault(step.stream, (lane(step), []))[1].append(Box(x, x + 1, label(step), style))

    panel = Panel("What ran when", 1 + max(column.values(), default=-1), 0)
    panel.cell = min(1 + max(8, *(len(label(step)) for step in drawn)), WIDEST_CELL)
    panel.lanes = [lanes[stream] for stream in sorted(lanes)]
    brackets = []
    for start, stop in event_pairs(steps):
        ends = sorted((column[id(start)], column[id(stop)]))
        brackets.append(
            ("events", Box(ends[0], ends[1] + 1, f"{start.event} to {stop.event}", "bracket"))
        )
        panel.notes.append(enclosure_note(start, stop, steps))
    for first, last, turns in loops:
        places = [
            column[id(s)]
            for s in folded[folded.index(first) : folded.index(last) + 1]
            if id(s) in column
        ]
        if places:
            brackets.append(("repeats", Box(min(places), max(places) + 1, f"x{turns}", "bracket")))
    for name, box in brackets:
        rows = (boxes for title, boxes in panel.lanes if title == name)
        row = next(
            (row for row in rows if all(b.end <= box.begin or box.end <= b.begin for b in row)),
            None,
        )
        if row is None:
            panel.lanes.append((name, [box]))
        else:
            row.append(box)
    panel.notes.append(overlap_note(steps))
    panel.notes.append(
        "Order runs left to right; boxes in one column may overlap. Width is not time."
    )
    if unseen or len(folded) > MOST_STEPS:
        panel.notes.append(f"Only the first {plural(len(drawn), 'step')} are drawn.")
    return panel
