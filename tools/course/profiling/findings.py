"""What a launch wastes, in a beginner's words, with a rough price for each."""

from collections.abc import Iterator
from dataclasses import dataclass

from course.catalog.lessons import all_lessons
from course.profiling.records import Launch, Profile, Spot

VERBS = {"load": "reads", "store": "writes", "atomic": "updates"}
WORTH_SAYING = 0.2  # Of the time that the limits set.


@dataclass(frozen=True)
class Finding:
    us: float
    place: str
    text: str
    topic: str  # A lesson `teaches` it.
    spot: Spot | None = None

    def __str__(self) -> str:
        lessons = [one for one in all_lessons() if self.topic in one.setting("teaches").split()]
        cure = f"Lesson {lessons[0].name} shows how." if lessons else "See docs/profile.md."
        return f"{self.place}{': ' if self.place else ''}{self.text} {cure}"


def does(spot: Spot) -> str:
    array = f"`{spot.array}`" if spot.array else "memory"
    return f"{VERBS[spot.access.partition('-')[2]]} {array}"


def limit(launch: Launch, *names: str) -> float:
    """With no card, every limit counts alike."""
    return max(launch.limits.get(name, 1) for name in names)


def in_accesses(launch: Launch) -> Iterator[Finding]:
    everything = sum(spot.transactions for spot in launch.accesses())
    sectors = sum(spot.transactions for spot in launch.accesses("global"))
    for spot in launch.accesses():
        each, fewest = spot.transactions / spot.requests, spot.ideal / spot.requests
        if spot.access.endswith("atomic"):
            shared = spot.access.startswith("shared")
            price = (
                limit(launch, "l1") * spot.contended / spot.lanes
                if shared
                else limit(launch, "atomics")
            )
            if spot.contended or (launch.card and not shared):
                text = (
                    f"threads queue up: this line {does(spot)} with {spot.lanes:,.0f} "
                    "atomics, and those "
                    "on one address take turns. Gather a result in each thread or block first."
                )
                yield Finding(
                    price * spot.lanes / sum(one.lanes for one in launch.accesses(spot.access)),
                    spot.place,
                    text,
                    "shared",
                    spot,
                )
        elif spot.access.startswith("shared") and each > 1.2 * fewest:
            text = (
                f"a bank conflict: when a warp {does(spot)}, its threads meet in the same "
                "banks and take "
                f"{each:.1f} turns, where {fewest:.1f} would do. Pad each row, or change the index."
            )
            yield Finding(
                limit(launch, "l1") * spot.waste / everything, spot.place, text, "banks", spot
            )
        elif spot.access.startswith("global") and each > 1.5 * fewest and each > 2:
            text = (
                f"scattered access: when a warp {does(spot)}, it touches {each:.1f} sectors "
                "of 32 bytes, "
                f"where {fewest:.1f} would do. Let neighbouring threads touch neighbouring "
                "elements."
            )
            yield Finding(
                limit(launch, "l1", "cache", "memory") * spot.waste / sectors,
                spot.place,
                text,
                "coalescing",
                spot,
            )
    for space, topic, cure in (
        ("global", "reuse", "Load a tile into shared memory once, and let the block share it."),
        (
            "shared",
            "registers",
            "Let each thread keep several results, so that one load serves them all.",
        ),
    ):
        loads = launch.accesses(f"{space}-load")
        fewest = sum(spot.ideal for spot in loads)
        once = (
            launch.touched
            if space == "global"
            else sum(spot.ideal for spot in launch.accesses("shared-store"))
        )
        matters = space == "global" or limit(launch, "l1") >= limit(launch, "arithmetic")
        if matters and fewest > 4 * once > 0:
            most = max(loads, key=lambda spot: spot.ideal)
            text = f"the same values are loaded from {space} memory again and again. {cure}"
            yield Finding(
                limit(launch, "l1") * (fewest - once) / everything, most.place, text, topic, most
            )


def in_threads(launch: Launch) -> Iterator[Finding]:
    longest = limit(launch, *launch.limits or ["any"])
    if launch.threads < 32 and launch.blocks > 1:
        text = (
            f"each block fills only {launch.threads} of a warp's 32 lanes, and the rest are idle. "
            "Use blocks of 128 threads or more."
        )
        yield Finding(longest, launch.place, text, "blocks")
    elif launch.card and launch.occupancy < 0.1:
        few = launch.resident * launch.threads > 200
        text = (
            f"`{launch.kernel}` fills {launch.occupancy:.1%} of the card's places for "
            "threads, so it mostly waits. "
            + (
                "Launch more blocks, with less work for each thread."
                if few
                else "Give each block more threads, or less shared memory."
            )
        )
        yield Finding(0.9 * longest, launch.place, text, "stride")
    elif launch.card:
        text = (
            f"starting {launch.blocks:,} blocks takes about as long as their work. Give each "
            "thread more to do."
        )
        price = launch.limits["blocks"]
        yield Finding(
            price - limit(launch, "memory", "cache", "l1", "arithmetic") / 2
            if price > 0.8 * longest
            else 0,
            launch.place,
            text,
            "vectors",
        )
    work = launch.accesses("work")
    for spot in work:
        busy = spot.lanes / spot.alive
        if busy < 0.6:
            text = (
                f"divergence: only {busy:.0%} of a warp's threads take this branch or pass, "
                "and the "
                "others wait. Let the threads that have work be neighbours."
            )
            share = spot.transactions / sum(one.transactions for one in work)
            yield Finding(
                limit(launch, "arithmetic") * share * (1 - busy), spot.place, text, "warps"
            )


def in_kernels(profile: Profile) -> Finding | None:
    """The costliest, over all launches. A kernel that is over at once has none."""
    found = []
    for group in profile.groups():
        launch = group[-1]
        longest = limit(launch, *launch.limits or ["any"])
        if launch.accesses() and (not launch.card or (launch.us > 3.5 and longest > 1)):
            worth = [
                one
                for one in (*in_accesses(launch), *in_threads(launch))
                if one.us > WORTH_SAYING * longest
            ]
            found += [(one.us * len(group), one) for one in worth]
    return max(found, key=lambda pair: pair[0])[1] if found else None


def in_copies(profile: Profile) -> Finding | None:
    copies = [
        span for span in profile.spans if span.name in ("upload", "download") and not span.is_kernel
    ]
    copying = sum(span.end - span.begin for span in copies)
    computing = sum(one.us for group in profile.groups() for one in group)
    if copying <= max(2 * computing, 100):
        return None
    text = f"The copies take {copying:,.0f} us in all, and the kernels {computing:,.0f}. "
    if sum(span.end - span.begin for span in copies if span.pageable) > copying / 2:
        return Finding(copying, "", text + "Copy less often, or from pinned memory.", "pinned")
    return Finding(copying, "", text + "Keep the data on the GPU for more of the work.", "resident")
