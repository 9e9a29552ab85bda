"""What common/ does for the other lessons: options, seeded inputs, and the check of a result."""

import argparse
import importlib
import importlib.util
import math
import os
import random
import struct
import sys

PERIOD = 7  # The rows repeat, so that Python need work out only a few.


def count(text: str) -> int:
    value = float(text.replace(",", ""))
    if not (1 <= value <= 2**31 and value.is_integer()):
        raise argparse.ArgumentTypeError(f"takes a whole number from 1 to {2**31}, not {text!r}")
    return int(value)


def from_bf16(data: bytes) -> list[float]:
    """A bf16 is the upper half of a float."""
    return [struct.unpack("<f", b"\0\0" + data[i : i + 2])[0] for i in range(0, len(data), 2)]


class Job:
    def __init__(self) -> None:
        parser = argparse.ArgumentParser()
        parser.add_argument("library", help="main.cu, built with -shared")
        parser.add_argument("--n", type=count, default=16384 * 4096, help="how many elements")
        options = parser.parse_args()
        self.library = os.path.abspath(options.library)
        self.columns: int = min(options.n, 4096)
        self.rows: int = options.n // self.columns
        self.row_bytes = 2 * self.columns

        random.seed(1)
        values = (random.uniform(-8, 8) for _ in range(PERIOD * self.columns))
        self.input = self.repeated(b"".join(struct.pack("<f", x)[2:] for x in values))

    def repeated(self, first_rows: bytes) -> bytes:
        return (first_rows * (self.rows // PERIOD + 1))[: self.rows * self.row_bytes]

    def verify(self, result: bytes) -> None:
        """Ends the program unless each element is within 1 part in 250 of the exact softmax."""
        for row in range(min(self.rows, PERIOD)):
            place = slice(row * self.row_bytes, (row + 1) * self.row_bytes)
            powers = [math.exp(x) for x in from_bf16(self.input[place])]
            total = sum(powers)
            for found, power in zip(from_bf16(result[place]), powers, strict=True):
                if not math.isclose(found, power / total, rel_tol=1 / 250):
                    sys.exit(f"wrong: row {row} has {found:.6g} for {power / total:.6g}")
        if result != self.repeated(result[: PERIOD * self.row_bytes]):
            sys.exit("wrong: equal rows have different results")

    def print_ok(self) -> None:
        print(f"ok: all {self.rows * self.columns} elements match the CPU's")


def print_time(label: str, us: float, gpu_name: bytes) -> None:
    caveat = "  (emulated: predicted)" * gpu_name.startswith(b"CPU emulator")
    if gpu_name == b"CPU emulator":
        caveat = "  (emulated: not a GPU's time)"
    print(f"{label:32} {us:10.1f} us{caveat}")


def pytorch_is_usable(gpu_name: bytes) -> bool:
    """If it is not, this says why."""
    if not importlib.util.find_spec("torch"):
        print("PyTorch: skipped, since it is not installed")
        return False
    cuda = importlib.import_module("torch").cuda
    if not cuda.is_available() or cuda.get_device_name() != gpu_name.decode():
        print("PyTorch: skipped, since it cannot use the device that this library runs on")
        return False
    return True
