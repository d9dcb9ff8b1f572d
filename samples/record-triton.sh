#!/bin/bash
# Record the MLIR sample again. Usage: record-triton.sh PYTHON      (one that has triton 3.9)
set -euo pipefail
cd "$(dirname "$0")"
# Line information would name the folders that the kernel and Triton are in.
export TRITON_ENABLE_LLVM_DEBUG=1 TRITON_ALWAYS_COMPILE=1 TRITON_DISABLE_LINE_INFO=1
export TRITON_DEFAULT_FP_FUSION=1
"$1" rms_norm.py 2>&1 | xz >triton-rms-norm.log.xz
