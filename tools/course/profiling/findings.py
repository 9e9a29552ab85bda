"""What would make a launch faster, and by how much. The emulator predicts each saving."""

from collections.abc import Iterator
from dataclasses import dataclass

from course.catalog.lessons import all_lessons
from course.profiling.records import Launch, Profile, Row

VERBS = {"load": "reads", "store": "writes", "atomic": "updates"}
WORTH_SAYING = 0.1  # Of a launch's time.
# For each cause: the topic that a lesson `teaches`, the accesses that show it, and the words.
CAUSES: dict[str, tuple[str, tuple[str, ...], str]] = {
    "uncoalesced": (
        "coalescing",
        ("global-load", "global-store"),
        "uncoalesced access: when a warp {does}, it touches {each:.1f} sectors of 32 bytes, where "
        "{fewest:.1f} would do. Let neighbouring threads touch neighbouring elements.",
    ),
    "fragments": (
        "tensors",
        ("global-load", "global-store"),
        "uncoalesced access: when a warp {does}, it touches {each:.1f} sectors of 32 bytes, where "
        "{fewest:.1f} would do. A fragment fixes what each lane touches, so move whole rows "
        "through a tile in shared memory.",
    ),
    "conflicts": (
        "banks",
        ("shared-load", "shared-store"),
        "a bank conflict: when a warp {does}, its threads meet in the same banks and take "
        "{each:.1f} wavefronts, where {fewest:.1f} would do. Pad each row, or change the index.",
    ),
    "split-sectors": (
        "swizzles",
        ("shared-store",),
        "this asynchronous copy lands rows 16 bytes past a multiple of 32, so their sectors are "
        "fetched twice. Avoid bank conflicts with a swizzle, not with padding.",
    ),
    "atomics": (
        "shared",
        ("global-atomic", "shared-atomic"),
        "contended atomics: this line {does} {lanes:,.0f} times, and atomics on one address run "
        "one after another. Gather a result in each thread or block first.",
    ),
    "global-reuse": (
        "reuse",
        ("global-load",),
        "the same values are loaded from global memory again and again. Load a tile into shared "
        "memory once, and let the block share it.",
    ),
    "shared-reuse": (
        "registers",
        ("shared-load",),
        "the same values are loaded from shared memory again and again. Let each thread keep "
        "several results in registers, so that one load serves them all.",
    ),
    "latency": (
        "loads",
        ("global-load",),
        "too few bytes are in flight: a warp {does}, and then stalls until they arrive. Let each "
        "thread load a float4, or several elements before it uses any.",
    ),
    "tiles": (
        "prefetching",
        ("global-load",),
        "the block stalls for each tile: it {does}, and has nothing to do until that arrives. "
        "Prefetch: load the next tile before the arithmetic on this one.",
    ),
    "local": (
        "local",
        ("local",),
        "an array lies in local memory, which is as slow as global memory, since its index is not "
        "known when compiling. Give its loops fixed bounds and `#pragma unroll`, or move it to "
        "shared memory.",
    ),
    "constant": (
        "constant",
        ("constant",),
        "divergent reads of constant memory: when a warp {does}, it asks for {each:.1f} addresses, "
        "which are served one at a time. Keep such a table in shared or global memory.",
    ),
    "spills": (
        "spills",
        (),
        "registers spill: a thread may have {registers} of them, so about {spilled_bytes} bytes of "
        "its values live in local memory. Loosen __launch_bounds__, or keep fewer values.",
    ),
    "doubles": (
        "doubles",
        (),
        "this line computes in doubles, though the kernel's arrays hold none. Unless you need the "
        "precision, use float variables and write 0.5f for 0.5, which is a double.",
    ),
    "division": (
        "division",
        (),
        "slow division: a GPU builds `/` and `%` from many instructions, and far more for 64 bits. "
        "Give integers 32 bits and a compile-time divisor, and multiply floats by a reciprocal.",
    ),
    "divergence": (
        "warps",
        (),
        "divergence: few of a warp's threads take this branch or pass, and the others wait. Let "
        "the threads that have work be neighbours.",
    ),
    "tail": (
        "balance",
        (),
        "one block ends long after the rest, and the GPU idles meanwhile. Share the longest "
        "threads' work among more threads.",
    ),
    "blocks": (
        "vectors",
        (),
        "starting {blocks:,} blocks takes about as long as their work. Give each thread more to "
        "do.",
    ),
    "lanes": (
        "blocks",
        (),
        "each block fills only {threads} of a warp's 32 lanes, and the rest are idle. Use blocks "
        "of 128 threads or more.",
    ),
    "occupancy": (
        "stride",
        (),
        "`{kernel}` has an occupancy of {occupancy:.1%}, so the GPU mostly waits. Launch more "
        "blocks, with less work for each thread.",
    ),
    "residency": (
        "registers",
        (),
        "`{kernel}` has an occupancy of {occupancy:.1%}, since an SM holds only {resident} of its "
        "blocks. Give each block more threads, or less shared memory and fewer registers.",
    ),
}


@dataclass(frozen=True)
class Finding:
    us: float  # That it would save, over all launches.
    text: str
    topic: str
    row: Row | None = None

    def __str__(self) -> str:
        lessons = [one for one in all_lessons() if self.topic in one.setting("teaches").split()]
        cure = f"Lesson {lessons[0].name} shows how." if lessons else "See docs/profile.md."
        return f"{self.text} {cure}"


def does(row: Row) -> str:
    array = f"`{row.array}`" if row.array else "memory"
    return f"{VERBS[row.access.partition('-')[2]]} {array}"


def applies(cause: str, launch: Launch) -> bool:
    """The emulator prices a cure whether or not the kernel leaves room for it."""
    if cause == "global-reuse":
        loads = launch.accesses("global-load")
        return sum(min(row.ideal, row.lanes * row.width / 32) for row in loads) > 4 * launch.touched
    if cause == "shared-reuse":
        is_reused = launch.total("shared-load", "ideal") > 4 * launch.total("shared-store", "ideal")
        return is_reused and launch.limits["l1"] > launch.limits["arithmetic"]
    if cause in ("blocks", "occupancy", "latency") and "lanes" in launch.savings:
        return False
    if cause == "occupancy":
        # More warps only fill the gaps between instructions, and registers given up widen them.
        is_busy = max(launch.limits["arithmetic"], launch.limits["tensor"]) > 0.75 * launch.us
        # Tensor cores need many accumulators, so their kernels are right to have few warps.
        is_by_design = launch.tensor_share > 0 and launch.blocks >= launch.multiprocessors
        return not (is_busy or is_by_design or "tail" in launch.savings)
    return True


def variant_of(cause: str, launch: Launch) -> str:
    loads = launch.total("global-load", "requests")
    is_staged = launch.total("shared-store", "lanes") >= launch.total("global-load", "lanes")
    if (
        cause == "latency"
        and is_staged
        and min(loads / launch.warps, launch.barriers / launch.blocks) >= 4
    ):
        return "tiles"
    if cause == "uncoalesced" and launch.tensor_share and not launch.accesses("shared"):
        return "fragments"
    is_full = launch.blocks > launch.resident * launch.multiprocessors
    return "residency" if cause == "occupancy" and is_full else cause


def saving(us: float, launch: Launch) -> str:
    if not launch.card:
        return ""
    amount = f"about {float(f'{us:.2g}'):,g}" if us >= 0.1 else "under 0.1"
    return f" That would save {amount} of the predicted {launch.us:,.1f} us."


def in_launch(launch: Launch, times: int) -> Iterator[Finding]:
    found: dict[str, tuple[float, str, Row | None]] = {}
    for cause, (us, place) in launch.savings.items():
        name = variant_of(cause, launch)
        rows = [row for row in launch.accesses(CAUSES[name][1]) if row.place == place]
        row = max(rows, key=lambda row: row.waste, default=None)
        # In a small launch little can be saved, but such a conflict will matter in a large one.
        is_gross = name == "conflicts" and row and row.transactions >= 4 * row.ideal
        is_worthwhile = us >= max(WORTH_SAYING * launch.us, 0.5)
        if applies(cause, launch) and (is_worthwhile or (is_gross and launch.occupancy < 0.2)):
            found[name] = us, place, row
    if "conflicts" in found:
        found.pop("occupancy", None)
    if found.keys() & {"global-reuse", "occupancy", "tail"}:
        found.pop("latency", None)
    for name, (us, place, row) in found.items():
        topic, _, words = CAUSES[name]
        facts: dict[str, object] = dict(vars(launch))
        if row:
            each, fewest = row.transactions / row.requests, row.ideal / row.requests
            facts |= {"does": does(row), "each": each, "fewest": fewest, "lanes": row.lanes}
        yield Finding(
            times * us, f"{place}: {words.format(**facts)}{saving(us, launch)}", topic, row
        )


def is_chain(profile: Profile) -> bool:
    """Many short launches. One or two kernels that are repeated may just be being timed."""
    launches = profile.launches
    is_short = 2 * sum(one.fixed_us for one in launches) > sum(one.us for one in launches)
    return is_short and len(launches) >= 30 and len({one.kernel for one in launches}) > 3


def in_chain(profile: Profile) -> list[Finding]:
    alone = [one for one in profile.launches if one.card and not one.in_graph]
    fixed, whole = sum(one.fixed_us for one in alone), sum(one.us for one in alone)
    text = (
        f"The launches are the cost: {len(alone):,} kernels take a predicted {whole:,.0f} us, of "
        f"which {fixed:,.0f} go to starting and ending them. Fuse them, or launch them as a graph."
    )
    return [Finding(fixed, text, "graphs")] * (2 * len(alone) > len(profile.launches))


def in_kernels(profile: Profile) -> list[Finding]:
    """The one that saves most comes first."""
    found = [one for group in profile.groups() for one in in_launch(group[-1], len(group))]
    if is_chain(profile):  # Its kernels are small because their work is.
        found = in_chain(profile) + [one for one in found if one.topic != CAUSES["occupancy"][0]]
    return sorted(found, key=lambda one: -one.us)


def in_copies(profile: Profile) -> list[Finding]:
    copies = [
        span for span in profile.spans if span.name in ("upload", "download") and not span.is_kernel
    ]
    copying = sum(span.end - span.begin for span in copies)
    computing = sum(one.us for group in profile.groups() for one in group)
    if copying <= max(2 * computing, 100):
        return []
    text = f"The copies take {copying:,.0f} us in all, and the kernels {computing:,.0f}. "
    if sum(span.end - span.begin for span in copies if span.pageable) > copying / 2:
        return [Finding(copying, text + "Copy less often, or from pinned memory.", "pinned")]
    return [Finding(copying, text + "Keep the data on the GPU for more of the work.", "resident")]
