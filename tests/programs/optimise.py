"""Runs LLVM's -O2 pipeline on the IR file that is named first, with the options that follow."""

import sys
from pathlib import Path

from llvmlite import binding as llvm  # type: ignore[import-not-found,import-untyped,unused-ignore]

for option in sys.argv[2:]:
    llvm.set_option("", option)
llvm.initialize_native_target()
machine = llvm.Target.from_default_triple().create_target_machine()
tuning = llvm.create_pipeline_tuning_options(speed_level=2)
tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_unrolling = True
builder = llvm.create_pass_builder(machine, tuning)
builder.getModulePassManager().run(llvm.parse_assembly(Path(sys.argv[1]).read_text()), builder)
