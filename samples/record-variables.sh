#!/bin/bash
# Record the samples of named spills again. Usage: record-variables.sh PYTHON      (one that has llvmlite 0.50)
set -euo pipefail
cd "$(dirname "$0")"
compile='
import sys, llvmlite.binding as llvm
llvm.initialize_all_targets(); llvm.initialize_all_asmprinters()
module = llvm.parse_assembly(sys.stdin.read())
for option in sys.argv[1:]: llvm.set_option("", option)
llvm.Target.from_triple(module.triple).create_target_machine(opt=2, codemodel="small").emit_assembly(module)'
for target in x86_64 aarch64; do
  clang-19 --target="$target-linux-gnu" -g -O2 -S -emit-llvm -o - variables.c |
    "$1" -c "$compile" -pass-remarks-missed=regalloc -debug-only=isel,regalloc 2>&1 | xz >"${target%_64}-variables.log.xz"
done
