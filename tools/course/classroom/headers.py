"""Finds the headers that go with an answer, among the files that a student sent."""

import contextlib
import functools
import posixpath
import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from course.base.encoding import decode, read_text
from course.catalog.exercises import HEADER_NAME, HEADER_SUFFIXES, headers, included
from course.catalog.lessons import Lesson
from course.classroom.archives import MAX_SOURCE_BYTES, Entry, Unreadable


@functools.cache
def given(lesson: str) -> dict[str, str]:
    """The course's own, by path."""
    return {path: read_text(file) for path, file in headers(Lesson(lesson)).items()}


def unnumbered(path: str) -> str:
    """Canvas and browsers number a second file of the same name."""
    return re.sub(r"(-\d+| ?\(\d+\))(?=\.\w+$)", "", path)


def text_of(entry: Entry) -> str | None:
    with contextlib.suppress(Unreadable):
        return decode(entry.read(MAX_SOURCE_BYTES))
    return None


class SentHeaders:
    def __init__(self, entries: list[Entry]) -> None:
        own = (entry for entry in entries if entry.path.endswith(HEADER_SUFFIXES))
        self.entries = sorted(own, key=lambda one: (one.sent or datetime.min, one.upload))

    def of(self, lesson: str, path: str, text: str) -> tuple[dict[str, str], list[datetime | None]]:
        """Those that an answer includes and that are not the course's, and when each first came.

        They lie where they would in a checkout. Outside one, they may be near the answer.
        """
        folder, times = posixpath.dirname(path), {}

        def read(wanted: str) -> str | None:
            places = [posixpath.relpath(f"/{wanted}", f"/lessons/{lesson}"), wanted]
            if not f"/{folder}".endswith(f"/lessons/{lesson}"):
                places += [f"../{wanted}", posixpath.basename(wanted)]
            for place in (posixpath.normpath(posixpath.join(folder, one)) for one in places):
                if sent := [
                    one for one in self.entries if place in (one.path, unnumbered(one.path))
                ]:
                    texts = list(map(text_of, sent))
                    times[wanted] = sent[texts.index(texts[-1])].sent
                    return texts[-1]
            return None

        found = included(Lesson(lesson), text, read)
        own = {name: held for name, held in found.items() if given(lesson).get(name) != held}
        return own, [times[name] for name in own]

    def passed_over(self, lesson: str, text: str, own: Mapping[str, str]) -> list[Entry]:
        """Other versions of the headers that an answer includes."""
        names = set(map(posixpath.basename, HEADER_NAME.findall("".join([text, *own.values()]))))
        used = {*own.values(), *given(lesson).values()}
        return [
            replace(entry, problem="is not the header that was used, and may be the one meant")
            for entry in self.entries
            if unnumbered(entry.parts[-1]) in names and text_of(entry) not in used
        ]
