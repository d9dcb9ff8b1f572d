"""A Triton kernel whose load is narrow, and whose loop is not pipelined. Usage: rows.py [wide|staged]"""

# mypy: ignore-errors

import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def add_rows(out, source, stride, count, WIDE: tl.constexpr, STAGES: tl.constexpr):
    at = tl.arange(0, 128)
    first = tl.program_id(0) * stride
    if WIDE:
        first = tl.multiple_of(first, 16)
    total = tl.load(source + first + at)  # the narrow load
    for row in tl.range(count, num_stages=STAGES):  # the loop
        total += tl.load(source + row * 128 + at)
    tl.store(out + at, total)


types = {"out": "*fp32", "source": "*fp32", "stride": "i32", "count": "i32", "WIDE": "constexpr", "STAGES": "constexpr"}
constants = {"WIDE": "wide" in sys.argv, "STAGES": 3 if "staged" in sys.argv else None}
aligned = {(at,): [["tt.divisibility", 16]] for at in range(2)}
triton.compile(ASTSource(add_rows, types, constants, aligned), GPUTarget("cuda", 80, 32), {"num_warps": 1})
