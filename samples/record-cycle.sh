#!/bin/bash
# Record the start of a log that never ends. Usage: record-cycle.sh PYTHON      (one that has llvmlite 0.46)
set -eu
cd "$(dirname "$0")"
"$1" - 2>&1 <<'PYTHON' | head -n 10000 | xz >cycle.log.xz
import signal
import llvmlite.binding as llvm

signal.signal(signal.SIGPIPE, signal.SIG_DFL)
llvm.initialize_native_target()
llvm.set_option("", "-debug")
machine = llvm.Target.from_default_triple().create_target_machine()
builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(2))
builder.getModulePassManager().run(llvm.parse_assembly(open("cycle.ll").read()), builder)
PYTHON
