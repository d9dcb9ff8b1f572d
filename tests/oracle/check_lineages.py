#!/usr/bin/env python3
"""Compare `passtrace follow --back` with source positions that it was not shown.

Usage: check_lineages.py PASSTRACE CLANG OPT [--count N] [--seed N] [--errors] [PROGRAM...]

`debugify` gives each IR instruction of a program a line of its own. llvmlite, which this Python must have, compiles it
with the flags of `run --links`. The positions are then taken out of the log, and are the truth.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

COMPILE = """
import sys, llvmlite.binding as llvm
llvm.initialize_native_target(), llvm.initialize_native_asmprinter(), llvm.initialize_native_asmparser()
module = llvm.parse_assembly(sys.stdin.read())
machine = llvm.Target.from_default_triple().create_target_machine(opt=2)
for option in sys.argv[1:]:
    llvm.set_option("llvmlite", option)
machine.emit_assembly(module)
"""
POSITION = re.compile(
    r"(?:,? debug-location !(?:\d+|DILocation\(.*?\))(?P<between>[^;]*);|,) \S*debugify\.ll:(?P<line>\d+)(?::\d+)?"
)
IR_LOCATION = re.compile(r", !dbg !(\d+)")
LOCATION_NODE = re.compile(r"^!(\d+) = !DILocation\(line: (\d+)", re.MULTILINE)
FUNCTION = re.compile(r"define .*?@(\S+?)\(")
ALLOCATED = re.compile(r"> (?!.*\b(?:COPY|KILL|IMPLICIT_DEF|ADJCALLSTACK\w+)\b)")
#: Across these links a value keeps its position. A rewrite, a fold or a copy may give it another.
KEEPS_POSITION = {"same", "lowered", "allocated"}

Step = dict[str, Any]


def compile_log(module: str, *options: str) -> str:
    command = [sys.executable, "-c", COMPILE, "-print-isel-input", *options]
    return subprocess.run(command, input=module, capture_output=True, text=True, check=True).stderr


def lines_of_ir(module: str) -> dict[str, list[int]]:
    """For each function as the selector gets it, the source line of each line of its listing, or 0."""
    functions = {}
    for printed in re.split(
        r"^.*\(function: (?=\S+\)$)", compile_log(module, "-print-module-scope"), flags=re.MULTILINE
    )[1:]:
        name, source_lines = printed[: printed.index(")")], dict(LOCATION_NODE.findall(printed))
        listing = re.search(rf"^define [^\n]*@{re.escape(name)}\(.*?^}}", printed, re.MULTILINE | re.DOTALL)
        assert listing, name
        # A `switch` has its location after its last case, some lines below its first.
        text = re.sub(r"(?m)^(  switch .*)((?:\n.*)*?\n  \](, !dbg !\d+))", r"\1\3\2", listing[0])
        locations = map(IR_LOCATION.search, text.split("\n"))
        functions[name] = [int(source_lines[location[1]]) if location else 0 for location in locations]
    return functions


def hide_positions(log: str, ir_lines: dict[str, list[int]]) -> Iterator[tuple[str, int]]:
    """Each line without its position, and the source line that it had, or 0."""
    listing: Iterator[int] = iter(())
    for line in log.split("\n"):
        if function := FUNCTION.match(line):
            listing = iter(ir_lines.get(function[1], []))
        position = POSITION.search(line)
        source_line = next(listing, 0) or (int(position["line"]) if position else 0)
        yield IR_LOCATION.sub("", POSITION.sub(lambda found: found["between"] or "", line)), source_line


def judge(steps: list[Step], truth: list[int]) -> Iterator[str]:
    """The figures to which one lineage adds."""
    source_lines = [truth[step["line"] - 1] for step in steps]
    ends = [line for step, line in zip(steps, source_lines) if step["notation"] == "ir"]
    yield "reach the right line" if source_lines[0] in ends else "reach another line" if ends else "reach no IR"
    for step, line in zip(steps[1:], source_lines[1:]):
        kind = "inferred" if step["inferred"] else "stated"
        other_line = source_lines[step["parent"]]
        is_machine_code = step["notation"] == "machine" and step["relation"] == "became"
        if not (line and other_line and (step["relation"] in KEEPS_POSITION or is_machine_code)):
            yield f"{kind} steps that positions cannot judge"
        else:
            yield f"{kind} steps, {'right' if line == other_line else 'wrong'}"


def record(program: Path, options: argparse.Namespace, folder: Path) -> tuple[Path, list[int], list[int]]:
    """Writes the log. Gives its path, the truth of each line, and the lines from which a lineage may start."""
    clang = [
        options.clang,
        "-O2",
        "-S",
        "-emit-llvm",
        "-fno-discard-value-names",
        "-o",
        "debugify.ll",
        program.resolve(),
    ]
    subprocess.run(clang, cwd=folder, check=True)
    opt = [options.opt, "-S", "-passes=debugify", "-debugify-level=locations", "debugify.ll"]
    module = subprocess.run(opt, cwd=folder, capture_output=True, text=True, check=True).stdout
    lines, truth = zip(*hide_positions(compile_log(module, "-dag-dump-verbose", "-debug"), lines_of_ir(module)))
    log = folder / f"{program.stem}.log"
    log.write_text("\n".join(lines))
    return (
        log,
        list(truth),
        [number for number, line in enumerate(lines, 1) if ALLOCATED.match(line) and truth[number - 1]],
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for tool in ("passtrace", "clang", "opt"):
        parser.add_argument(tool)
    parser.add_argument("programs", nargs="*", type=Path, default=sorted(Path(__file__).parent.glob("programs/*.c")))
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--errors", action="store_true", help="name each lineage that has a fault")
    options = parser.parse_intermixed_args()
    figures: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        logs = [record(program, options, Path(folder)) for program in options.programs]
        starts = [(log, truth, line) for log, truth, lines in logs for line in lines]
        for log, truth, line in random.Random(options.seed).sample(starts, options.count):
            follow = [options.passtrace, "follow", "--back", "--format=json", f"--line={line}", log]
            lineages = json.loads(subprocess.run(follow, capture_output=True, check=False).stdout)["lineages"]
            found = list(judge(lineages[0]["steps"], truth)) if lineages else ["are refused"]
            figures.update(found)
            if options.errors and (found[0] != "reach the right line" or "stated steps, wrong" in found):
                print(log.name, line, dict(Counter(found)))
    for figure, count in sorted(figures.items()):
        print(f"{count:6}  {figure}")
    return figures["stated steps, wrong"] > 0


if __name__ == "__main__":
    sys.exit(main())
