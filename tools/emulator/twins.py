"""Joins two compilations of one file, as assembly: the checked one, and an optimised one.

From the second, only the twins of the host's loops are used, with what they call. They work on the
first's variables. A twin that can reach CUDA is left out, since a kernel must have its checks.
"""

import re

SYMBOL = re.compile(r"(?<![\w.%@])[A-Za-z_\x80-\xff][\w.\x80-\xff]*")
FUNCTION = re.compile(r"(?ms)^\t\.type\t([^\n,]+), [@%]function\n(.*?)^\t\.size\t\1,")
VARIABLE = re.compile(
    r"(?m)^\t(?:\.type\t([^\n,]+), [@%](?:gnu_unique_)?object|\.comm\t([^\n,]+),)"
)
ALIAS = re.compile(r"(?m)^\t\.set\t([^\n,]+),(.+)")
TWIN = "_ZN13cuda_emulator4twinI"


def usable_twins(plain: str) -> set[str]:
    uses = {name: set(SYMBOL.findall(body)) for name, body in FUNCTION.findall(plain)}
    uses |= {name: {other} for name, other in ALIAS.findall(plain)}
    outside = set[str]().union(*uses.values()) - uses.keys()
    barred = {name for name in outside if "cuda" in name and "Unwatched" not in name}
    while more := {name for name, used in uses.items() if name not in barred and used & barred}:
        barred |= more
    return {name for name in uses.keys() - barred if name.startswith(TWIN) and "." not in name}


def variables(assembly: str) -> set[str]:
    return {typed or common for typed, common in VARIABLE.findall(assembly)}


def join(checked: str, plain: str, tag: str) -> tuple[str, str]:
    """Returns both, ready to be assembled and linked. `tag` tells this file from others."""
    twins = usable_twins(plain) & {name for name, _ in FUNCTION.findall(checked)}
    shared = variables(checked) & variables(plain)
    private = shared - set(re.findall(r"(?m)^\t\.(?:globl|weak)\t(.+)", checked))
    own = {name for name, _ in [*FUNCTION.findall(plain), *ALIAS.findall(plain)]} | variables(plain)

    def renamed(line: str) -> str:
        defines = re.match(r"\S+:$|\t\.(type|size|local|comm|section|set)\b", line)

        def name(found: re.Match[str]) -> str:
            if found[0] in shared and not defines:
                return f"{found[0]}.of{tag}" if found[0] in private else found[0]
            return f"{found[0]}.twin{tag}" if found[0] in own else found[0]

        return line if re.match(r"\t\.(string|ascii|file)", line) else SYMBOL.sub(name, line)

    # Constructors of variables run once, from the checked code.
    plain = re.sub(r"(?m)^\t\.section\t\.init_array.*", "\t.data", plain)
    # All its code is its own, and shares no group with other files.
    plain = re.sub(r'(?m)^(\t\.section\t[^,]+,"\w*)G(\w*",[@%]\w+(?:,\d+)?),.*', r"\1\2", plain)
    plain = re.sub(
        r"(?m)^\t\.(?:globl|weak|hidden)\t(.+)", lambda it: "" if it[1] in own else it[0], plain
    )
    plain = "\n".join(map(renamed, plain.replace("gnu_unique_object", "object").split("\n")))
    plain += "".join(f"\t.globl\t{name}.twin{tag}\n" for name in sorted(twins))
    checked = re.sub(
        rf"(?m)^(\t(?:call|jmp|bl|b)\t)({TWIN}\w+)",
        lambda call: call[0] + (f".twin{tag}" if call[2] in twins else ""),
        checked,
    )
    for name in sorted(private):
        checked += f"\t.globl\t{name}.of{tag}\n\t.set\t{name}.of{tag},{name}\n"
    return checked, plain
