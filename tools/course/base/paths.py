"""Where things are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
OWN = ROOT / ".course"
BUILD = Path(os.environ.get("COURSE_BUILD_DIR") or OWN / "build").resolve()
CACHE = BUILD / "course-cache"  # What the command builds without Meson.
READ_ONLY = not os.access(OWN if OWN.exists() else ROOT, os.W_OK)
STATE = CACHE / "state" if READ_ONLY else OWN  # What the command fetches or remembers.
TOOLS = STATE / "tools"
EMULATOR = ROOT / "tools" / "emulator"


def shown(path: Path) -> str:
    """A path as the user would type it from where they are."""
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)
