"""A language model, its launches, and a kernel's way to Python: lessons 30 to 32."""

from pages.diagrams.canvas import Canvas, diagram


@diagram("lessons/30-language-model/idea.svg")
def one_token(canvas: Canvas) -> None:
    canvas.box(64, 78, 326, 172, "grey")
    canvas.text(384, 91, "a layer, 30 times", anchor="end", size=12)
    canvas.box(30, 10, 130, 24, "plain", "a token")
    canvas.text(104, 52, "embed: x, 576 floats", anchor="start", size=12)
    canvas.arrow((95, 34), (95, 284))
    for y, words, colour in (
        (106, "RMSNorm, then\nattention", "blue"),
        (186, "RMSNorm, then\nthe MLP", "orange"),
    ):
        canvas.box(140, y, 130, 50, colour, words)
        canvas.arrow((95, y + 10), (140, y + 10))
        canvas.arrow((140, y + 40), (104, y + 40), colour=colour)
        canvas.box(86, y + 31, 18, 18, "plain", "+")
    canvas.box(304, 106, 76, 50, "green", "KV\ncache")
    canvas.arrow((270, 122), (304, 122), colour="green")
    canvas.arrow((304, 140), (270, 140), colour="green")
    canvas.text(104, 266, "RMSNorm, then the classifier", anchor="start", size=12)
    canvas.box(30, 284, 130, 24, "plain", "49,152 logits")
    canvas.arrow((95, 308), (95, 340))
    canvas.text(104, 324, "choose the largest", anchor="start", size=12)
    canvas.box(30, 340, 130, 24, "plain", "the next token")
    canvas.arrow((30, 352), (12, 352), (12, 22), (30, 22), colour="grey")


@diagram("lessons/31-cuda-graphs/idea.svg")
def three_ways(canvas: Canvas) -> None:
    def row(y: float, name: str) -> None:
        canvas.text(48, y + 11, name, anchor="end", size=12)

    canvas.heading(16, "Launches: the GPU waits for the host")
    row(32, "host")
    row(60, "GPU")
    canvas.heading(110, "A graph: one call, and short gaps")
    row(126, "host")
    row(154, "GPU")
    canvas.box(56, 126, 56, 22, "orange", "graph", 12)
    canvas.heading(204, "Dependent launches: early starts")
    row(234, "GPU")
    for index, name in enumerate("ABCD"):
        canvas.box(56 + 74 * index, 32, 74, 22, "orange", f"launch {name}", 12)
        for x, y in (
            (130 + 74 * index, 60),
            (112 + 50 * index, 154),
            (112 + 24 * index, 222 + 22 * (index % 2)),
        ):
            canvas.box(x, y, 18, 22, "blue")
            canvas.box(x + 18, y, 20, 22, "green", name, 12)
    canvas.box(56, 284, 14, 16, "blue")
    canvas.text(76, 292, "loads its weights", "blue", "start", 12)
    canvas.box(200, 284, 14, 16, "green")
    canvas.text(220, 292, "uses the previous result", "green", "start", 12)


@diagram("lessons/32-from-python/idea.svg")
def layers_of_a_call(canvas: Canvas) -> None:
    layers = (
        ("your Python: ours(x)", "blue", "a tensor"),
        ("the operator: checks x, and makes out", "blue", "addresses, sizes and a stream"),
        ('the library: extern "C" softmax_rows', "orange", "a launch"),
        ("the GPU: lesson 25's kernel", "green", ""),
    )
    for index, (name, colour, passed) in enumerate(layers):
        y = 10 + 74 * index
        canvas.box(10, y, 380, 32, colour, name)
        if passed:
            canvas.arrow((90, y + 32), (90, y + 74))
            canvas.text(98, y + 53, passed, anchor="start", size=12)
    canvas.text(82, 137, "ctypes", "grey", "end", 12)
    canvas.text(200, 286, "The data never moves. It stays in the GPU's memory.", size=12)
