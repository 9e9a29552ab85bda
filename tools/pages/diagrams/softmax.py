"""Formats of numbers, a fused softmax, and attention: lessons 24, 25 and 29."""

from pages.diagrams.canvas import Canvas, diagram


@diagram("lessons/24-half-precision/idea.svg")
def formats(canvas: Canvas) -> None:
    def draw(y: float, name: str, exponent: int, fraction: int, remark: str) -> None:
        colours = ["grey", *["orange"] * exponent, *["blue"] * fraction]
        canvas.heading(y, name)
        canvas.text(390, y, remark, anchor="end", size=12)
        canvas.grid(10, y + 14, 1, len(colours), (11.8, 22), lambda _, bit: colours[bit])
        canvas.text(22 + 5.9 * exponent, y + 48, f"{exponent} bits", "orange", size=12)
        canvas.text(
            22 + 11.8 * exponent + 5.9 * fraction, y + 48, f"{fraction} bits", "blue", size=12
        )

    for x, words, colour in (
        (10, "sign", "grey"),
        (70, "exponent: range", "orange"),
        (220, "fraction: precision", "blue"),
    ):
        canvas.box(x, 10, 12, 16, colour)
        canvas.text(x + 17, 18, words, colour, "start")
    draw(54, "float", 8, 23, "up to 3 × 10³⁸, about 7 digits")
    draw(134, "half", 5, 10, "up to 65,504, about 3 digits")
    draw(214, "bf16", 8, 7, "up to 3 × 10³⁸, about 2 digits")
    canvas.text(210, 239, "the upper half of a float", "grey", "start", 12)


@diagram("lessons/25-fusion/idea.svg")
def three_kernels_and_one(canvas: Canvas) -> None:
    canvas.heading(16, "Three kernels: the matrix moves 4 times")
    canvas.box(10, 34, 380, 26, "grey", "global memory")
    for x, name in ((10, "find_maxima"), (140, "find_sums"), (270, "normalize")):
        canvas.box(x, 102, 120, 30, "green", name)
        canvas.arrow((x + 40, 60), (x + 40, 102), colour="blue")
        canvas.text(x + 35, 81, "read", "blue", "end", 12)
    canvas.arrow((350, 102), (350, 60), colour="orange")
    canvas.text(355, 81, "write", "orange", "start", 12)

    canvas.heading(170, "One kernel: twice, like a copy")
    canvas.box(10, 188, 380, 26, "grey", "global memory")
    canvas.box(10, 256, 380, 62, "green")
    canvas.arrow((50, 214), (50, 256), colour="blue")
    canvas.text(45, 235, "read", "blue", "end", 12)
    canvas.arrow((350, 256), (350, 214), colour="orange")
    canvas.text(355, 235, "write", "orange", "start", 12)
    for x, name in ((24, "maximum"), (150, "sum"), (276, "scale")):
        canvas.box(x, 264, 100, 26, "plain", name)
    for x in (124, 250):
        canvas.arrow((x, 277), (x + 26, 277))
    canvas.text(200, 304, "the row stays in registers", "green")


@diagram("lessons/29-attention/idea.svg")
def tiles_of_scores(canvas: Canvas) -> None:
    def colour(query: int, key: int) -> str:
        if key > query:
            return "plain"
        return "grey" if query != 3 else "green" if key == 2 else "blue" if key < 2 else "grey"

    canvas.heading(16, "The scores: a row for each query")
    canvas.text(155, 42, "tiles of keys", size=12)
    canvas.grid(70, 54, 5, 5, (34, 34), colour, lambda query, key: "" if key <= query else "–")
    canvas.text(62, 90, "tiles of\nqueries", anchor="end", size=12)
    canvas.text(62, 173, "a block", "blue", "end", 12)
    canvas.arrow((78, 173), (198, 173))
    canvas.text(250, 72, "– later keys: masked,\nand never computed", "grey", "start", 12)
    canvas.text(250, 164, "only the green tile\nexists, in registers", "green", "start", 12)

    canvas.heading(256, "For each tile")
    steps = (
        ("scores =\nq × keys", "green"),
        ("online\nsoftmax", "orange"),
        ("acc +=\nweights × values", "blue"),
    )
    for x, width, (words, fill) in zip((10, 130, 250), (96, 96, 140), steps, strict=True):
        canvas.box(x, 274, width, 44, fill, words)
    for x in (106, 226):
        canvas.arrow((x, 296), (x + 24, 296))
    canvas.text(200, 338, "Kept between tiles: each row's maximum, sum and acc", size=12)
