"""Loads the library, and tells ctypes what each of its functions takes."""

from ctypes import CDLL, c_char_p, c_int, c_size_t, c_void_p
from typing import Any

PARAMETERS: dict[str, list[Any]] = {
    "softmax_rows": [c_void_p, c_void_p, c_int, c_int, c_void_p],
    "allocate": [c_void_p, c_size_t],
    "release": [c_void_p],
    "copy": [c_void_p, c_void_p, c_size_t],
}


def load(path: str) -> CDLL:
    library = CDLL(path)
    library.error_text.restype = library.gpu_name.restype = c_char_p

    def check(status: Any, function: Any, _arguments: Any) -> Any:
        if status != 0:
            raise RuntimeError(f"{function.__name__}: {library.error_text(status).decode()}")

    for name, types in PARAMETERS.items():
        function = getattr(library, name)
        function.argtypes = types
        function.errcheck = check  # ctypes calls it after each call: Python's CUDA_CHECK.
    return library
