"""Compiles a Triton kernel that finds the factor that normalises each row. Needs no GPU."""

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def rms_norm(rows, gains, length, STEP: tl.constexpr):
    row = rows + tl.program_id(0) * length
    lanes = tl.arange(0, STEP)
    squares = tl.zeros((STEP,), tl.float32)
    for start in range(0, length, STEP):
        piece = tl.load(row + start + lanes, mask=start + lanes < length, other=0.0)
        squares += piece * piece
    scale = tl.rsqrt(tl.sum(squares) / length + 1e-6)
    tl.store(gains + tl.program_id(0), scale)


types = {"rows": "*fp32", "gains": "*fp32", "length": "i32", "STEP": "constexpr"}
triton.compile(ASTSource(rms_norm, types, {"STEP": 32}), GPUTarget("cuda", 80, 32), {"num_warps": 1})
