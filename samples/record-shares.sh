#!/bin/bash
# Record a log that has source positions and IR. Usage: record-shares.sh PYTHON      (one that has llvmlite 0.50)
set -eu -o pipefail
cd "$(dirname "$0")"
IR=$(clang-19 -O2 -g -S -emit-llvm -fno-discard-value-names -Xclang -disable-llvm-passes \
  --target=x86_64-linux-gnu -fdebug-compilation-dir=. shares.c -o -)
export IR
"$1" - 2>&1 <<'PYTHON' | xz >x86-shares.log.xz
import os
import llvmlite.binding as llvm

llvm.initialize_all_targets()
llvm.initialize_all_asmprinters()
module = llvm.parse_assembly(os.environ["IR"])
for option in ["-debug", "-print-isel-input", "-dag-dump-verbose"]:
    llvm.set_option("", option)
machine = llvm.Target.from_triple(module.triple).create_target_machine(opt=2, codemodel="small")
builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(2))
builder.getModulePassManager().run(module, builder)
machine.emit_assembly(module)
PYTHON
