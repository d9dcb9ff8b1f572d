"""Compiles `for (i = 1; i > 0; i += i)` with llvmlite, and checks that overflow ends the loop."""

import ctypes
import sys

from llvmlite import binding as llvm  # type: ignore[import-not-found,import-untyped,unused-ignore]

IR = """
define i32 @count(i32 %most) {
entry:
  br label %body
body:
  %i = phi i32 [ 1, %entry ], [ %doubled, %body ]
  %steps = phi i32 [ 0, %entry ], [ %next, %body ]
  %doubled = add nsw i32 %i, %i
  %next = add i32 %steps, 1
  %is_positive = icmp sgt i32 %doubled, 0
  %has_time = icmp ult i32 %next, %most
  %goes_on = and i1 %is_positive, %has_time
  br i1 %goes_on, label %body, label %done
done:
  ret i32 %next
}
"""

llvm.initialize_native_target()
llvm.initialize_native_asmprinter()
machine = llvm.Target.from_default_triple().create_target_machine()
module = llvm.parse_assembly(IR)
builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
builder.getModulePassManager().run(module, builder)
engine = llvm.create_mcjit_compiler(module, machine)
engine.finalize_object()
count = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)(engine.get_function_address("count"))
sys.exit(count(100) != 31)
