"""Lists folders and zips alike. Nothing is unpacked by name, so no path can point outside."""

import contextlib
import functools
import io
import os
import re
import stat
import tempfile
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import IO

from course.base.console import UsageError
from course.base.encoding import detected
from course.base.system import write_atomically

MIB = 1 << 20
MAX_ZIP_BYTES = 512 * MIB  # All the zips of one student, together.
MAX_SOURCE_BYTES = 256 * 1024
MAX_ZIP_DEPTH = 4
MAX_ZIPS = 50
MAX_INDEX_BYTES = 16 * MIB  # A zip's list of names: about 100,000 files.
MAX_FOLDER_DEPTH = 40
JUNK = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "node_modules"}
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)
SOURCE_SUFFIX = re.compile(r"(\.(cu|cpp|c))(\.(cu|txt))*$|(?<=exercise)\.txt$", re.IGNORECASE)
ARCHIVE_SUFFIX = re.compile(r"\.(zip|rar|7z|tar|tgz|tar\.\w+)$", re.IGNORECASE)
UTF8_FLAG = 0x800
ENCRYPTED_FLAG = 0x1


class Unreadable(Exception):
    """The message says why, and follows the file's name in a report."""


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]
    opener: Callable[[], IO[bytes]] | None = None  # None for a folder, or with a problem.
    problem: str = ""
    sent: datetime | None = None  # When the attempt that it came with was made.
    upload: int = 0  # Within an attempt, later uploads have higher numbers.

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def is_folder(self) -> bool:
        """Whether the first part of its path is a folder."""
        return len(self.parts) > 1 or (self.opener is None and not self.problem)

    @property
    def is_zip(self) -> bool:
        return self.opener is not None and self.parts[-1].lower().endswith(".zip")

    def copy_to(self, target: IO[bytes], limit: int) -> None:
        """Counts what really comes out, since a zip can lie about sizes."""
        if self.opener is None:
            raise Unreadable(self.problem)
        try:
            with self.opener() as file:
                while chunk := file.read(MIB):
                    if target.tell() + len(chunk) > limit:
                        raise Unreadable(f"is over the limit of {limit // 1024:,} KiB")
                    target.write(chunk)
        except ZIP_FAULTS as error:
            raise Unreadable(f"cannot be read ({error})") from error

    def read(self, limit: int) -> bytes:
        data = io.BytesIO()
        self.copy_to(data, limit)
        return data.getvalue()


def decode_name(raw: bytes) -> str:
    """Windows writes names in its local code page and does not say which."""
    return str(detected(raw, ("ascii", "utf_8", "gb18030", "cp437")))


def tidy(name: str) -> str:
    """One spelling for accents, and no control characters."""
    name = unicodedata.normalize("NFC", name[:255])
    return "".join("?" if unicodedata.category(one) in ("Cc", "Cs") else one for one in name)


def is_junk(name: str) -> bool:
    return name.startswith(".") or name.lower() in JUNK


def open_file(path: Path) -> IO[bytes]:
    return path.open("rb")


def list_folder(folder: Path, skip: Path | None = None, at: tuple[str, ...] = ()) -> list[Entry]:
    try:
        children = sorted(folder.iterdir())
    except OSError as error:
        return [Entry(at or (folder.name,), problem=f"cannot be read ({error.strerror})")]
    entries = []
    for child in children:
        parts = (*at, tidy(decode_name(os.fsencode(child.name))))
        if is_junk(child.name) or child == skip:
            continue
        if os.path.islink(child):
            entries.append(Entry(parts, problem="is a link, which is not followed"))
        elif os.path.isdir(child) and len(parts) < MAX_FOLDER_DEPTH:
            entries += [Entry(parts), *list_folder(child, skip, parts)]
        elif os.path.isfile(child):
            entries.append(Entry(parts, functools.partial(open_file, child)))
        else:
            entries.append(Entry(parts, problem="is not a plain file"))
    return entries


class BoundedReader(io.BufferedReader):
    """zipfile reads the whole index at once, however large it is."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > MAX_INDEX_BYTES:
            raise ValueError("it lists too many files")
        return super().read(size)


def zip_entry(archive: zipfile.ZipFile, info: zipfile.ZipInfo, path: str) -> Entry | None:
    names = path.replace("\\", "/").split("/")
    parts = tuple(tidy(name) for name in names if name not in ("", "."))
    if not parts or any(is_junk(part) and part != ".." for part in parts):
        return None
    if names[0] == "":
        parts = (f"/{parts[0]}", *parts[1:])
    if ".." in parts or names[0] == "":
        return Entry(parts, problem="has a path that leaves the zip, and is not used")
    if stat.S_ISLNK(info.external_attr >> 16):
        return Entry(parts, problem="is a link, which is not followed")
    if names[-1] == "":
        return Entry(parts)
    if info.flag_bits & ENCRYPTED_FLAG:
        return Entry(parts, problem="needs a password")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return Entry(parts, problem="is compressed in an unusual way: send an ordinary zip")
    return Entry(parts, functools.partial(archive.open, info))


def list_zip(descriptor: int, stack: contextlib.ExitStack) -> list[Entry]:
    """The entries can be read until `stack` closes."""
    file = stack.enter_context(BoundedReader(io.FileIO(descriptor, closefd=False)))
    try:
        archive = stack.enter_context(zipfile.ZipFile(file))
    except ZIP_FAULTS as error:
        raise Unreadable(f"is not a readable zip ({error})") from error
    # zipfile takes a name with no flag for cp437. They are decoded together, and so all alike.
    local = [one.orig_filename for one in archive.infolist() if not one.flag_bits & UTF8_FLAG]
    local = [name for name in local if not name.isascii() and "\n" not in name]
    paths = dict(
        zip(local, decode_name("\n".join(local).encode("cp437")).split("\n"), strict=False)
    )
    entries = (
        zip_entry(archive, one, paths.get(one.orig_filename, one.filename))
        for one in archive.infolist()
    )
    return sorted(filter(None, entries), key=lambda entry: entry.parts)


class Unzipper:
    """Opens zips within zips, up to limits that hold for one student."""

    def __init__(self, stack: contextlib.ExitStack) -> None:
        self.stack = stack
        self.bytes_left = MAX_ZIP_BYTES
        self.zips_left = MAX_ZIPS

    def inside(self, entry: Entry) -> list[Entry]:
        self.zips_left -= 1
        if self.zips_left < 0:
            raise Unreadable(f"is past the limit of {MAX_ZIPS} zips")
        copy = self.stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        try:
            entry.copy_to(copy, self.bytes_left)
        finally:
            self.bytes_left -= copy.tell()
        copy.flush()
        return list_zip(copy.fileno(), self.stack)

    def expand(self, entries: list[Entry], depth: int = 0) -> Iterator[Entry]:
        """Treats each zip as a folder of the same name."""
        for entry in entries:
            if not entry.is_zip:
                yield entry
                continue
            try:
                if depth == MAX_ZIP_DEPTH:
                    raise Unreadable(f"lies inside more than {MAX_ZIP_DEPTH} zips")
                inner = [
                    replace(
                        one, parts=entry.parts + one.parts, sent=entry.sent, upload=entry.upload
                    )
                    for one in self.inside(entry)
                ]
            except Unreadable as error:
                inner = [Entry(entry.parts, problem=str(error))]
            yield from self.expand(inner, depth + 1)


def inside(own: list[Entry], stack: contextlib.ExitStack) -> list[Entry]:
    """What the folder or zip holds whose entries these are."""
    if own[0].is_folder:
        return [replace(entry, parts=entry.parts[1:]) for entry in own if entry.parts[1:]]
    with contextlib.suppress(Unreadable):
        return Unzipper(stack).inside(own[0]) if own[0].is_zip else []
    return []


def list_class(path: Path, skip: Path | None, stack: contextlib.ExitStack) -> list[Entry]:
    if path.is_dir():
        return list_folder(path.resolve(), skip)
    if not path.is_file():
        raise UsageError(f"there is no folder or zip {path}")
    try:
        return list_zip(stack.enter_context(path.open("rb")).fileno(), stack)
    except Unreadable as error:
        raise UsageError(f"{path} {error}") from error


def refuse_zip(path: Path, comment: bytes) -> None:
    """An earlier zip with the same comment may be replaced, but no other file."""
    if path.suffix.lower() != ".zip":
        raise UsageError(f"{path} is not a name for a zip: end it in .zip")
    if path.exists() and not (path.is_file() and path.read_bytes().endswith(comment)):
        raise UsageError(f"{path} exists and this command did not make it: choose another name")


def write_zip(path: Path, files: Mapping[str, bytes], comment: bytes) -> None:
    """Scripts in it can be run."""
    refuse_zip(path, comment)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.comment = comment
        for name, content in files.items():
            info = zipfile.ZipInfo(name, time.localtime()[:6])
            mode = 0o755 if content.startswith(b"#!") else 0o644
            info.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    write_atomically(path, data.getvalue())
