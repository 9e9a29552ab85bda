"""Makes the softmax an operator of PyTorch, checks it, and times it beside PyTorch's own."""

from ctypes import CDLL

import torch
from torch.utils.benchmark import Timer


def compare(library: CDLL, rows: int, columns: int) -> None:
    def softmax(x: torch.Tensor) -> torch.Tensor:
        if x.dtype != torch.bfloat16 or x.dim() != 2:
            raise ValueError("course::softmax takes a matrix of bfloat16")
        x = x.contiguous()  # A view, such as x.T, may not be row-major.
        out = torch.empty_like(x)
        with torch.cuda.device(x.device):
            stream = torch.cuda.current_stream().cuda_stream
            library.softmax_rows(x.data_ptr(), out.data_ptr(), *x.shape, stream)
        return out

    ours = torch.library.custom_op("course::softmax", softmax, mutates_args=(), device_types="cuda")
    ours.register_fake(lambda x: x.new_empty(x.shape))  # The result's shape, for torch.compile.

    x = torch.randn(rows, columns, dtype=torch.bfloat16, device="cuda")
    for view in (x, x[:100].T):
        torch.testing.assert_close(ours(view).double(), view.double().softmax(1), rtol=4e-3, atol=0)

    # A Timer warms up, waits for the GPU at both ends, and repeats.
    works = {"ours": lambda: ours(x), "theirs": lambda: torch.softmax(x, 1)}
    us = [1e6 * Timer(f"{name}()", globals=works).blocked_autorange().median for name in works]
    print(f"PyTorch: our operator {us[0]:.1f} us, torch.softmax {us[1]:.1f} us")
