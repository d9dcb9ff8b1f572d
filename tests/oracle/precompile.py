#!/usr/bin/env python3
"""Precompile LLVM's most included headers in the current build directory."""

import json
import shlex
import subprocess
from pathlib import Path

BASE = """
ADT/APFloat ADT/APInt ADT/APSInt ADT/ArrayRef ADT/BitVector ADT/DenseMap ADT/DenseSet ADT/FoldingSet ADT/MapVector
ADT/STLExtras ADT/SetVector ADT/SmallPtrSet ADT/SmallSet ADT/SmallString ADT/SmallVector ADT/Statistic
ADT/StringExtras ADT/StringMap ADT/StringSet ADT/StringSwitch ADT/Twine ADT/DepthFirstIterator ADT/PostOrderIterator
ADT/SmallBitVector Support/CommandLine Support/Debug Support/Error Support/Format Support/FormatVariadic
Support/Endian Support/MemoryBuffer Support/raw_ostream Support/FileSystem Support/SourceMgr
"""
IR = """
IR/Constants IR/DataLayout IR/DebugInfoMetadata IR/DiagnosticInfo IR/Dominators IR/Function IR/IRBuilder
IR/InstIterator IR/Instructions IR/IntrinsicInst IR/Module IR/PassManager IR/ValueHandle IR/ValueMap Pass
InitializePasses Analysis/LoopInfo Analysis/AliasAnalysis Analysis/TargetLibraryInfo Analysis/TargetTransformInfo
Analysis/OptimizationRemarkEmitter Analysis/ValueTracking
"""
CODEGEN = """
CodeGen/MachineFunction CodeGen/MachineFunctionPass CodeGen/MachineInstrBuilder CodeGen/MachineFrameInfo
CodeGen/MachineRegisterInfo CodeGen/MachineModuleInfo CodeGen/Passes CodeGen/TargetInstrInfo CodeGen/TargetLowering
CodeGen/TargetRegisterInfo CodeGen/TargetSubtargetInfo CodeGen/TargetFrameLowering CodeGen/SelectionDAG
CodeGen/MachineDominators CodeGen/MachineLoopInfo Target/TargetMachine MC/MCContext MC/MCStreamer MC/MCAsmInfo
"""


def llvm_headers(names: str) -> list[str]:
    return [f"llvm/{name}" for name in names.split()]


# Each set's headers, and a source file whose compiler flags it takes.
SETS = {
    "base": (llvm_headers(BASE), "CodeGen/InlineSpiller.cpp"),
    "ir": (llvm_headers(BASE + IR), "CodeGen/InlineSpiller.cpp"),
    "codegen": (llvm_headers(BASE + IR + CODEGEN), "CodeGen/InlineSpiller.cpp"),
    "bolt": ([*llvm_headers(BASE), "bolt/Core/BinaryContext", "bolt/Core/BinaryFunction"], "Passes/FrameOptimizer.cpp"),
}


def main() -> None:
    commands = json.loads(Path("compile_commands.json").read_text())
    Path("pch").mkdir(exist_ok=True)
    for name, (headers, model) in SETS.items():
        command = next((c["command"] for c in commands if c["file"].endswith(model)), None)
        if command is None:
            continue
        flags = shlex.split(command)
        Path(f"pch/{name}.h").write_text("".join(f'#include "{h}.h"\n' for h in headers))
        precompile = ["-fpch-instantiate-templates", "-x", "c++-header", f"pch/{name}.h", "-o", f"pch/{name}.pch"]
        subprocess.run(flags[: flags.index("-o")] + precompile, check=True)


if __name__ == "__main__":
    main()
