"""A Numba loop that is vectorised only with `fastmath`. Usage: dot.py [fast]"""

import ctypes
import sys

import llvmlite.binding
import numba

# A C function's address goes into the module, and changes from run to run.
magnitude = ctypes.CDLL(None).abs
magnitude.argtypes = [ctypes.c_int]


def dot(a, b):  # type: ignore[no-untyped-def]
    total = 0.0
    for i in range(a.shape[0]):
        total += a[i] * b[i]
    return total * magnitude(a.shape[0])


llvmlite.binding.set_option("", "-debug")
numba.njit("float64(float64[::1], float64[::1])", fastmath=sys.argv[1:] == ["fast"])(dot)
