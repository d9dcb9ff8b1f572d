"""Holds the names and reloads of `passtrace why --kind spill` to what LLVM itself works out, for x86-64.

Usage: check_spills.py PASSTRACE FILE.ll...   Needs llvmlite, and IR from `clang -g -O2 -S -emit-llvm`.

LiveDebugValues tells the debugger which variables are in which stack slots, and the allocator's remark counts each
function's reloads. passtrace is shown neither.
"""

import json
import re
import subprocess
import sys
from collections import Counter, defaultdict

COMPILE = """
import sys, llvmlite.binding as llvm
llvm.initialize_native_target(); llvm.initialize_native_asmprinter()
module = llvm.parse_assembly(open(sys.argv[1]).read())
for option in sys.argv[2:]: llvm.set_option("", option)
llvm.Target.from_triple(module.triple).create_target_machine(opt=2, codemodel="small").emit_assembly(module)
"""
SPILL_CODE = re.compile(r"(\$r[sb]p), 1, \$noreg, (-?\d+), \$noreg.* :: .*(?:into|from) %stack\.(\d+)")
OFFSET = r"(?:DW_OP_plus_uconst, (?P<up>\d+)|DW_OP_constu, (?P<down>\d+), DW_OP_minus)?"
IN_MEMORY = [
    re.compile(rf'DBG_VALUE (?P<base>\$r[sb]p), 0, !"(?P<name>\w+)", !DIExpression\({OFFSET}\)'),
    re.compile(
        rf'DBG_VALUE_LIST !"(?P<name>\w+)", !DIExpression\(DW_OP_LLVM_arg, 0(?:, )?{OFFSET}, '
        r"DW_OP_deref(?:_size, \d+)?(?:, DW_OP_stack_value)?\), (?P<base>\$r[sb]p),"
    ),
]


def stderr_of(path: str, *options: str) -> str:
    # With slot colouring off, a slot keeps its number to the end.
    command = [sys.executable, "-c", COMPILE, path, "-disable-ssc", *options]
    return subprocess.run(command, capture_output=True, text=True, check=True).stderr


def variables_by_slot(listing: str) -> dict[str, set[str]]:
    slots = {(base, int(offset)): slot for base, offset, slot in SPILL_CODE.findall(listing)}
    names = defaultdict(set)
    for found in (found for pattern in IN_MEMORY for found in pattern.finditer(listing)):
        address = (found["base"], int(found["up"] or 0) - int(found["down"] or 0))
        if address in slots:
            names[slots[address]].add(found["name"])
    return names


def check(passtrace: str, path: str, tally: Counter[str]) -> None:
    log = stderr_of(path, "-print-before=phi-node-elimination", "-debug-only=regalloc")
    command = [passtrace, "why", "--kind=spill", "--format=json"]
    output = subprocess.run(command, input=log, capture_output=True, text=True, check=False).stdout
    spills = [it for it in json.loads(output)["decisions"] if it["done"]]
    truth = stderr_of(path, "-pass-remarks-missed=regalloc", "-print-after=livedebugvalues")
    for text in truth.split("# End machine code")[:-1]:
        function = re.findall(r"# Machine code for function (.*?): ", text)[0]
        expected = variables_by_slot(text)
        slots = {it["values"]["slot"]: it for it in spills if it["ir_function"] == function}
        for slot, spill in slots.items():
            tally["slots"] += 1
            tally["with a position"] += spill["position"] is not None
            held = "a variable" if expected[slot] else "no variable"
            ours = "unnamed" if not spill["variable"] else "named so" if spill["variable"] in expected[slot] else "named"
            tally[f"LLVM has {held}, {ours}"] += 1
            if ours == "named" or (ours == "unnamed" and expected[slot]):
                print(f"{function}, slot {slot}: {spill['variable']}, LLVM {sorted(expected[slot])}")
        if slots:
            remark = re.findall(r"remark: .* generated in function", text)[0]
            stated = sum(int(count) for count in re.findall(r"(\d+) (?:folded )?reloads", remark))
            tally["functions"] += 1
            tally["with LLVM's count of reloads"] += stated == sum(int(it["values"]["reloads"]) for it in slots.values())


if __name__ == "__main__":
    counts: Counter[str] = Counter()
    for file in sys.argv[2:]:
        check(sys.argv[1], file, counts)
    for label, count in sorted(counts.items()):
        print(f"{count:5} {label}")
