"""Messages, colour, progress, and the errors that end a command."""

import os
import shutil
import sys
import time
from typing import TextIO

COLOURS = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


class CourseError(Exception):
    """Ends the command with its message and exit status 1."""

    status = 1


class UsageError(CourseError):
    """The command line is wrong: exit status 2."""

    status = 2


def say(text: str) -> None:
    """Tells the user what the tool is doing. Standard output is kept for results."""
    print(text, file=sys.stderr, flush=True)


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def paint(text: str, colour: str) -> str:
    """Colours text for standard output, if that is a terminal and NO_COLOR is not set."""
    if not is_terminal(sys.stdout) or os.environ.get("NO_COLOR"):
        return text
    return f"\033[{COLOURS[colour]}m{text}\033[0m"


class Progress:
    """A line that updates in place on a terminal, and is repeated now and then in a log."""

    LOG_INTERVAL_SECONDS = 10

    def __init__(self, label: str) -> None:
        self.label = label
        self.logged_at: float | None = None

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        self.draw("")

    def update(self, detail: str = "") -> None:
        line = f"{self.label} {detail}".strip()
        now = time.monotonic()
        if is_terminal(sys.stderr):
            self.draw(line[: shutil.get_terminal_size().columns - 1])
        elif self.logged_at is None or now - self.logged_at > self.LOG_INTERVAL_SECONDS:
            self.logged_at = now
            say(line)

    @staticmethod
    def draw(line: str) -> None:
        if is_terminal(sys.stderr):
            print(f"\r\033[K{line}", end="", file=sys.stderr, flush=True)
