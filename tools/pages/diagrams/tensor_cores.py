"""A GEMM on tensor cores, from wmma to Hopper: lessons 26 to 28."""

from pages.diagrams.canvas import Canvas, diagram


@diagram("lessons/26-tensor-cores/idea.svg")
def one_call(canvas: Canvas) -> None:
    def square(x: float, colour: str, name: str) -> None:
        canvas.grid(x, 124, 16, 16, (6, 6), lambda _row, _column: colour)
        canvas.text(x + 48, 234, name, colour)

    canvas.heading(16, "A thread: 1 multiply-add")
    for x, colour, name in ((46, "green", "acc"), (186, "blue", "a"), (326, "orange", "b")):
        canvas.box(x + 9, 42, 6, 6, colour)
        canvas.text(x + 12, 62, name, colour)
    canvas.heading(102, "A warp, on a tensor core: 4,096")
    square(10, "green", "acc: floats")
    square(150, "blue", "a: bf16")
    square(290, "orange", "b: bf16")
    for y in (45, 172):
        canvas.text(128, y, "+=", size=16)
        canvas.text(268, y, "×", size=16)
    canvas.text(
        200,
        266,
        "Each fragment is 16 × 16, spread over the\nregisters of 32 lanes: 8 elements in each.",
    )


@diagram("lessons/27-async-copies/idea.svg")
def past_the_registers(canvas: Canvas) -> None:
    canvas.heading(16, "cp.async goes past the registers")
    for x, name in ((10, "global\nmemory"), (155, "registers"), (300, "shared\nmemory")):
        canvas.box(x, 36, 90, 42, "grey", name)
    for x, name in ((100, "load"), (245, "store")):
        canvas.arrow((x, 62), (x + 55, 62), colour="grey")
        canvas.text(x + 27, 50, name, "grey", size=12)
    canvas.arrow((55, 78), (55, 98), (345, 98), (345, 78), colour="blue")
    canvas.text(200, 111, "cp.async", "blue")

    def is_read(stage: int, step: int) -> bool:
        return stage == step % 3

    canvas.heading(150, "A ring of three stages")
    for step in range(4):
        canvas.text(109 + 80 * step, 176, f"step {step}", size=12)
    for stage in range(3):
        canvas.text(62, 203 + 30 * stage, f"stage {stage}", anchor="end", size=12)
    canvas.grid(
        70,
        188,
        3,
        4,
        (80, 30),
        lambda stage, step: "green" if is_read(stage, step) else "blue",
        lambda stage, step: (
            f"{'read' if is_read(stage, step) else 'copy'} tile {step + (stage - step) % 3}"
        ),
    )


@diagram("lessons/27-async-copies/lanes.svg")
def accumulators(canvas: Canvas) -> None:
    def lane(row: int, pair: int) -> int:
        return row % 8 * 4 + pair % 4

    canvas.heading(16, "Which lane holds each pair of results")
    for pair in range(8):
        canvas.text(68 + 42 * pair, 40, f"{2 * pair},{2 * pair + 1}", "grey", size=11)
    for row in range(16):
        canvas.text(41, 58 + 17 * row, f"row {row}", "grey", "end", 11)
    canvas.grid(
        47,
        50,
        16,
        8,
        (42, 17),
        lambda row, pair: (
            "orange" if lane(row, pair) == 5 else "grey" if (row < 8) == (pair < 4) else "plain"
        ),
        lambda row, pair: str(lane(row, pair)),
    )


@diagram("lessons/27-async-copies/swizzle.svg")
def swizzle(canvas: Canvas) -> None:
    def draw(x: float, title: str, mask: int) -> None:
        canvas.text(x + 88, 18, title)
        canvas.grid(
            x,
            34,
            8,
            8,
            (22, 22),
            lambda row, place: "orange" if place == row & mask else "grey",
            lambda row, place: str(place ^ row & mask),
        )

    draw(12, "Plain: the same 4 banks", 0)
    draw(212, "Swizzled: all 32 banks", 7)
    canvas.text(
        200,
        232,
        "Eight rows of a tile. Each cell is a pack of 16 bytes,\n"
        "with its number. ldmatrix reads pack 0 of each row.",
        size=12,
    )


@diagram("lessons/28-hopper/idea.svg")
def roles(canvas: Canvas) -> None:
    canvas.box(110, 10, 180, 44, "blue", "the producer: one thread\nasks the TMA for tiles")
    stages = (
        ("being\nread", "green"),
        ("full", "orange"),
        ("being\nfilled", "blue"),
        ("empty", "plain"),
    )
    for index, (state, colour) in enumerate(stages):
        canvas.box(72 + 64 * index, 112, 64, 48, colour, state)
    canvas.text(72, 87, "four stages, in\nshared memory", anchor="start", size=12)
    canvas.arrow((244, 54), (244, 112), colour="blue")
    canvas.text(250, 76, "bulk copy", "blue", "start", 12)
    canvas.box(
        72, 218, 256, 44, "green", "the consumers: two warpgroups\nkeep the tensor cores busy"
    )
    canvas.arrow((104, 160), (104, 218), colour="green")
    canvas.text(110, 189, "wgmma", "green", "start", 12)
    canvas.arrow((110, 32), (46, 32), (46, 240), (72, 240), colour="orange")
    canvas.text(40, 136, "full", "orange", "end")
    canvas.arrow((328, 240), (346, 240), (346, 32), (290, 32), colour="grey")
    canvas.text(351, 136, "empty", "grey", "start")
    canvas.text(200, 286, "Each stage has two mbarriers, one for each direction.", size=12)
