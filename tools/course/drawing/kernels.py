"""Which block and thread wrote each element, and on which pass of the loop."""

from math import ceil, prod

from course.drawing.blocks import block_panels, row_length
from course.drawing.panel import Box, Panel, Style, plural
from course.drawing.trace import Ranges, Run, Step, Touch

MOST_CELLS = 64  # A longer array is drawn as bars.
MOST_LANES = 8
MOST_LISTED = 6
MOST_PANELS = 4
MARKS: dict[Style, tuple[str, str]] = {
    "missed": ("?", "missed"),
    "twice": ("#", "written twice"),
    "outside": ("!", "out of bounds"),
}


def coordinates(index: int, size: list[int]) -> str:
    x, y, z = size
    place = (index % x, index // x % y, index // x // y)[: 3 if z > 1 else 2 if y > 1 else 1]
    return ",".join(map(str, place))


def shape(size: list[int], noun: str) -> str:
    if prod(size) == size[0]:
        return plural(size[0], noun)
    return " x ".join(map(str, size if size[2] > 1 else size[:2])) + f" {noun}s"


def span(begin: int, end: int) -> str:
    return str(begin) if end == begin + 1 else f"{begin} to {end - 1}"


def threads_of(run: Run, launch: Step) -> str:
    first, last = (coordinates(t, launch.block) for t in (run.thread, run.thread + run.threads - 1))
    return f"thread {first}" if run.threads == 1 else f"threads {first} to {last}"


def overlap(these: Ranges, those: Ranges) -> Ranges:
    both, i, j = [], 0, 0
    while i < len(these) and j < len(those):
        begin, end = max(these[i][0], those[j][0]), min(these[i][1], those[j][1])
        both += [(begin, end)] if begin < end else []
        i, j = (i + 1, j) if these[i][1] < those[j][1] else (i, j + 1)
    return both


def faults(touch: Touch, missed: Ranges) -> dict[Style, Ranges]:
    outside: Ranges = []
    for begin, end in sorted((run.begin, run.end) for run in touch.runs if not run.inside):
        begin = max(begin, touch.length) if 0 <= begin < touch.length < end else begin
        if outside and begin <= outside[-1][1]:
            begin, end = outside[-1][0], max(end, outside.pop()[1])
        outside.append((begin, end))
    found: dict[Style, Ranges] = {"missed": missed, "twice": touch.rewritten, "outside": outside}
    return {style: ranges for style, ranges in found.items() if ranges}


def fault_notes(found: dict[Style, Ranges]) -> list[str]:
    notes = []
    for style, ranges in found.items():
        listed = ", ".join(span(*each) for each in ranges[:4]) + (", ..." if ranges[4:] else "")
        one = len(ranges) == 1 and ranges[0][1] == ranges[0][0] + 1
        notes.append(f"{MARKS[style][0]} {MARKS[style][1]}: element{'' if one else 's'} {listed}")
    return notes or ["Nothing was missed, written twice or out of bounds."]


def cells(launch: Step, touch: Touch, found: dict[Style, Ranges], panel: Panel) -> None:
    """A column for each element. One that was written twice shows its first two writers."""
    writers: dict[int, list[tuple[str, str, str, Style]]] = {}
    for run in touch.runs:
        style: Style = "odd" if run.block % 2 else "even"
        for k in range(run.threads if run.write else 0):
            block = coordinates(run.block, launch.grid)
            who = (block, coordinates(run.thread + k, launch.block), str(run.lap + 1), style)
            for element in range(run.width):
                writers.setdefault(run.element + k * run.step + element, []).append(who)
    marks = {
        element: style
        for style, ranges in found.items()
        for begin, end in ranges
        for element in range(begin, min(end, begin + MOST_CELLS))
    }
    stray = sorted(element for element, style in marks.items() if style == "outside")[:8]
    columns = list(enumerate(sorted([*range(touch.length), *stray])))
    panel.lanes.append(("element", [Box(x, x + 1, str(e), "plain") for x, e in columns]))
    labels = ["block", "thread", *(["pass"] if any(run.lap for run in touch.runs) else [])]
    for turn in (0, 1) if "twice" in found else (0,):
        written = [(x, writers[e][turn]) for x, e in columns if len(writers.get(e, ())) > turn]
        for row, label in enumerate(labels):
            boxes = [Box(x, x + 1, who[row], who[3]) for x, who in written]
            panel.lanes.append((f"also {label}" if turn else label, boxes))
    if marks:
        boxes = [Box(x, x + 1, MARKS[marks[e]][0], marks[e]) for x, e in columns if e in marks]
        panel.lanes.append(("faults", boxes))
    panel.units = len(columns)
    panel.cell = 1 + max(2, *(len(box.text) for _, boxes in panel.lanes for box in boxes))


def bars(launch: Step, touch: Touch, found: dict[Style, Ranges], panel: Panel) -> None:
    """A lane for each block, along the array. Whatever is out of bounds is drawn just outside."""
    margin = touch.length // 12
    stray = found.get("outside", [])
    shift = margin if any(begin < 0 for begin, _ in stray) else 0
    panel.units = shift + touch.length + (margin if any(e > touch.length for _, e in stray) else 0)

    def box(begin: int, end: int, text: str, style: Style, short: str) -> Box:
        if begin < 0 or end > touch.length:
            begin, end = (-margin, 0) if begin < 0 else (touch.length, touch.length + margin)
        return Box(shift + begin, shift + end, text, style, short)

    ends = [(0, touch.length // 2, "0"), (touch.length // 2, touch.length, str(touch.length - 1))]
    panel.lanes.append(("element", [box(b, e, text, "plain", "") for b, e, text in ends]))
    runs = [run for run in touch.runs if run.write and run.inside]
    blocks = sorted({run.block for run in runs})
    share = ceil(len(blocks) / MOST_LANES) or 1
    labels: dict[int, str] = {}
    for group in (blocks[at : at + share] for at in range(0, len(blocks), share)):
        low, high = (coordinates(block, launch.grid) for block in (group[0], group[-1]))
        labels |= dict.fromkeys(group, f"blocks {low}-{high}" if group[1:] else f"block {low}")
    lanes: dict[str, list[Box]] = {}
    for run in sorted(runs, key=lambda run: run.block):
        text, lap = f"pass {run.lap + 1}: {threads_of(run, launch)}", run.lap + 1
        style: Style = "odd" if run.lap % 2 else "even"
        short = str(lap) if lap < 10 else "+"
        lanes.setdefault(labels[run.block], []).append(box(run.begin, run.end, text, style, short))
    panel.lanes += lanes.items()
    if found:
        marked = [(style, each) for style, ranges in found.items() for each in ranges]
        boxes = [box(b, e, MARKS[style][1], style, MARKS[style][0]) for style, (b, e) in marked]
        panel.lanes.append(("faults", boxes))

    if any(run.lap for run in runs):
        panel.notes.append("A digit is the pass of the loop that wrote there; + is 10 or later.")
    else:
        panel.notes.append("A 1 marks where a block wrote: no loop made a second pass.")
    runs.sort(key=lambda run: (run.begin, run.block))
    skipped = len(runs) > MOST_LISTED
    for run in runs[: MOST_LISTED - 3] + runs[-2:] if skipped else runs:
        panel.notes += ["..."] if skipped and run is runs[-2] else []
        panel.notes.append(describe(run, launch))
    stray_runs = sorted((run for run in touch.runs if not run.inside), key=lambda r: -r.write)
    panel.notes += [describe(run, launch) for run in stray_runs[:1]]


def describe(run: Run, launch: Step) -> str:
    order = ", backwards" if run.step < 0 else ""
    order += f", {abs(run.step)} apart" if abs(run.step) > run.width else ""
    order += f", {run.width} each" if run.width > 1 else ""
    return (
        f"block {coordinates(run.block, launch.grid)}, {threads_of(run, launch)}, "
        f"pass {run.lap + 1}: {'wrote' if run.write else 'read'} {span(run.begin, run.end)}{order}"
    )


def heading(launch: Step) -> str:
    return f"{launch.name}, {shape(launch.grid, 'block')} of {shape(launch.block, 'thread')}"


def draw_touch(launch: Step, touch: Touch, missed: Ranges) -> Panel:
    name = f"`{touch.name}`" if touch.name else "an array"
    panel = Panel(f"{heading(launch)}: {name}, {plural(touch.length, 'element')}", 0, 0)
    found = faults(touch, missed if touch.written else [])
    (cells if touch.length <= MOST_CELLS else bars)(launch, touch, found, panel)
    if touch.unwritten != missed and touch.written:
        panel.notes.append("Other launches wrote the elements left blank.")
    if not touch.complete:
        panel.notes.append("Only the first writes are drawn. A smaller size shows them all.")
    panel.notes += fault_notes(found)
    return panel


def written_by_no_launch(launches: list[Step]) -> dict[int, Ranges]:
    missed: dict[int, Ranges] = {}
    for touch in (touch for launch in launches for touch in launch.touches if touch.written):
        missed[touch.base] = overlap(missed.get(touch.base, [(0, touch.length)]), touch.unwritten)
    return missed


def worth_drawing(launch: Step) -> list[Touch]:
    outputs = [touch for touch in launch.touches if touch.written]
    # A missing guard strays from the inputs too, but the output tells that story.
    if any(not run.inside for touch in outputs for run in touch.runs):
        return outputs
    return [touch for touch in launch.touches if touch.written or touch.runs]


def kernel_panels(steps: list[Step]) -> list[Panel]:
    """For each kernel and array, one launch: a faulty one, or else the last of the largest."""
    launches = [step for step in steps if step.action == "launch"]
    missed = written_by_no_launch(launches)
    best: dict[tuple[str, str], tuple[tuple[bool, bool, int], Step, Touch]] = {}
    for launch in launches:
        for touch in worth_drawing(launch):
            faulty = bool(faults(touch, missed.get(touch.base, [])))
            rank, key = (faulty, bool(touch.runs), touch.written), (launch.name, touch.name)
            if key not in best or rank >= best[key][0]:
                best[key] = rank, launch, touch
    inside = {launch.name: launch for launch in reversed(launches) if launch.views}
    # A grid tells a matrix's story better, unless something is wrong with it.
    grids = {
        (name, view.name)
        for name, one in inside.items()
        for view in one.views
        if row_length(one, view)
    }
    best = {key: choice for key, choice in best.items() if choice[0][0] or key not in grids}
    ranked = sorted(best.values(), key=lambda choice: not choice[0][0])
    firsts = {choice[1].name: choice for choice in reversed(ranked)}
    chosen = [
        one for at, one in enumerate(ranked) if at < MOST_PANELS or one is firsts[one[1].name]
    ]
    panels = [draw_touch(launch, touch, missed.get(touch.base, [])) for _, launch, touch in chosen]
    if left_out := len(best) - len(panels):
        panels[-1].notes.append(f"Not drawn: {plural(left_out, 'more array')}.")
    idle = []
    for name, launch in {launch.name: launch for launch in launches}.items():
        more = block_panels(inside[name]) if name in inside else []
        panels += more
        if not more and name not in firsts:
            idle.append(Panel(heading(launch), 0, 0, notes=["The kernel wrote nothing."]))
    return panels + idle
