"""A CSV file as a spreadsheet saved it. A cell can be changed while every other byte stays."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from course.base.console import UsageError
from course.base.encoding import detected


def tidied(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


@dataclass
class Row:
    line: int
    raw: str  # As it stands in the file.
    cells: list[str]  # With no padding, and no marks that tell a spreadsheet that one is text.

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Sheet:
    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            raise UsageError(f"{path} is a workbook: save it as CSV, or give the original export")
        text, self.encoding = str(detected(data)), detected(data).encoding
        if self.encoding == "utf_8" and detected(data).bom:
            self.encoding = "utf_8_sig"
        lines = io.StringIO(text, newline="").readlines()
        self.rows: list[Row] = []
        try:
            # Titles and empty rows would mislead it.
            table = [line for line in lines if len(re.findall(r"[^,;\t][,;\t]", line)) > 2]
            self.delimiter = csv.Sniffer().sniff("".join(table[:10]), ",;\t").delimiter
            reader, start = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True), 0
            for cells in reader:
                cells = [tidied(re.sub(r"""^\ufeff|^'|^="(.*)"$""", r"\1", one)) for one in cells]
                self.rows.append(Row(start + 1, "".join(lines[start : reader.line_num]), cells))
                start = reader.line_num
        except csv.Error as error:
            raise UsageError(f"{path} cannot be read as a CSV table: {error}") from error

    def put(self, row: Row, column: int, text: str) -> None:
        """The cell keeps its quotes. csv.writer would choose those afresh for the whole row."""
        raw = row.raw.rstrip("\r\n")
        end = row.raw[len(raw) :]
        raw += self.delimiter * (column + 1 - len(row.cells))

        def column_at(place: int) -> int:
            start = csv.reader([raw[:place] + "x"], delimiter=self.delimiter, skipinitialspace=True)
            return len(next(start)) - 1

        own = [place for place in range(len(raw) + 1) if column_at(place) == column]
        cell = f'"{text}"' if '"' in raw[own[0] : own[-1]] or self.delimiter in text else text
        row.raw = raw[: own[0]] + cell + raw[own[-1] :] + end

    def as_bytes(self) -> bytes:
        return "".join(row.raw for row in self.rows).encode(self.encoding)
