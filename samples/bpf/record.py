"""Compile a file of IR for BPF with -debug, using the LLVM in llvmlite's wheel.

Usage: record.py FILE.ll [LLVM_OPTION...] 2>LOG
"""

import sys
from pathlib import Path

from llvmlite import binding

binding.initialize_all_targets()
binding.initialize_all_asmprinters()
for option in ["-debug", *sys.argv[2:]]:
    binding.set_option("", option)
machine = binding.Target.from_triple("bpfel").create_target_machine(cpu="v2", opt=2, codemodel="small")
machine.emit_assembly(binding.parse_assembly(Path(sys.argv[1]).read_text()))
