"""A picture is a list of panels, and a panel is labelled boxes in lanes."""

from dataclasses import dataclass, field
from typing import Literal

# Colour only repeats what a box's text or pattern says.
Style = Literal["plain", "even", "odd", "host", "bracket", "missed", "twice", "outside"]


@dataclass(frozen=True)
class Box:
    begin: float  # In the panel's units.
    end: float
    text: str
    style: Style = "even"
    short: str = ""  # What a narrow box shows instead, and what fills a bar in the terminal.


@dataclass
class Panel:
    title: str
    units: int
    # How many characters wide a unit is. With 0 the units are fitted to the width, as bars.
    cell: int
    lanes: list[tuple[str, list[Box]]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
