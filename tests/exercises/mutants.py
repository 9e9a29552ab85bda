"""Small faults, made in the part of a solution that the learner writes."""

import re

BLANK = re.compile(r"// YOUR CODE: [^\n]*\n(.*?)// END OF YOUR CODE", re.DOTALL)
INSIDE = r"(?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*"  # With its brackets in pairs.
LOOP = rf"for \((?P<start>[^;]*); (?P<test>[^;]*); (?P<step>{INSIDE})\)"
TERM = r"\w[\w\[\]%*/+\- .]*"
IN_A_CONDITION = r"(?:(?<=if \()|(?<=[ =&|][=&|] )|(?<=\|\| \())"
COMPARISON = rf"{IN_A_CONDITION}(?:{TERM}|size_t\(\w+\) % 16) (?:[<>]=?|==) {TERM}(?<! )"
CALL = (
    rf"CUDA_CHECK\(cuda(?!GetLastError|\w+Create|\w+Destroy|Malloc){INSIDE}\);|launch_\w+\(.*?\);"
)

# A pattern, and each thing that may take its place.
CHANGES = {
    LOOP: (
        r"if (bool again = true) for (\g<start>; again && \g<test>; again = false)",
        r"for (\g<start>; \g<test>; \g<step>, \g<step>)",
    ),
    r" < ": (" <= ",),
    r" > ": (" >= ",),
    r" <= ": (" < ",),
    r" >= ": (" > ",),
    rf"{COMPARISON}(?=[);]| [?&|])": ("true", "false"),
    r"\b(?:min|max|fminf|fmaxf)\(([^,()]+), (" + INSIDE + r")\)": (r"(\1)", r"(\2)"),
    rf"__syncthreads\(\);|{CALL}|std::sort\(.*\);": (";",),
    r"atomicAdd\(&(.*), (.*)\)": (r"\1 += \2",),
    r" \* (?:expf\([^()]*\)|sizeof\(\w+\))| / (?:1e\d|count|s|2)\b| - (?:m|higher)(?=\))": ("",),
    r" \+ (?:255|31|7|3|1)\b": ("",),
    r"<<<(?!1,|blocks, dim3)[^,]+,": ("<<<64,", "<<<1024,"),
    r"-FLT_MAX|\bINFINITY": ("0", "-INFINITY"),
}


def mutants(code):
    """Each faulty text, by the line that differs."""
    kernel = re.search(r"(?s)__global__.*?\n}", code).span()
    spans = [blank.span(1) for blank in BLANK.finditer(code)] or [kernel]
    found = {}
    for pattern, replacements in CHANGES.items():
        for match in (one for span in spans for one in re.compile(pattern).finditer(code, *span)):
            before, after = code[: match.start()], code[match.end() :]
            if "//" in before.rpartition("\n")[2]:
                continue
            for replacement in map(match.expand, replacements):
                text, number = before + replacement + after, before.count("\n")
                line = re.sub("//.*", "", text.splitlines()[number]).strip()
                found[f"{number + 1}: {line}"] = text
    return found
