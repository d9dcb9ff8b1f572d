"""Triton kernels whose loads and loops differ in one respect each. Needs no GPU.

Usage: kernels.py CAPABILITY FOLDER [KERNEL...]. Each kernel's PTX goes into FOLDER.
"""

# Triton reads the annotations of a kernel as its own types.
# mypy: ignore-errors

import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def aligned(out, source, n):
    at = tl.arange(0, 128)
    tl.store(out + at, tl.load(source + at))


@triton.jit
def shifted(out, source, n):
    at = tl.arange(0, 128)
    row = tl.load(source + n + at)
    pairs = tl.load(source + 2 * n + at)
    tl.store(out + at, row + pairs)


@triton.jit
def strided(out, source, n):
    at = tl.arange(0, 128)
    row = tl.load(source + 2 * at)
    tl.store(out + at, row)


@triton.jit
def masked(out, source, n):
    at = tl.arange(0, 128)
    row = tl.load(source + at, mask=at < n)
    tl.store(out + at, row, mask=at < 2 * n)


@triton.jit
def small(out, source, n):
    at = tl.arange(0, 32)
    row = tl.load(source + n + at)
    tl.store(out + at, row)


@triton.jit
def gathered(out, indices, source, n):
    at = tl.arange(0, 256)
    picks = tl.load(indices + at)
    row = tl.load(source + picks)
    tl.store(out + at, row)


@triton.jit
def branching(out, source, n):
    at = tl.arange(0, 128)
    if n > 0:
        row = tl.load(source + at)
    else:
        row = tl.load(source + n + at)
    tl.store(out + 2 * n + at, row)


@triton.jit
def transposed(out, halves, n):
    rows, columns = tl.arange(0, 16)[:, None], tl.arange(0, 16)[None, :]
    tile = tl.load(halves + rows * 16 + columns)
    tl.store(out + columns * 16 + rows, tile)


@triton.jit
def columnwise(out, source, n):
    rows, columns = tl.arange(0, 16)[:, None], tl.arange(0, 16)[None, :]
    tile = tl.load(source + rows + columns * n)
    tl.store(out + rows + columns * n, tile, mask=columns < n)


@triton.jit
def fetch(pointers):
    return tl.load(pointers)


@triton.jit
def atomics(out, indices, source, n):
    at = tl.arange(0, 128)
    tl.atomic_add(out + at, fetch(source + at))
    old = tl.atomic_cas(indices + at, at, at + 1)
    tl.store(out + n + at, old + tl.load(source + n))


@triton.jit
def plain_loop(out, source, n):
    at = tl.arange(0, 128)
    total = tl.zeros((128,), tl.float32)
    for step in range(n):
        total += tl.load(source + step * 128 + at)
    tl.store(out + at, total)


@triton.jit
def staged_loop(out, source, n):
    at = tl.arange(0, 128)
    total = tl.zeros((128,), tl.float32)
    for step in tl.range(n, num_stages=3):
        total += tl.load(source + step * 128 + at)
    tl.store(out + at, total)


@triton.jit
def one_stage(out, source, n):
    at = tl.arange(0, 128)
    for step in tl.range(n, num_stages=1):
        row = tl.load(source + step * 128 + at)
        tl.store(out + step * 128 + at, row)


@triton.jit
def nested(out, source, n):
    at = tl.arange(0, 128)
    for outer in tl.range(n, num_stages=3):
        total = tl.load(source + outer * 128 + at)
        for inner in tl.range(n, num_stages=3):
            if inner > outer:
                total += tl.load(source + inner * 128 + at)
        tl.store(out + outer * 128 + at, total)


@triton.jit
def searching(out, source, n):
    at = tl.arange(0, 128)
    total = tl.zeros((128,), tl.float32)
    while n > 0:
        total += tl.load(source + n * 128 + at)
        n //= 2
    tl.store(out + at, total)


@triton.jit
def product(out, halves, others, n):
    rows, columns = tl.arange(0, 16)[:, None], tl.arange(0, 16)[None, :]
    total = tl.zeros((16, 16), tl.float32)
    for step in range(0, n, 16):
        left = tl.load(halves + rows * n + step + columns)
        right = tl.load(others + (rows + step) * 256 + columns)
        total += tl.dot(left, right)
    tl.store(out + rows * 16 + columns, total)


POINTERS = {"out": "*fp32", "source": "*fp32", "indices": "*i32", "halves": "*fp16", "others": "*fp16"}
KERNELS = [it for it in globals().values() if isinstance(it, triton.JITFunction) and "out" in it.arg_names]

capability, folder, *wanted = sys.argv[1:]
for kernel in KERNELS:
    if not wanted or kernel.__name__ in wanted:
        types = {name: POINTERS.get(name, "i32") for name in kernel.arg_names}
        known = {(at,): [["tt.divisibility", 16]] for at, name in enumerate(types) if name in POINTERS}
        target = GPUTarget("cuda", int(capability), 32)
        compiled = triton.compile(ASTSource(kernel, types, {}, known), target, {"num_warps": 1})
        Path(folder, f"{kernel.__name__}.ptx").write_text(compiled.asm["ptx"])
