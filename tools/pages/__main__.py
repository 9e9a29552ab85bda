"""Brings the generated blocks of the pages up to date: python3 tools/pages [PAGE...]"""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from course import build
from course.console import CourseError
from course.system import cores
from pages import blocks, outputs


def update(page: Path) -> None:
    text = blocks.render(page)
    if text != blocks.read(page):
        page.write_text(text, encoding="utf-8")
        print(f"updated {page}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 tools/pages", description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, help="default: every page")
    parser.add_argument("--record", action="store_true", help="first rerun the lessons on a GPU")
    args = parser.parse_args()
    if args.record:
        shown = [words for page in blocks.all_pages() for words in blocks.requests(page, "output")]
        outputs.record(list(dict.fromkeys(shown)))
    build.build_emulator()
    with ThreadPoolExecutor(cores()) as pool:
        list(pool.map(update, [page.resolve() for page in args.pages] or blocks.all_pages()))


try:
    main()
except (CourseError, OSError) as error:
    sys.exit(f"pages: {error}")
