#!/usr/bin/env python3
"""Score the IR function and the running pass in one process that compiles several modules.

Usage: score_functions.py PASSTRACE PYTHON [SCRIPT]

The script, by default numba_program.py, runs under `passtrace run`, and so with the flags that a user gets. The
truth is the markers that `run` asks for. Those of the optimiser, from -print-pass-numbers, are taken out before the log
is decoded, as a script that turns on -debug by itself has none. With them, the optimiser's rows are exact too.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

HIDDEN = re.compile(r" Running pass \d+ (.+?) on (.*)")
MARKER = re.compile(r"\[.*?\] 0x\w+ +(Executing Pass|Freeing Pass|Made Modification) '(.*)' on (.+?) '(.*)'\.\.\.")


class Truth(NamedTuple):
    stage: str
    running_pass: str = ""
    function: str = ""


BETWEEN = Truth("between pipelines")


def in_optimiser(running_pass: str, unit: str) -> Truth:
    """The unit is `[module]`, `f`, `(f)`, `(f, g)` or `loop %l in function f`."""
    function = unit.rpartition(" in function ")[2].removeprefix("(").removesuffix(")")
    if function == "[module]" or ", " in function:
        return Truth("module passes", running_pass)
    return Truth("optimiser", running_pass, function)


def labelled(log: str) -> Iterator[tuple[str, Truth | None]]:
    """Each line that is left for passtrace, with its truth. Markers and blank lines have none."""
    truth = BETWEEN
    for line in log.split("\n")[:-1]:
        if hidden := HIDDEN.fullmatch(line):
            truth = in_optimiser(*hidden.groups())
            continue
        if marker := MARKER.fullmatch(line):
            event, running_pass, kind, unit = marker.groups()
            if event == "Executing Pass":
                function = {"Function": unit, "Loop": truth.function}.get(kind, "")
                truth = Truth("code generator" if function else "module passes", running_pass, function)
            elif kind == "Module":
                truth = BETWEEN
        elif line.startswith(("Args:", "Pass Arguments:")):
            truth = BETWEEN
        yield line, truth if line.strip() and not marker else None


def main(passtrace: str, python: str, script: str, log: Path) -> None:
    subprocess.run([passtrace, "run", "--save", log, "--", python, script], capture_output=True, check=True)
    lines = list(labelled(log.read_text(errors="replace")))
    if not any(truth and truth.stage == "optimiser" for _, truth in lines):
        sys.exit(f"score_functions.py: the optimiser of {script} printed no marker")
    log.write_text("".join(f"{line}\n" for line, _ in lines))
    shown = subprocess.run([passtrace, "show", "--format", "jsonl", log], capture_output=True, check=True).stdout

    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (line, truth), record in zip(lines, shown.split(b"\n")[:-1], strict=True):
        if truth:
            answer, tally = json.loads(record), tallies[truth.stage]
            function, running_pass = answer["ir_function"] or "", answer["running_pass"] or ""
            is_mentioned = not truth.function and function in line
            tally["lines"] += 1
            tally["ir"] += function == truth.function or is_mentioned
            tally["ir-wrong"] += function not in ("", truth.function) and not is_mentioned
            tally["running"] += running_pass == truth.running_pass
            tally["running-wrong"] += running_pass not in ("", truth.running_pass)

    columns = ["ir", "ir-wrong", "running", "running-wrong"]
    print(f"{'':20}{'lines':>9}" + "".join(f"{column:>15}" for column in columns))
    for stage, tally in [*sorted(tallies.items()), ("total", sum(tallies.values(), Counter[str]()))]:
        shares = "".join(f"{100 * tally[column] / tally['lines']:15.2f}" for column in columns)
        print(f"{stage:20}{tally['lines']:9}{shares}")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        default = str(Path(__file__).with_name("numba_program.py"))
        main(sys.argv[1], sys.argv[2], (sys.argv[3:] or [default])[0], Path(folder) / "log")
