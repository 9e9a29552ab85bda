"""A CSV file in which a cell can be changed, while every other byte stays as it was.

The csv module would choose the quotes and line ends afresh.
"""

import codecs
import contextlib
import re
import unicodedata
from dataclasses import dataclass

from course.base.encoding import wide_encoding


def tidied(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


@dataclass
class Row:
    line: int
    raw: list[str]  # Each cell as it stands in the file.
    end: str

    def __getitem__(self, column: int) -> str:
        """A cell's text, with no quotes, padding, or marks that tell a spreadsheet it is text."""
        text = self.raw[column].strip().lstrip("\ufeff") if column < len(self.raw) else ""
        while quoted := re.fullmatch(r'=?"(.*)"', text, re.DOTALL):
            text = quoted[1].replace('""', '"')
        return tidied(text.removeprefix("'"))

    @property
    def cells(self) -> list[str]:
        return [self[column] for column in range(len(self.raw))]


def decoded(data: bytes) -> tuple[str, str]:
    """The text, and an encoding that turns it back into the same bytes."""
    wide = wide_encoding(data) or ""
    if wide in ("utf-16", "utf-32"):  # These two would drop the mark, and choose their own order.
        wide += "-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be"
    for encoding in (wide or "utf-8", "gb2312", "cp1252"):
        with contextlib.suppress(UnicodeDecodeError):
            return data.decode(encoding), encoding
    return data.decode("latin-1"), "latin-1"


class Sheet:
    def __init__(self, data: bytes, separator: str) -> None:
        text, self.encoding = decoded(data)
        self.separator = separator
        self.rows: list[Row] = []
        cell = rf'(\ufeff? *(?:"(?:[^"]|"")*")?[^{separator}\r\n]*)({separator}|\r*\n|\r|\Z)'
        cells: list[str] = []
        line = 1
        for raw, end in re.findall(cell, text):
            cells.append(raw)
            if end != separator:
                self.rows.append(Row(line, cells, end))
                line += 1 + "".join(cells).count("\n")
                cells = []

    def put(self, row: Row, column: int, text: str) -> None:
        is_quoted = all(raw.startswith('"') for raw in row.raw if raw) or self.separator in text
        row.raw += [""] * (column + 1 - len(row.raw))
        row.raw[column] = f'"{text}"' if is_quoted else text

    def as_bytes(self) -> bytes:
        text = "".join(self.separator.join(row.raw) + row.end for row in self.rows)
        return text.encode(self.encoding)
