#!/usr/bin/env python3
"""Holds what `changes` reads from -print-after-all to what LLVM's -print-changed reports.

    check_changes.py PASSTRACE [--clang clang] [--llvmlite] [--flags '-O2 -g'] [--before] FILE.c...

With -print-before-changed, LLVM prints both sides of each change. This script renumbers them in its
own way, and leaves out the runs that only renumber. It lists each run on which the two disagree.
"""

import argparse
import difflib
import json
import re
import shlex
import subprocess
import sys
from collections import Counter, defaultdict

HEADER = re.compile(r"^(?:[;#] )?\*\*\* IR (.*) \*\*\*:?$", re.MULTILINE)
DUMP = re.compile(r"Dump (Before|After) (.*?)(?: \([\w-]+\))? on (.*)")
# Newer releases have no dump after these, and passtrace tells their work by what they change.
SILENT_ANALYSES = {"Debug Variable Analysis", "Live Interval Analysis"}
LLVMLITE = """
import sys, llvmlite.binding as llvm
for flag in sys.argv[2:]: llvm.set_option("", flag)
llvm.initialize_native_target(); llvm.initialize_native_asmprinter()
module = llvm.parse_assembly(sys.stdin.read())
machine = llvm.Target.from_default_triple().create_target_machine()
builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(int(sys.argv[1])))
builder.getModulePassManager().run(module, builder)
machine.emit_object(module)
"""

Runs = dict[str, list[str]]


def compile_log(options: argparse.Namespace, source: str, flags: list[str]) -> str:
    clang = [options.clang, "-w", *shlex.split(options.flags), source]
    if options.llvmlite:
        emit = ["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-"]
        module = subprocess.check_output(clang + emit, text=True)
        command = [sys.executable, "-c", LLVMLITE, "3" if "-O3" in clang else "2", *flags]
    else:
        module = ""
        command = [*clang, "-c", "-o", "/dev/null", *(word for it in flags for word in ("-mllvm", it))]
    return subprocess.run(command, input=module, text=True, capture_output=True, check=True).stderr


def renumbered(text: str) -> list[str]:
    numbers: dict[str, int] = {}
    text = re.sub(r"; pred.*|^\d+B|(?<=[!#])\d+|(?<=%ir\.)\d+|(?<=%ir-block\.)\d+", "", text, flags=re.MULTILINE)
    text = re.sub(r"^(\d+):", r"%\1:", text, flags=re.MULTILINE).replace("%bb.", "bb.")
    return re.sub(r"(%|bb\.)\d+", lambda it: f"%{numbers.setdefault(it[0], len(numbers))}", text).split()


def functions(unit: str, text: str) -> dict[str, str]:
    if "# Machine code" in text or unit.startswith("loop "):
        return {unit.split(" in function ")[-1]: text}
    found = {}
    for piece in re.split(r"(?<=\n}\n)", text):
        start = re.search(r'^(?:; Function Attrs.*\n)?define [^@\n]*@"?([^"(]+)', piece, re.MULTILINE)
        if start:
            found[start[1]] = piece[start.start() :]
    return found


def reported(log: str) -> Runs:
    """The passes that changed each function, by -print-changed."""
    runs: Runs = defaultdict(list)
    parts = HEADER.split(log)
    before: dict[str, str] = {}
    machine: dict[str, str] = {}
    current = ""
    for header, text in zip(parts[1::2], parts[2::2], strict=True):
        if header.endswith(" invalidated") and "Loop" in header:
            runs[current].append(header.split()[1])
        dump = DUMP.fullmatch(header)
        if dump and " in function " not in header:
            current = dump[3].split()[0]
        if not dump or not text.strip():
            continue
        after = functions(dump[3], text)
        if dump[1] == "Before":
            before = after
            continue
        if "# Machine code" in text:
            before, machine = machine, after
        elif not before:
            continue
        for name in before.keys() | after.keys() if dump[3] == "[module]" else after:
            if renumbered(before.get(name, "")) != renumbered(after.get(name, "")):
                runs[name].append(dump[2])
        before = {}
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("passtrace")
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--clang", default="clang")
    parser.add_argument("--flags", default="-O2")
    parser.add_argument("--llvmlite", action="store_true", help="optimise and compile with llvmlite")
    parser.add_argument("--before", action="store_true", help="read -print-before-all too")
    options = parser.parse_args()
    totals: Counter[str] = Counter()
    for source in options.sources:
        changed = compile_log(options, source, ["-print-changed", "-print-before-changed"])
        expected = reported(changed)
        dumps = compile_log(options, source, ["-print-after-all"] + ["-print-before-all"] * options.before)
        output = subprocess.check_output([options.passtrace, "changes", "--format=json"], input=dumps, text=True)
        # Each flag is blind to some passes of the legacy pass manager.
        has_dump = {it for runs in expected.values() for it in runs if f"After {it} " in dumps} | SILENT_ANALYSES
        found = defaultdict(list)
        for change in json.loads(output)["changes"]:
            is_legacy = " " in (change["running_pass"] or "") and change["notation"] == "ir"
            if is_legacy:
                totals["not comparable"] += 1
            else:
                found[change["ir_function"]].append(change)
        for name in sorted(expected.keys() | found.keys()):
            theirs = [it for it in expected[name] if it in has_dump]
            ours = [it["running_pass"] for it in found[name]]
            for tag, a, b, c, d in difflib.SequenceMatcher(None, theirs, ours, autojunk=False).get_opcodes():
                if tag == "equal":
                    totals["agree"] += b - a
                    continue
                extra = [f"{it['running_pass']}{'?' * bool(it['other_passes'])}:{it['line']}" for it in found[name][c:d]]
                totals.update({"missed": b - a, "extra": d - c, "extra with ?": sum("?" in it for it in extra)})
                print(f"{source} {name}: missed {theirs[a:b]}, extra {extra}")
    print(dict(totals))


if __name__ == "__main__":
    main()
