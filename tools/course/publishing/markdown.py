"""What the site and the notebook do to a page that was written for GitHub."""

import re
from collections.abc import Callable

CODE = r"(?ms:^ *```.*?^ *```)|`[^`\n]*`"
LINK = (
    r"(?P<picture>!?)\[(?P<text>(?:`[^`\n]*`|[^\[\]])*)\]\((?![a-z]+:|#)(?P<path>[^)#\s]+)[^)\s]*\)"
)
NAVIGATION = r"(?s:<!-- generated: navigation -->.*?<!-- end -->)"


def in_prose(pattern: str, change: Callable[[re.Match[str]], str], text: str) -> str:
    """As re.sub, but not inside code."""
    return re.sub(f"(?P<code>{CODE})|{pattern}", lambda found: found["code"] or change(found), text)


def without_marks(text: str) -> str:
    """Drops the comments that mark generated parts, and the links to the next and previous page."""
    return in_prose(f"{NAVIGATION}|<!--.*?-->", lambda _: "", text)


def as_markdown(text: str) -> str:
    """Keeps `a * b` and `<<<1, n>>>` outside backquotes from being taken for markup."""
    return re.sub(r"(`[^`]*`)|[*<]", lambda found: found[1] or "\\" + found[0], text)


def folded_hints(hints: list[str]) -> list[str]:
    return [
        f"<details>\n<summary>Hint {count}</summary>\n\n{as_markdown(hint)}\n\n</details>\n"
        for count, hint in enumerate(hints, 1)
    ]
