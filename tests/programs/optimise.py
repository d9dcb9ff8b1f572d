"""Optimises a file of IR at -O2 and compiles it, with the LLVM in llvmlite's wheel. Further arguments are LLVM's."""

import sys
from pathlib import Path

from llvmlite import binding as llvm  # type: ignore[import-not-found,import-untyped,unused-ignore]

source, *options = sys.argv[1:]
for option in options:
    llvm.set_option("", option)
llvm.initialize_all_targets()
llvm.initialize_all_asmprinters()
machine = llvm.Target.from_triple("x86_64-unknown-linux-gnu").create_target_machine(opt=2, codemodel="small")
tuning = llvm.create_pipeline_tuning_options(speed_level=2)
tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_unrolling = True
module = llvm.parse_assembly(Path(source).read_text())
builder = llvm.create_pass_builder(machine, tuning)
builder.getModulePassManager().run(module, builder)
machine.emit_object(module)
