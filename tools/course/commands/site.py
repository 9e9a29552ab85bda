"""./course site: builds the course as a web site."""

import argparse
import shlex
from pathlib import Path

from course.publishing.site import build_site


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new folder, or an earlier site")


def main(args: argparse.Namespace) -> int:
    build_site(args.folder)
    print(f"Wrote {args.folder}. Put it on any web server, or try it with:")
    print(f"python3 -m http.server --bind 127.0.0.1 --directory {shlex.quote(str(args.folder))}")
    return 0
