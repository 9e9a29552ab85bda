"""Two answers to an exercise, side by side, with what each costs."""

import re
import shutil
import tempfile
from itertools import zip_longest
from pathlib import Path
from textwrap import dedent

from course.base.encoding import read_text
from course.catalog.lessons import Lesson
from course.judge.attempt import single_call
from course.profiling.records import Profile, take_profile

TITLES = ("yours", "the course's")


def own_part(file: Path) -> list[str]:
    """What stands between the starter's marks, or the whole file if those are gone."""
    text = read_text(file).replace("\r", "").expandtabs(4)
    parts = re.findall(r"(?ms)// YOUR CODE[^\n]*\n(.*?)^ *// END OF YOUR CODE", text)
    return "...\n".join(map(dedent, parts or [text])).splitlines()


def listing(files: tuple[Path, Path]) -> str:
    left, right = (
        [title, "-" * len(title), *own_part(file)]
        for title, file in zip(TITLES, files, strict=True)
    )
    width = max(map(len, left)) + 3
    if width + max(map(len, right)) > shutil.get_terminal_size().columns:
        return "\n".join([*left, "", *right])
    return "\n".join(f"{a:{width}}{b}".rstrip() for a, b in zip_longest(left, right, fillvalue=""))


def costs(profile: Profile) -> dict[str, float]:
    def total(kind: str, name: str = "transactions") -> float:
        return sum(one.total(kind, name) for one in profile.launches)

    return {
        "launches": len(profile.launches),
        "sectors of global memory": total("global"),
        "wavefronts in shared memory": total("shared"),
        "atomics on global memory": total("global-atomic", "lanes"),
        "kernels, predicted us": sum(one.us for one in profile.launches),
    }


def comparison(lesson: Lesson, solution: Path) -> str:
    files, n = (lesson.exercise, solution), int(lesson.size_for("exercise_profile"))
    profiles = []
    for file in files:
        with tempfile.TemporaryDirectory() as scratch:
            profiles.append(take_profile(single_call(lesson, n, Path(scratch), file)))
    mine, theirs = map(costs, profiles)
    rows = [f"{f'With n = {n:,}':28}{TITLES[0]:>14}{TITLES[1]:>14}"]
    for name in (name for name in mine if mine[name] or theirs[name]):
        form = ">14,.1f" if name.endswith(" us") else ">14,.0f"
        rows.append(f"{name:28}{mine[name]:{form}}{theirs[name]:{form}}")
    cards = {one.card for one in profiles[1].launches if one.card}
    rows += [f"Times are predicted for the card {card}, not measured." for card in cards]
    return listing(files) + "\n\n" + "\n".join(rows)
