"""Times the same add in Python, at a million elements. It needs NumPy."""

import timeit

import numpy as np

n = 1_000_000
a, b, c = np.random.default_rng(1).standard_normal((3, n), dtype=np.float32)


def with_a_loop() -> None:
    for i in range(n):
        c[i] = a[i] + b[i]


def with_numpy() -> None:
    np.add(a, b, out=c)


for label, work in (("Python loop", with_a_loop), ("NumPy", with_numpy)):
    c[:] = np.nan
    seconds = min(timeit.repeat(work, number=1, repeat=5))
    assert np.array_equal(c, a + b)
    print(f"{label:<32} {seconds * 1e6:10.1f} us  (the best of 5)")
