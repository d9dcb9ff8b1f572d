#!/usr/bin/env python3
"""Holds `passtrace why` to LLVM's own remarks and statistics, taken from the same runs as the logs.

Usage: check_decisions.py PASSTRACE LLVM_BIN MODULE.ll...      (modules that are not yet optimised)
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

# What was done in each IR function, as a kind and a detail: the callee, or the width.
Done = defaultdict[str, Counter[tuple[str, str]]]


def field(remark: str, name: str) -> str:
    found = re.search(rf"^[ -]*{name}: +'?(.*?)'?$", remark, re.MULTILINE)
    return found[1] if found else ""


def in_remarks(path: Path) -> tuple[Done, int]:
    """What the remarks say was done, and how many calls were inlined by the pass that prints nothing."""
    done: Done = defaultdict(Counter)
    silent = 0
    for remark in path.read_text(errors="replace").split("\n...\n"):
        if not remark.startswith("--- !Passed"):
            continue
        function = done[field(remark, "Function")]
        match field(remark, "Pass"), field(remark, "Name"):
            case "inline", name:
                function["inline", field(remark, "Callee")] += 1
                silent += name == "AlwaysInline"
            case "loop-vectorize", "Vectorized":
                function["vectorize", field(remark, "VectorizationFactor")] += 1
            case "loop-unroll", _:
                function["unroll", ""] += 1
            case "slp-vectorizer", _:
                function["slp", ""] += 1
    return done, silent


def main(passtrace: str, tools: Path, modules: list[str], work: Path) -> None:
    log, remarks, optimised = work / "log", work / "remarks.yaml", work / "optimised.bc"

    def decisions(*command: str | Path) -> list[dict[str, object]]:
        with log.open("wb") as stderr:
            subprocess.run([*command, "-debug"], stderr=stderr, check=True)
        why: list[str | Path] = [passtrace, "why", "--format", "json", log]
        listed = json.loads(subprocess.run(why, capture_output=True, check=False).stdout)
        return [decision for decision in listed["decisions"] if decision["done"]]

    def value(decision: dict[str, object], name: str) -> str:
        values = decision["values"]
        return str(values.get(name, "")) if isinstance(values, dict) else ""

    tally: Counter[str] = Counter()
    for module in modules:
        found: Done = defaultdict(Counter)
        flags = ["-O3", f"-pass-remarks-output={remarks}", "-o", str(optimised)]
        for decision in decisions(tools / "opt", *flags, module):
            kind = str(decision["kind"])
            details = {"inline": str(decision["subject"]), "vectorize": value(decision, "width")}
            found[str(decision["ir_function"])][kind, details.get(kind, "")] += 1
        expected, silent = in_remarks(remarks)
        tally["calls of always_inline functions"] += silent
        for function in sorted({*expected, *found}):
            for kinds in ["inline vectorize", "unroll", "slp"]:
                ours, theirs = (
                    {key: count for key, count in done[function].items() if key[0] in kinds}
                    for done in (found, expected)
                )
                if ours or theirs:
                    tally[f"functions with {kinds}"] += 1
                    tally[f"functions with {kinds}, the same"] += ours == theirs
                if ours != theirs:
                    print(f"{module}: {function}: why has {ours}, the remarks {theirs}")

        spills = decisions(tools / "llc", "-stats", optimised, "-o", work / "assembly")
        slots = {(it["ir_function"], value(it, "slot")) for it in spills if it["kind"] == "spill"}
        stated = re.search(rb"(\d+) regalloc +- Number of spill slots allocated", log.read_bytes())
        tally["slots in why"] += len(slots)
        tally["slots in -stats"] += int(stated[1]) if stated else 0
        tally["modules"] += 1
        tally["modules with the same slots"] += len(slots) == (int(stated[1]) if stated else 0)
    for name, count in sorted(tally.items()):
        print(f"{count:6} {name}")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:], Path(folder))
