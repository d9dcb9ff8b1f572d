"""Compiles several functions with Numba, each in a module of its own, for score_functions.py."""

# mypy: ignore-errors

import numba
import numpy as np


@numba.njit
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@numba.njit
def smooth(signal: np.ndarray, out: np.ndarray) -> None:
    for i in range(1, signal.shape[0] - 1):
        out[i] = clamp((signal[i - 1] + signal[i] + signal[i + 1]) / 3, -1.0, 1.0)


@numba.njit
def collatz(start: int) -> int:
    steps = 0
    while start > 1:
        start = 3 * start + 1 if start % 2 else start // 2
        steps += 1
    return steps


smooth(np.zeros(8), np.zeros(8))
collatz(27)
