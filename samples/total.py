"""Compiles a function with Numba, for `passtrace run -- python total.py`."""

import numba


@numba.njit
def total(n):
    return sum(range(n))


total(10)
