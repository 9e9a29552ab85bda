"""Packs a model's safetensors files into the one array of bf16 that the kernels read."""

from pathlib import Path
from typing import Any

from course.base import fetch
from course.base.console import CourseError
from course.chat.layout import Sizes, views


def packed(files: list[Path], sizes: Sizes) -> Any:
    """Weights in other formats are rounded to bf16."""
    numpy, safetensors = (fetch.module("transformers", name) for name in ("numpy", "safetensors"))
    array = numpy.zeros(sizes.weights, fetch.module("ml_dtypes").bfloat16)
    missing = views(array, sizes)
    for path in files:
        try:
            with safetensors.safe_open(path, "numpy") as file:
                for name in missing.keys() & file.keys():
                    view, tensor = missing.pop(name), file.get_tensor(name)
                    if (tensor.size, tensor.shape[-1]) != (view.size, view.shape[-1]):
                        raise CourseError(
                            f"{name} has the shape {tensor.shape}, which does not fit config.json"
                        )
                    view[...] = tensor.reshape(view.shape)
        except safetensors.SafetensorError as error:
            raise CourseError(
                f"{path.resolve()} is cut off or damaged ({error}). Delete it, and fetch it again."
            ) from error
    if missing:
        raise CourseError(f"the model's files lack {next(iter(missing))}")
    return array
