"""Panels for the terminal."""

import textwrap
from math import ceil

from course.base.console import paint
from course.drawing.panel import Box, Panel

COLOURS = {"odd": "cyan", "even": "green", "missed": "yellow", "twice": "red", "outside": "red"}


def coloured(text: str, box: Box) -> str:
    return paint(text, COLOURS[box.style]) if box.style in COLOURS else text


def cell_row(boxes: list[Box], first: int, last: int, cell: int) -> str:
    row, at = "", first
    for box in sorted(boxes, key=lambda box: box.begin):
        begin, end = max(int(box.begin), first), min(int(box.end), last)
        if begin >= end:
            continue
        width = (end - begin) * cell - 1
        text = box.text[:width].ljust(width)
        if box.style == "bracket":
            left, right = "|" if begin == box.begin else "-", "|" if end == box.end else "-"
            text = left + f" {box.text} "[: width - 2].center(width - 2, "-") + right
        row += " " * ((begin - at) * cell) + coloured(text, box) + " "
        at = end
    return row


def bar_row(boxes: list[Box], units: int, width: int) -> str:
    row = ["."] * width
    for box in boxes:
        begin = min(round(box.begin * width / units), width - 1)
        end = max(round(box.end * width / units), begin + 1)
        if box.style == "plain":  # The two ends of the array.
            first = box is boxes[0]
            row = [" "] * width if first else row
            row[begin:end] = (box.text.ljust if first else box.text.rjust)(end - begin)
        else:
            row[begin:end] = [coloured(box.short, box)] * (end - begin)
    return "".join(row)


def panel_lines(panel: Panel, columns: int) -> list[str]:
    margin = 2 + max((len(label) for label, _ in panel.lanes), default=0)
    width = max(columns - margin - 3, 20)
    lines = [paint(panel.title, "bold")]
    step = max(width // panel.cell, 1) if panel.cell else max(panel.units, 1)
    step = ceil(panel.units / ceil(panel.units / step)) if panel.units else step
    for first in range(0, panel.units, step):
        lines.append("")
        for label, boxes in panel.lanes:
            if panel.cell:
                row = cell_row(boxes, first, first + step, panel.cell)
            else:
                row = bar_row(boxes, panel.units, width)
            lines += [f"  {label:<{margin}}{row}".rstrip()] if row else []
    lines.append("")
    for note in panel.notes:
        lines += textwrap.wrap(note, columns - 1, initial_indent="  ", subsequent_indent="    ")
    return lines


def as_text(panels: list[Panel], columns: int) -> str:
    return "\n\n".join("\n".join(panel_lines(panel, columns)) for panel in panels)
