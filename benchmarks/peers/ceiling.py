"""Prints the best float32 rate, in FLOP/s, that NumPy's or PyTorch's BLAS reaches on a large square product."""

import contextlib
import importlib
import time
from typing import Any

import numpy as np

SIDE = 2048
SECONDS = 3.0


def best_rate(matrix: Any) -> float:
    least, end = float("inf"), time.perf_counter() + SECONDS
    while (start := time.perf_counter()) < end:
        _ = matrix @ matrix
        least = min(least, time.perf_counter() - start)
    return 2 * SIDE**3 / least


if __name__ == "__main__":
    values = np.random.default_rng(0).random((SIDE, SIDE), np.float32)
    matrices = [values]
    with contextlib.suppress(ImportError):
        matrices.append(importlib.import_module("torch").from_numpy(values))
    print(max(map(best_rate, matrices)))
