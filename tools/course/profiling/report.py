"""A profile as text."""

import textwrap
from collections import Counter

from course.base.console import paint
from course.drawing.panel import plural
from course.profiling.findings import in_copies, in_kernels
from course.profiling.records import Launch, Profile, Row, position_of

LIMITS = {
    "memory": "the memory's bandwidth",
    "cache": "the L2 cache's throughput",
    "l1": "the throughput of the L1 cache and shared memory",
    "constant": "the constant cache's throughput",
    "arithmetic": "the SMs' instruction throughput",
    "tensor": "the tensor cores' throughput",
    "latency": "latency, with too little other work to hide it",
    "blocks": "the rate at which blocks start",
    "atomics": "contended atomics",
    "link": "the link to the host's memory",
}
UNITS = {"global": "sectors", "local": "sectors", "shared": "wavefronts", "constant": "addresses"}
MOST_KERNELS, MOST_FINDINGS = 12, 2


def aligned(rows: list[list[str]], sides: str) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map("{:{}{}}".format, row, sides, widths)) for row in rows)
    return [f"  {line}".rstrip() for line in lines if rows[1:]]


def cells_of(row: Row) -> list[str]:
    unit = UNITS.get(row.access.partition("-")[0])
    cost = [f"{row.transactions / row.requests:.1f} {unit}", f"{row.ideal / row.requests:.1f}"]
    remarks = {
        "divergent": row.is_divergent,
        "idle lanes": row.alive < 0.9 * 32 * row.requests,
        f"{row.contended:,.0f} contended": row.contended > 0,
    }
    start = [row.place.rpartition("/")[2], row.access, f"{row.requests:,.0f}"]
    end = [f"{row.lanes / row.requests:.1f}", ", ".join(filter(remarks.__getitem__, remarks))]
    return start + (cost if unit else ["", ""]) + end


def table(launch: Launch) -> list[str]:
    heading = ["line", "access", "requests", "each takes", "ideal", "lanes", ""]
    rows = (row for row in launch.rows if row.access != "branch" or row.is_divergent)
    return aligned([heading, *map(cells_of, rows)], "<<>>>><")


def ptx_table(launch: Launch) -> list[str]:
    """Unrolled copies of an instruction share a row."""
    copies, runs = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for place, opcode, count in launch.instructions:
        copies[place, opcode] += 1
        runs[place, opcode] += count
    rows = [["line", "PTX instruction", "copies", "executed by warps"]]
    for key in sorted(runs, key=lambda key: position_of(key[0])):
        rows.append([key[0].rpartition("/")[2], key[1], f"{copies[key]:,}", f"{runs[key]:,}"])
    return aligned(rows, "<<>>")


def limit_of(launch: Launch) -> str:
    name = max(launch.limits, key=launch.limits.__getitem__)
    return LIMITS[name] if launch.limits[name] > launch.us / 3 else "the launch itself"


def kernel_lines(group: list[Launch], ptx: bool) -> list[str]:
    one = group[-1]
    title = f"`{one.kernel}`: {plural(one.blocks, 'block')} of {plural(one.threads, 'thread')}"
    lines = [paint(title + (f", the last of {len(group):,} launches" if group[1:] else ""), "bold")]
    registers = f"  about {one.registers} registers a thread"
    registers += f", and {one.spilled_bytes} bytes spilled" * (one.spilled_bytes > 0)
    if one.card:
        alone = " if launched alone" * one.in_graph
        lines.append(f"  predicted {one.us:,.1f} us{alone}, set by {limit_of(one)}")
        registers += f"; occupancy {one.occupancy:.1%}"
    lines.append(registers)
    if one.card and one.tensor_share:
        lines.append(f"  the tensor cores reach a predicted {one.tensor_share:.0%} of their peak")
    if one.sampled:
        lines.append(f"  too large to run whole: counts are from {plural(one.sampled, 'block')}")
    return lines + table(one) + (["", *ptx_table(one)] if ptx else [])


def library_lines(profile: Profile) -> list[str]:
    calls = {one.name: one for one in profile.spans if one.name.startswith("cublas")}
    return [
        f"`{name}`: predicted {one.end - one.begin:,.1f} us, from its operations and bytes alone"
        for name, one in calls.items()
    ]


def no_finding(launch: Launch) -> str:
    best = max(launch.limits[name] for name in ("memory", "cache", "arithmetic", "tensor", "link"))
    if (
        launch.card
        and best == max(launch.limits.values())
        and best > 0.6 * (launch.us - launch.fixed_us) > 1
    ):
        return f"Nothing stands out: `{launch.kernel}` is at the limit of {limit_of(launch)}."
    return "Nothing stands out: no known change would save a tenth of the time."


def summary(profile: Profile, columns: int, *, ptx: bool = False) -> str:
    groups, findings = profile.groups(), in_kernels(profile)[:MOST_FINDINGS]
    advice = [f"{'Also: ' * (at > 0)}{one}" for at, one in enumerate(findings)]
    advice = advice or [no_finding(group[-1]) for group in groups[:1]]
    advice += [] if findings else map(str, in_copies(profile))
    parts = [
        textwrap.fill(one, columns, break_long_words=False, break_on_hyphens=False)
        for one in advice
    ]
    parts += ["\n".join(kernel_lines(group, ptx)) for group in groups[:MOST_KERNELS]]
    if left := len(groups[MOST_KERNELS:]):
        parts.append(f"And {plural(left, 'cheaper kernel')}: --csv lists them all.")
    parts.append("\n".join(library_lines(profile)))
    notes = ["Only some blocks were run, so results were not checked."] * profile.is_sampled
    if groups and groups[0][0].card:
        notes.append(f"Times are predicted for the card {groups[0][0].card}, not measured.")
    return "\n\n".join(filter(None, [*parts, "\n".join(notes)]))
