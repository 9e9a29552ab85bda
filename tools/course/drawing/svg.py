"""Panels as one SVG picture. It has its own background, so it reads on light and dark pages."""

import textwrap
from html import escape
from math import ceil

from course.drawing.panel import Box, Panel

WIDTH, PADDING, LABELS, ROW, LETTER = 900, 16, 120, 26, 7.3
FIELD = WIDTH - 2 * PADDING - LABELS
FILLS = {"even": "#cfe3fb", "odd": "#fde3b8", "host": "#eceff2"}
FAULTS = {  # Each has a pattern of its own: its colour, and a tile's path.
    "missed": ("#bf8700", "M4 4h1.5v1.5h-1.5z"),
    "twice": ("#8250df", "M0 0L8 8M8 0L0 8"),
    "outside": ("#cf222e", "M8 0L0 8"),
}


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}"{attributes}>{escape(words)}</text>'


def draw_box(box: Box, x: float, y: float, width: float, anchor: str) -> list[str]:
    fitting = [
        w for w in (box.text, box.text.partition(":")[0], box.short) if len(w) * LETTER < width
    ]
    words = next(filter(None, fitting), "" if box.short else box.text[: int(width / LETTER)])
    middle = {"start": x, "middle": x + width / 2, "end": x + width}[anchor]
    parts = []
    if box.style == "bracket":
        parts.append(
            f'<path d="M{x + 2:.1f} {y + 2}v9h{width - 4:.1f}v-9" fill="none" stroke="#1f2328"/>'
        )
    elif box.style != "plain":
        fill = FILLS.get(box.style, f"url(#{box.style})")
        place = f'x="{x:.1f}" y="{y}" width="{max(width, 2):.1f}" height="{ROW - 4}"'
        parts.append(f'<rect {place} fill="{fill}" stroke="#57606a" stroke-width="0.7"/>')
    if words and (box.style == "bracket" or box.style in FAULTS):
        size = len(words) * LETTER + 4
        place = f'x="{middle - size / 2:.1f}" y="{y + 4}" width="{size:.1f}" height="14"'
        parts.append(f'<rect {place} fill="#fff"/>')
    return parts + ([text(middle, y + 15, words, f' text-anchor="{anchor}"')] if words else [])


def draw_panel(panel: Panel, y: int) -> tuple[list[str], int]:
    parts = [
        text(PADDING, y + 14, panel.title.replace("`", ""), ' font-weight="bold" font-size="14"')
    ]
    y += ROW + 2
    most = int(FIELD // (panel.cell * LETTER)) if panel.cell else panel.units
    step = ceil(panel.units / ceil(panel.units / most)) if panel.units else 1
    scale = min(FIELD / step, 2 * panel.cell * LETTER or FIELD)
    for first in range(0, panel.units, step):
        for label, boxes in panel.lanes:
            row = []
            for box in boxes:
                begin, end = max(box.begin, first), min(box.end, first + step)
                anchor = "middle"
                if box.style == "plain" and not panel.cell:
                    anchor = "start" if box is boxes[0] else "end"
                if begin < end:
                    x = PADDING + LABELS + (begin - first) * scale
                    row += draw_box(box, x, y, (end - begin) * scale, anchor)
            if row:
                parts += [text(PADDING, y + 15, label), *dict.fromkeys(row)]
                y += ROW
        y += 8
    for note in panel.notes:
        for line in textwrap.wrap(note, int((WIDTH - 2 * PADDING) / LETTER)):
            parts.append(text(PADDING, y + 12, line))
            y += 17
    return parts, y + PADDING


def as_svg(panels: list[Panel]) -> str:
    body, y = [], PADDING
    for panel in panels:
        parts, y = draw_panel(panel, y)
        body += parts
    patterns = [
        f'<pattern id="{name}" width="8" height="8" patternUnits="userSpaceOnUse">'
        f'<path d="{path}" stroke="{colour}" stroke-width="1.3"/></pattern>'
        for name, (colour, path) in FAULTS.items()
    ]
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" '
        f'viewBox="0 0 {WIDTH} {y}" font-family="monospace" font-size="12" fill="#1f2328">',
        f"<title>{escape('; '.join(panel.title for panel in panels))}</title>",
        f"<defs>{''.join(patterns)}</defs>",
        f'<rect width="{WIDTH}" height="{y}" rx="6" fill="#fff"/>',
        *body,
        "</svg>",
    ]
    return "\n".join(lines) + "\n"
