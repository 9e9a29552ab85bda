"""Turns source files, however an editor saved them, into the UTF-8 that compilers expect."""

import codecs
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from course.base.system import write_if_changed

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
QUOTED_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"\n\0]+)"', re.MULTILINE)


def wide_encoding(data: bytes) -> str | None:
    for mark, encoding in MARKS:
        if data.startswith(mark):
            return encoding
    if data.count(0) > len(data) // 8:  # UTF-16 with no mark: ASCII's other byte is zero.
        return "utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"
    return None


def decode_narrow(data: bytes) -> str:
    # GBK must be decoded, not passed through: the second byte of a character can be a backslash,
    # which at the end of a // comment would swallow the next line.
    for encoding in ("utf-8", "gb18030"):
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            pass
    lines = data.splitlines(keepends=True)
    if len(lines) > 1:  # Pasted together from files in several encodings.
        return "".join(map(decode_narrow, lines))
    return data.decode("cp1252", errors="replace")


def decode(data: bytes) -> str:
    """The text of a file, with no byte-order mark and with Unix line ends."""
    if encoding := wide_encoding(data):
        text = data.decode(encoding, errors="replace")
    else:
        text = decode_narrow(data.removeprefix(codecs.BOM_UTF8))
    return re.sub(r"\r+\n|\r", "\n", text.replace("\ufeff", "")).rstrip("\x1a")


def read_text(path: Path) -> str:
    return decode(path.read_bytes())


def line_directive(path: Path | str) -> bytes:
    """Makes a compiler name `path`, from line 1, in its messages about what follows."""
    return b'#line 1 "' + re.sub(rb'(["\\])', rb"\\\1", os.fsencode(path)) + b'"\n'


def with_includes(source: Path, include_dirs: Sequence[Path]) -> dict[Path, str]:
    """The text of a file and of all that it includes in quotes, by absolute path."""
    texts: dict[Path, str] = {}
    waiting = [Path(os.path.abspath(source))]
    while waiting:
        path = waiting.pop()
        if path in texts:
            continue
        texts[path] = read_text(path)
        for name in QUOTED_INCLUDE.findall(texts[path]):
            places = (os.path.abspath(folder / name) for folder in (path.parent, *include_dirs))
            waiting += [Path(place) for place in places if os.path.isfile(place)][:1]
    return texts


@dataclass(frozen=True)
class CleanSource:
    path: Path  # What to compile.
    include_flags: list[str]  # What to compile it with.


def clean_source(source: Path, scratch: Path, include_dirs: Sequence[Path] = ()) -> CleanSource:
    """Returns `source` itself if it and its includes are clean, or else copies under `scratch`.

    The copies keep their places relative to each other, and messages name the originals.
    """
    texts = with_includes(source, include_dirs)
    flags = [f"-I{folder}" for folder in include_dirs]
    if all(text.encode() == path.read_bytes() for path, text in texts.items()):
        return CleanSource(source, flags)

    def mirrored(path: Path) -> Path:
        return scratch / os.path.abspath(path).lstrip("/")

    for path, text in texts.items():
        name = source if mirrored(path) == mirrored(source) else path
        write_if_changed(mirrored(path), line_directive(name) + text.encode())
    return CleanSource(mirrored(source), [f"-I{mirrored(one)}" for one in include_dirs] + flags)
