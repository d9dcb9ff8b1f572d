#!/bin/bash
# Record the samples of Numba and of a failed conversion again.
# Usage: record-wheels.sh PYTHON      (one that has Numba on llvmlite 0.50; `catalyst` 0.15 must be on the PATH)
set -euo pipefail
cd "$(dirname "$0")"
"$1" dot.py 2>&1 | xz >numba-dot.log.xz
"$1" dot.py 2>&1 | xz >numba-dot-again.log.xz
"$1" dot.py fast 2>&1 | xz >numba-dot-fast.log.xz
{ catalyst --tool=opt --debug --mlir-disable-threading --convert-arith-to-emitc illegal.mlir 2>&1 >/dev/null || true; } |
  xz >mlir-illegal.log.xz
