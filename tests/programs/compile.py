"""Optimise and compile a file of IR with -debug, using the LLVM in llvmlite's wheel."""

import sys
from pathlib import Path

from llvmlite import binding  # type: ignore[import-not-found,import-untyped,unused-ignore]

binding.initialize_all_targets()
binding.initialize_all_asmprinters()
binding.set_option("", "-debug")
machine = binding.Target.from_triple("x86_64-unknown-linux-gnu").create_target_machine(opt=2)
module = binding.parse_assembly(Path(sys.argv[1]).read_text())
passes = binding.create_new_module_pass_manager()
passes.add_instruction_combine_pass()
passes.run(module, binding.create_pass_builder(machine, binding.create_pipeline_tuning_options()))
print(machine.emit_assembly(module))
