"""A drawing of each lesson's idea. `python3 tools/pages` writes them."""

from pages.diagrams import (
    add,
    gemm,
    language_model,
    reduction,
    softmax,
    tensor_cores,
    timing,
    transfers,
    transpose,
)
from pages.diagrams.canvas import DIAGRAMS, Canvas

__all__ = [
    "add",
    "drawn",
    "gemm",
    "language_model",
    "reduction",
    "softmax",
    "tensor_cores",
    "timing",
    "transfers",
    "transpose",
]


def drawn() -> dict[str, str]:
    """Each file's text."""
    found = {}
    for path, drawing in DIAGRAMS.items():
        drawing(canvas := Canvas())
        found[path] = canvas.svg()
    return found
