"""Turns source files, however an editor saved them, into the UTF-8 that compilers expect."""

import codecs
import functools
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from course.base import fetch
from course.base.system import write_if_changed

UNICODE = ("ascii", "utf_8", "utf_16", "utf_16_le", "utf_32")
QUOTED_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"\n\0]+)"', re.MULTILINE)


@functools.lru_cache(maxsize=1024)
def detected(
    data: bytes, among: tuple[str, ...] = (*UNICODE, "gb18030", "cp1252", "latin_1")
) -> Any:
    """The likeliest reading. Its str() is the text, and it has the `encoding` and the `bom`."""
    # By default it compares samples, and takes them from other places for each encoding.
    readings = fetch.module("charset_normalizer").from_bytes(
        data, 1, len(data), cp_isolation=[*among], threshold=1e9, preemptive_behaviour=False
    )
    return readings.best()


def decode(data: bytes) -> str:
    """The text of a file, with no byte-order mark and with Unix line ends."""
    text = str(detected(data.removeprefix(codecs.BOM_UTF8)))
    text = re.sub(r"\r+\n|\r", "\n", text.replace("\ufeff", "")).rstrip("\x1a")
    # In GBK, Big5 and Shift JIS a character can end in the byte of a backslash. Read as any other
    # encoding, that would join the next line to a // comment.
    return re.sub(r"(//.*[^\0-\x7f])\\(?=\n)", r"\1", text)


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
