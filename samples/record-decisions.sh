#!/bin/bash
# Record the samples of LLVM 23's decisions again. `llc` and `opt` on the PATH must be 23, with assertions.
set -euo pipefail
cd "$(dirname "$0")"
llc -global-isel -global-isel-abort=2 -pass-remarks-missed='gisel*' -debug-only=legalizer,legalizer-info \
  illegal.ll -o /dev/null 2>&1 | xz >gisel-illegal.log.xz
clang-19 -O2 -S -emit-llvm -gline-tables-only -fno-discard-value-names -Xclang -disable-llvm-passes unrolled.c -o - |
  opt -O2 -debug -pass-remarks=inline -disable-output 2>&1 | xz >opt-unrolled.log.xz
opt -passes='inline,function(loop-vectorize,loop-unroll)' -unroll-remainder -disable-output reasons.ll \
  -debug-only=inline,loop-vectorize,loop-accesses,loop-unroll 2>&1 | xz >opt-reasons.log.xz
clang-19 -O2 -S -emit-llvm -gline-tables-only -fno-discard-value-names -Xclang -disable-llvm-passes memory.c -o - |
  opt -O2 -debug-pass-manager -debug-only=licm,gvn,dse,sroa,early-cse -disable-output 2>&1 | xz >opt-memory.log.xz
