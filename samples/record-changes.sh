#!/bin/bash
# Record the samples that have dumps again.
# Usage: record-changes.sh CLANG PYTHON      (clang 19, and a Python that has llvmlite 0.50 and triton 3.9)
set -euo pipefail
cd "$(dirname "$0")"
clang=$1 python=$2

optimise() {
  "$clang" -O2 -gline-tables-only -fdebug-compilation-dir=. -fno-discard-value-names -Xclang -disable-llvm-passes \
    -S -emit-llvm loops.c -o - | "$python" -c '
import sys, llvmlite.binding as llvm
for flag in sys.argv[1:]: llvm.set_option("", flag)
llvm.initialize_native_target()
module = llvm.parse_assembly(sys.stdin.read())
machine = llvm.Target.from_default_triple().create_target_machine()
builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(2))
builder.getModulePassManager().run(module, builder)
' "$@" -print-changed -debug-only=instcombine,inline,inline-cost,loop-vectorize 2>&1 | xz
}
optimise >opt-dumps.log.xz
optimise -inline-threshold=500 >opt-dumps-inlined.log.xz
# Line information would name the folders that the kernel and Triton are in.
export TRITON_ALWAYS_COMPILE=1 TRITON_DISABLE_LINE_INFO=1 TRITON_DEFAULT_FP_FUSION=1
MLIR_ENABLE_DUMP=1 "$python" rms_norm.py 2>&1 | xz >triton-dumps.log.xz
