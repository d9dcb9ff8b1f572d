"""Three Numba loops that are not vectorised. Prints their machine code, without the directives.

With the argument `cured`, the first two get the options that let them be vectorised.
"""

# mypy: ignore-errors

import re
import sys

import numba

IS_CURED = "cured" in sys.argv


@numba.njit("float64(float64[::1])", fastmath=IS_CURED)
def total(a):
    s = 0.0
    for i in range(a.shape[0]):  # a sum
        s += a[i]
    return s


@numba.njit("void(float64[::1], float64[::1])", error_model="numpy" if IS_CURED else "python")
def divide(a, b):
    for i in range(a.shape[0]):
        a[i] /= b[i]  # a division


@numba.njit("void(float64[::1], int64)")
def shift(a, k):
    for i in range(a.shape[0]):  # an index that may be negative
        a[i - k] += 2.0


for function in total, divide, shift:
    for line in function.inspect_asm(function.signatures[0]).splitlines():
        if re.match(r"\t[a-z]", line):
            print(re.sub(r"\d{9,}|\.Ltmp\d+", "", line))
