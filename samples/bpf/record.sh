#!/bin/bash
# Records a log of BPF's selector with llvmlite's LLVM, and generates that target's match tables.
# Usage: record.sh LLVM_PROJECT_DIR      with llvm-tblgen of the same release on PATH
set -euo pipefail
llvm=$(realpath "$1")/llvm
cd "$(dirname "$0")"
generate() {
  llvm-tblgen "$@" -I "$llvm/lib/Target/BPF" -I "$llvm/include" "$llvm/lib/Target/BPF/BPF.td" | xz -9
}
generate -gen-dag-isel >commented.inc.xz
generate -gen-dag-isel -omit-comments >bare.inc.xz
generate -gen-global-isel >global.inc.xz
# The compiler aborts at the last function.
(python record.py select.ll 2>&1 || true) | xz -9 >select.log.xz
