"""Where things are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STATE = ROOT / ".course"  # Everything that the command fetches, builds or remembers.
TOOLS = STATE / "tools"
BUILD = Path(os.environ.get("COURSE_BUILD_DIR") or STATE / "build").resolve()
CACHE = BUILD / "course-cache"  # What the command builds without Meson.
EMULATOR_DRIVER = ROOT / "tools" / "emulator" / "driver.py"
