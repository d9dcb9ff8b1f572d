#!/usr/bin/env python3
"""Holds `passtrace why` to the remarks of the same run, on LLVM's own tests of the vectoriser, unroller and inliner.

`record` runs one RUN line of each test in a seeded sample, and keeps its log and its remarks. `score` replays them.
The tests are split in two by their names: rules are written with the half `study` in view, and measured on `unseen`.
"""

import argparse
import json
import lzma
import random
import re
import subprocess
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from check_decisions import field
from regression_tests import OTHER_TARGETS, commands_of

FOLDERS = {"vectorize": "LoopVectorize", "unroll": "LoopUnroll", "inline": "Inline"}
PASSES = {"loop-vectorize": "vectorize", "loop-unroll": "unroll", "inline": "inline", "module-inline": "inline"}
MAX_TEST_BYTES = 60_000
SECONDS = 60
# Options that send the remarks elsewhere or filter them, and those that `--cpu` replaces.
REMARK_OPTIONS = re.compile(r"--?pass-remarks.*")
TARGET_OPTIONS = re.compile(r"--?(mtriple|mcpu|mattr)(=.*)?")
TARGET_IN_IR = re.compile(r'(?m)^target (triple|datalayout) = .*|"(target-cpu|target-features|tune-cpu)"="[^"]*"')
EMPTY_REASONS = ("", "not beneficial", "cannot prove legality")
# What our reason must say, if the first remark on a loop that was refused has this name.
VECTORIZER_REASONS = {
    "AllDisabled": "Disabled/already",
    "CantComputeNumberOfIterations": "iterations cannot be",
    "CantIdentifyArrayBounds": "array bounds",
    "CantReorderFPOps": "reorder floating-point",
    "CantReorderMemOps": "checks|pays off",
    "CantVectorizeLibcall": "call",
    "CantVectorizeInstructionReturnType": "unvectorizable type",
    "CantVectorizeStoreToLoopInvariantAddress": "uniform address|Invariant address",
    "CantVersionLoopWithOptForSize": "Runtime|optimizing for size",
    "InvalidCost": "invalid|costs",
    "LowTripCount": "trip count",
    "MissedExplicitlyDisabled": "pragma",
    "NoCFGForSelect": "select",
    "NoInductionVariable": "induction",
    "NonReductionValueUsedOutsideLoop": "induction or reduction",
    "NonSimpleLoad": "volatile or atomic load",
    "NonSimpleStore": "volatile or atomic store",
    "TooManyMemoryRuntimeChecks": "too many memory checks",
    "UnsafeDep": "unsafe dependent",
    "UnsupportedUncountableLoop": "uncountable",
}

Decision = dict[str, Any]


class Remark(NamedTuple):
    is_passed: bool
    name: str
    text: str


def for_cpu(command: list[str], cpu: str) -> list[str]:
    kept = [word for before, word in zip(["", *command], command) if before.lstrip("-") not in ("mtriple", "mcpu", "mattr")]
    return [*(word for word in kept if not TARGET_OPTIONS.fullmatch(word)), "-mtriple=aarch64", f"-mcpu={cpu}"]


def record(llvm: Path, out: Path, half: str, count: int, cpu: str | None) -> None:
    out.mkdir(parents=True, exist_ok=True)
    chooser = random.Random(half)
    for kind, name in FOLDERS.items():
        folder = llvm / "source/llvm/test/Transforms" / name
        files = sorted(folder.rglob("*.ll"))
        files = [file for file in files if zlib.crc32(file.name.encode()) % 2 == (half == "unseen")]
        chooser.shuffle(files)
        recorded = 0
        for file in files:
            test = str(file.relative_to(folder))
            commands = [command for command in commands_of(file) if command[0] == "opt"]
            if recorded == count or not commands or OTHER_TARGETS.search(f"/{test}"):
                continue
            if file.stat().st_size > MAX_TEST_BYTES:
                continue
            stem = out / f"{kind}-{test.replace('/', '-')}"
            words = ["-" if it == file.name else it for it in chooser.choice(commands) if not REMARK_OPTIONS.fullmatch(it)]
            module = file.read_text(errors="replace")
            if cpu:
                words, module = for_cpu(words, cpu), TARGET_IN_IR.sub(lambda it: '"x"' if it[2] else "", module)
            command = [str(llvm / "build/bin/opt"), *words[1:], f"-pass-remarks-output={stem}.yaml"]
            try:
                run = subprocess.run(command, input=module.encode(), capture_output=True, timeout=SECONDS, check=True)
            except subprocess.SubprocessError:
                Path(f"{stem}.yaml").unlink(missing_ok=True)
                continue
            # In a folder of their own, so that `why` reads the log alone.
            (out / "logs").mkdir(exist_ok=True)
            (out / "logs" / f"{stem.name}.xz").write_bytes(lzma.compress(run.stderr, preset=0))
            recorded += 1


def remarks_of(path: Path) -> defaultdict[tuple[str, str], list[Remark]]:
    """The remarks of the three passes, by kind and function."""
    found = defaultdict(list)
    for text in path.read_text(errors="replace").split("\n...\n"):
        if kind := PASSES.get(field(text, "Pass")):
            found[kind, field(text, "Function")].append(Remark(text.startswith("--- !Passed"), field(text, "Name"), text))
    return found


def done_in_remarks(remarks: list[Remark]) -> Iterator[tuple[str, ...]]:
    for _, name, text in (remark for remark in remarks if remark.is_passed):
        match name:
            case "Vectorized" | "Interleaved":
                yield field(text, "VectorizationFactor"), field(text, "InterleaveCount")
            case "FullyUnrolled":
                yield "unrolled fully", field(text, "UnrollCount")
            case "PartialUnrolled":
                yield "unrolled", field(text, "UnrollCount")
            case "Peeled":
                yield "peeled", field(text, "PeelCount")
            case "Inlined" | "AlwaysInline":
                yield (field(text, "Callee"),)


def done_in_decisions(decisions: list[Decision]) -> Iterator[tuple[str, ...]]:
    for decision in decisions:
        values = decision["values"]
        if decision["kind"] == "vectorize" and (decision["done"] or "interleave" in values):
            yield values.get("width", "") if decision["done"] else "", values.get("interleave", "")
        elif decision["kind"] == "unroll" and decision["done"]:
            yield decision["verdict"].partition(" by ")[0], values.get("factor", "")
        elif decision["done"]:
            yield (decision["subject"],)


def reasons_agree(kind: str, decisions: list[Decision], remarks: list[Remark]) -> Iterator[bool]:
    """For each refusal that a remark explains, whether our reason says the same."""
    refusals = [decision for decision in decisions if decision["done"] is False]
    # LLVM blames invalid costs for a forced width even where it built no plan, and then goes on to other widths.
    remarks = [remark for remark in remarks if "UserVF ignored" not in remark.text]
    is_lone_refusal = kind == "vectorize" and len(decisions) == len(refusals) == 1
    if is_lone_refusal and remarks and (expected := VECTORIZER_REASONS.get(remarks[0].name)):
        yield bool(re.search(expected, refusals[0]["reason"] or ""))
    for _, name, text in remarks if kind == "inline" else []:
        said = {
            "TooCostly": f"cost {field(text, 'Cost')}, threshold {field(text, 'Threshold')}",
            "NeverInline": field(text, "Reason"),
        }
        if name in said:
            yield any(it["subject"] == field(text, "Callee") and said[name] in (it["reason"] or "") for it in refusals)


def score(passtrace: str, folders: list[Path], is_verbose: bool) -> None:
    tally: Counter[tuple[str, str]] = Counter()

    def count(kind: str, figure: str, faults: int, where: str) -> None:
        tally[kind, figure] += faults
        if faults and is_verbose:
            print(f"{figure}: {where}")

    for path in (path for folder in folders for path in sorted(folder.glob("*.yaml"))):
        log = path.parent / "logs" / f"{path.stem}.xz"
        why = [passtrace, "why", "--format", "json", "--kind", ",".join(FOLDERS), str(log)]
        listed = json.loads(subprocess.run(why, capture_output=True, check=False).stdout or '{"decisions": []}')
        ours = defaultdict(list)
        for decision in listed["decisions"]:
            ours[decision["kind"], decision["ir_function"] or ""].append(decision)
        theirs = remarks_of(path)
        tally[path.name.partition("-")[0], "tests"] += 1
        for kind, function in sorted({*ours, *theirs}):
            decisions, remarks = ours[kind, function], theirs[kind, function]
            where = f"{log} {function}"
            found, expected = Counter(done_in_decisions(decisions)), Counter(done_in_remarks(remarks))
            extra, missing = found - expected, expected - found
            # Mandatory inlining prints no callee, or nothing at all.
            always: Counter[tuple[str, ...]] = Counter(
                (field(it.text, "Callee"),) for it in remarks if "always inline attribute" in it.text
            )
            silent = missing & always
            missing -= silent
            extra -= Counter({("(unnamed)",): silent.total()})
            tally[kind, "inlined in silence"] += silent.total()
            tally[kind, "decisions"] += len(decisions)
            count(kind, "differ from the remarks", max(extra.total(), missing.total()), f"{where} +{extra} -{missing}")
            count(kind, "have no outcome", sum(it["done"] is None for it in decisions), where)
            reasons = [it["reason"] or "" for it in decisions if it["done"] is False]
            tally[kind, "refusals"] += len(reasons)
            count(kind, "refusals with no reason", sum(reason in EMPTY_REASONS for reason in reasons), where)
            agreed = list(reasons_agree(kind, decisions, remarks))
            tally[kind, "reasons compared"] += len(agreed)
            count(kind, "reasons that differ", agreed.count(False), where)
    wholes = {
        "differ from the remarks": "decisions",
        "have no outcome": "decisions",
        "refusals with no reason": "refusals",
        "reasons that differ": "reasons compared",
    }
    for kind in FOLDERS:
        print(f"{kind}: {tally[kind, 'tests']} tests, {tally[kind, 'inlined in silence']} calls inlined in silence")
        for figure, whole in wholes.items():
            part, total = tally[kind, figure], tally[kind, whole]
            print(f"  {part:5} of {total:5} {100 * part / max(total, 1):5.2f}%  {figure}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    recording = commands.add_parser("record")
    recording.add_argument("llvm", type=Path, help="the folder that build.sh made")
    recording.add_argument("out", type=Path)
    recording.add_argument("--half", choices=["study", "unseen"], default="unseen")
    recording.add_argument("--count", type=int, default=150, help="tests of each pass")
    recording.add_argument("--cpu", help="an AArch64 processor, in place of each test's own target")
    scoring = commands.add_parser("score")
    scoring.add_argument("passtrace")
    scoring.add_argument("folders", type=Path, nargs="+")
    scoring.add_argument("--verbose", action="store_true", help="name each fault")
    args = parser.parse_args()
    if args.command == "record":
        record(args.llvm, args.out, args.half, args.count, args.cpu)
    else:
        score(args.passtrace, args.folders, args.verbose)


if __name__ == "__main__":
    main()
