"""Inside a launch's first block: matrices as grids, shared tiles, and the rounds of a tree."""

from itertools import groupby, pairwise
from math import prod

from course.drawing.panel import Box, Panel, Style, plural
from course.drawing.trace import Step, View, Visit

MOST_ROWS, MOST_COLUMNS, MOST_ROUNDS = 6, 16, 12


def row_length(launch: Step, view: View) -> int:
    """In a 2-D launch, the largest argument that fits the array and the steps that threads take."""
    if view.row or (prod(launch.block[1:]) == 1 and prod(launch.grid[1:]) == 1):
        return view.row
    firsts = {one.thread: one.element for one in reversed(view.visits)}
    steps = [b.element - a.element for a, b in pairwise(view.visits) if a.thread == b.thread]
    steps += [
        firsts[thread] - firsts.get(0, 0) for thread in (1, launch.block[0]) if thread in firsts
    ]
    fitting = [n for n in launch.numbers if 1 < n < view.length and view.length % n == 0]
    return max(fitting, key=lambda n: (sum(step % n == 0 for step in steps), n), default=0)


def grid(launch: Step, view: View, width: int, write: int) -> Panel:
    threads = {one.element: one.thread for one in reversed(view.visits) if one.write == write}
    rows, columns = view.length // width, min(width, MOST_COLUMNS)
    kind = "the shared " if view.shared else ""
    title = (
        f"{launch.name}: which thread of block 0 {'writes' if write else 'first reads'} "
        f"{kind}`{view.name}`, {rows} x {width}"
    )
    panel = Panel(
        title, columns, 5, [("column", [Box(x, x + 1, str(x), "plain") for x in range(columns)])]
    )
    for y in range(min(rows, MOST_ROWS)):
        boxes = []
        for x in range(columns):
            thread = threads.get(y * width + x)
            style: Style = "host" if thread is None else "odd" if thread < 32 else "even"
            boxes.append(Box(x, x + 1, "." if thread is None else str(thread), style))
        panel.lanes.append((f"row {y}", boxes))
    corner = " This is the top left corner." if rows > MOST_ROWS or width > columns else ""
    panel.notes.append(f"Threads count along x first, so 0 to 31 are one warp.{corner}")
    return panel


def stretches(visits: list[Visit], write: int) -> list[Box]:
    """What is both read and written counts as written, so that no box covers another."""
    written = {one.element for one in visits if one.write}
    elements = sorted(written if write else {one.element for one in visits} - written)
    runs = (
        [element for _, element in run]
        for _, run in groupby(enumerate(elements), lambda pair: pair[1] - pair[0])
    )
    verb = "written" if write else "read"
    return [
        Box(run[0], run[-1] + 1, f"{verb}: {len(run)}", "odd" if write else "even", verb[0])
        for run in runs
    ]


def rounds(launch: Step, view: View) -> Panel:
    kind = "shared " if view.shared else ""
    ends = [
        Box(0, view.length / 2, "0", "plain"),
        Box(view.length / 2, view.length, str(view.length - 1), "plain"),
    ]
    panel = Panel(
        f"{launch.name}: block 0 and {kind}`{view.name}`, {plural(view.length, 'element')}",
        view.length,
        0,
        [("element", ends)],
    )
    numbers = sorted({one.round for one in view.visits})
    for number in numbers[:MOST_ROUNDS]:
        visits = [one for one in view.visits if one.round == number]
        label = f"round {number}" if view.shared or numbers[1:] else "block 0"
        panel.lanes.append((label, stretches(visits, 0) + stretches(visits, 1)))
    more = f" Only {MOST_ROUNDS} are drawn." if numbers[MOST_ROUNDS:] else ""
    panel.notes.append(
        "r is only read, w written." + f" A barrier ends each round.{more}" * (len(numbers) > 1)
    )
    return panel


def block_panels(launch: Step) -> list[Panel]:
    """Plain arrays in global memory get one only where they are read for a single result."""
    panels = []
    gathers = any(touch.length == 1 and touch.written for touch in launch.touches)
    for view in launch.views:
        kinds = sorted({one.write for one in view.visits}, reverse=bool(view.shared))
        if width := row_length(launch, view):
            panels += [grid(launch, view, width, write) for write in kinds]
        elif view.length > 1 and (view.shared or (gathers and kinds == [0])):
            panels.append(rounds(launch, view))
    return panels
