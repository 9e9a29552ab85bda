"""Calls lesson 25's softmax from Python, and checks the result."""

from ctypes import byref, c_void_p, create_string_buffer

from job import Job
from library import load

job = Job()
library = load(job.library)
size = len(job.input)

x, out = c_void_p(), c_void_p()  # Addresses in the GPU's memory.
library.allocate(byref(x), size)
library.allocate(byref(out), size)
library.copy(x, job.input, size)


def work() -> None:
    library.softmax_rows(x.value, out.value, job.rows, job.columns, None)


work()

result = create_string_buffer(size)
library.copy(result, out, size)
job.verify(result.raw)
library.release(x)
library.release(out)
job.print_ok()
