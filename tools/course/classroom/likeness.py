"""Finds answers that are the same but for names, comments and spacing. It is a lead, no more."""

import difflib
import re
from collections import defaultdict
from collections.abc import Sequence

from course.base.encoding import read_text
from course.catalog.lessons import Lesson
from course.classroom.submissions import Submission

# With fewer tokens beyond the starter's, there are so few ways to be right that strangers agree.
MIN_OWN_TOKENS = 120
TOKEN = re.compile(
    r"""//.*|/\*[\s\S]*?(?:\*/|\Z)|\#\s*include.*|("(?:\\.|[^"\\\n])*"|\d[\w.']*|\w+|\S)"""
)
FIXED_NAME = re.compile(
    r"auto|bool|break|char|const|constexpr|continue|do|double|else|float\d?|for|if|int\d?|long|"
    r"return|size_t|sizeof|static|struct|switch|unsigned|void|while|dim3|"
    r"(thread|block|grid)(Idx|Dim)|(cuda|CUDA_|atomic)[A-Z]\w*|__\w+"
)


def shape(text: str) -> tuple[str, ...]:
    """Its tokens. Each function's names are numbered as they appear, as @0, @1 and so on."""
    tokens: list[str] = []
    numbers: dict[str, int] = {}
    depth = 0
    for token in filter(None, TOKEN.findall(text)):
        is_axis = tokens[-1:] == ["."] and token in ("x", "y", "z", "w")
        is_name = token.isidentifier() and not is_axis and not FIXED_NAME.fullmatch(token)
        tokens.append(f"@{numbers.setdefault(token, len(numbers))}" if is_name else token)
        depth += (token == "{") - (token == "}")
        if token == "}" and depth <= 0:
            numbers.clear()
    return tuple(tokens)


def own_tokens(answer: Sequence[str], starter: Sequence[str]) -> int:
    answer, starter = ([re.sub(r"^@.*", "@", one) for one in both] for both in (answer, starter))
    matcher = difflib.SequenceMatcher(None, starter, answer[:5000], autojunk=False)
    return len(answer) - sum(block.size for block in matcher.get_matching_blocks())


def leads(submissions: Sequence[Submission], lessons: Sequence[str]) -> list[str]:
    lines = []
    for lesson in map(Lesson, lessons):
        starter = shape(read_text(lesson.starter))
        solutions = {shape(read_text(file)) for file in lesson.tests.glob("solution*.cu")}
        groups: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for one in submissions:
            for first in one.answers.get(lesson.name, [])[:1]:
                texts = [first.text, *(text for _, text in first.headers)]
                groups[shape("\n".join(texts))].append(one.student)
        for answer, students in groups.items():
            is_known = answer in solutions
            if (is_known or students[1:]) and own_tokens(answer, starter) >= MIN_OWN_TOKENS:
                like = f"a solution in tests/{lesson.name}" if is_known else "each other"
                lines.append(f"{lesson.name}, the same as {like}: {'; '.join(students)}")
    return lines
