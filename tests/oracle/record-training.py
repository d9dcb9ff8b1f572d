#!/usr/bin/env python3
"""Record the labelled logs from which the decoder learns its counts.

The input is the programs in programs/ and a seeded sample of LLVM's regression tests.
The same commands run every time. Needs clang-19 and lld-19.
"""

import argparse
import itertools
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import regression_tests
from record import Label, record, save

PROGRAMS = sorted((Path(__file__).resolve().parent / "programs").iterdir())
TRIPLES = {"x86": "x86_64-linux-gnu", "aarch64": "aarch64-linux-gnu", "riscv": "riscv64-linux-gnu"}
TEST_RUNS_PER_LOG = 150


class Setting(NamedTuple):
    """One way to compile, and the number of programs that get it."""

    name: str
    programs: int
    clang: str
    tool: str


UNOPTIMISED = "-Xclang -disable-llvm-passes"
SETTINGS = [
    Setting("x86-O2", 6, "-O2", "llc -O2 -debug"),
    Setting("x86-O0", 2, "-O0", "llc -O0 -debug"),
    Setting("x86-O0-g", 3, "-O0 -g", "llc -O0 -filetype=obj -debug"),
    Setting("x86-O1", 1, "-O1", "llc -O1 -filetype=obj -debug"),
    Setting("x86-O2-g", 3, "-O2 -g", "llc -O2 -filetype=obj -debug"),
    Setting("x86-O3-skylake", 1, "-O3 -march=skylake-avx512 -fno-unroll-loops", "llc -O3 -mcpu=skylake-avx512 -debug"),
    Setting("x86-Os-znver3", 1, "-Os -march=znver3 -g", "llc -O2 -mcpu=znver3 -debug"),
    Setting("x86-gisel", 1, "-O1", "llc -O2 -global-isel -global-isel-abort=2 -debug"),
    Setting("x86-markers", 1, "-O1", "llc -O2 -debug -debug-pass=Executions"),
    Setting("x86-print", 1, "-O1", "llc -O2 -debug -print-after-all"),
    Setting("x86-only-regalloc", 2, "-O2", "llc -O2 -debug-only=regalloc"),
    Setting("x86-only-isel", 1, "-O2", "llc -O2 -debug-only=isel,isel-dump,dagcombine"),
    Setting("x86-only-dagcombine", 1, "-O2", "llc -O2 -debug-only=dagcombine"),
    Setting("aarch64-O2", 6, "-O2", "llc -O2 -debug"),
    Setting("aarch64-O0-g", 2, "-O0 -g", "llc -O0 -global-isel -global-isel-abort=2 -filetype=obj -debug"),
    Setting("aarch64-O0-fast", 1, "-O0", "llc -O0 -global-isel=0 -debug"),
    Setting("aarch64-gisel", 6, "-O2", "llc -O2 -global-isel -global-isel-abort=2 -debug"),
    Setting("aarch64-O1-g", 1, "-O1 -g", "llc -O1 -filetype=obj -debug"),
    Setting("aarch64-O3-neoverse", 1, "-O3 -mcpu=neoverse-v2", "llc -O3 -mcpu=neoverse-v2 -debug"),
    Setting("aarch64-Oz-markers", 1, "-Oz -mcpu=cortex-a53", "llc -mcpu=cortex-a53 -debug -debug-pass=Executions"),
    Setting("aarch64-only-scheduler", 1, "-O2", "llc -O2 -debug-only=machine-scheduler,block-placement"),
    Setting("riscv-O2", 3, "-O2", "llc -O2 -debug"),
    Setting("riscv-O0", 1, "-O0", "llc -O0 -debug"),
    Setting("x86-opt-O3", 6, f"-O2 {UNOPTIMISED}", "opt -O3 -debug"),
    Setting("x86-opt-O1", 2, f"-O1 {UNOPTIMISED}", "opt -O1 -debug"),
    Setting("x86-opt-O2-g", 2, f"-O2 -g -march=haswell {UNOPTIMISED}", "opt -O2 -debug"),
    Setting("x86-opt-markers", 2, f"-O2 {UNOPTIMISED}", "opt -O2 -debug -debug-pass-manager"),
    Setting("x86-opt-print", 1, f"-O1 {UNOPTIMISED}", "opt -O1 -debug -print-after-all"),
    Setting("x86-opt-only-vectorize", 3, f"-O2 {UNOPTIMISED}", "opt -O3 -debug-only=loop-vectorize,loop-accesses,SLP"),
    Setting("x86-opt-only-inline", 1, f"-O2 {UNOPTIMISED}", "opt -O2 -debug-only=inline,instcombine"),
    Setting("aarch64-opt-O2", 6, f"-O2 {UNOPTIMISED}", "opt -O2 -debug"),
    Setting("aarch64-opt-Os", 2, f"-Os {UNOPTIMISED}", "opt -Os -debug -debug-pass-manager"),
]
BOLT = "llvm-bolt program -o program.bolt --no-threads --lite=0"
BOLT_LAYOUT = "--reorder-blocks=ext-tsp --reorder-functions=cdsort --split-functions --icf=all --peepholes=all"
BOLT_SETTINGS = [
    Setting("x86-bolt-frame", 3, "-O2", f"{BOLT} --frame-opt=all --frame-opt-rm-stores -debug"),
    Setting(
        "x86-bolt-layout", 3, "-O1", f"{BOLT} {BOLT_LAYOUT} --simplify-rodata-loads --inline-small-functions -debug"
    ),
    Setting("x86-bolt-only", 3, "-O1", f"{BOLT} --frame-opt=all --frame-opt-rm-stores -debug-only=fop,shrinkwrapping"),
    Setting("aarch64-bolt", 2, "-O2", f"{BOLT} {BOLT_LAYOUT} -debug"),
]


class Run(NamedTuple):
    """A command, and the command that makes its input in an empty folder."""

    preparation: list[str]
    command: list[str]
    seconds: int
    max_bytes: int


def program_logs(thinning: int, with_bolt: bool) -> Iterator[tuple[str, list[Run]]]:
    """A log for each program and setting. The programs take turns, so that all are used alike."""
    programs = itertools.cycle(PROGRAMS)
    for setting in SETTINGS + (BOLT_SETTINGS if with_bolt else []):
        target = setting.name.partition("-")[0]
        for program in itertools.islice(programs, max(1, setting.programs // thinning)):
            clang = ["clang-19", "-w", f"--target={TRIPLES[target]}", *setting.clang.split(), str(program)]
            command = setting.tool.split()
            if setting in BOLT_SETTINGS:
                # The program never runs, so it needs neither a main function nor the libraries that it calls.
                libraries = (
                    ["-no-pie", "-fno-pic", "-lstdc++"] if target == "x86" else ["-nostdlib", "-shared", "-fPIC"]
                )
                clang += [*libraries, "-fuse-ld=lld", "-Wl,-q,--unresolved-symbols=ignore-all", "-o", "program"]
            else:
                clang += [f"-ffile-prefix-map={program.parent}/=", "-S", "-emit-llvm", "-o", f"{program.stem}.ll"]
                command += [f"{program.stem}.ll", "-o", "/dev/null"]
            yield f"{setting.name}-{program.stem}", [Run(clang, command, seconds=60, max_bytes=40_000_000)]


def test_logs(tests: Path, excluded: set[str], unseen: bool, thinning: int) -> Iterator[tuple[str, list[Run]]]:
    """Logs of many runs each. With `unseen`, half as many, of tests that training does not take."""
    groups = {
        "transforms": (sorted((tests / "Transforms").iterdir()), 12),
        "analysis": (sorted((tests / "Analysis").iterdir()), 4),
        "x86": ([tests / "CodeGen/X86"], 300),
        "aarch64": ([tests / "CodeGen/AArch64"], 250),
        "gisel": ([tests / "CodeGen/AArch64/GlobalISel"], 100),
        "riscv": ([tests / "CodeGen/RISCV"], 150),
        "amdgpu": ([tests / "CodeGen/AMDGPU"], 300),
    }

    def sample(divisor: int, without: set[str]) -> dict[str, list[regression_tests.TestRun]]:
        return {
            group: regression_tests.sample(folders, max(1, count // divisor), without, seed=group)
            for group, (folders, count) in groups.items()
        }

    chosen = sample(thinning, excluded)
    if unseen:
        chosen = sample(2 * thinning, excluded | {test.file.name for group in chosen.values() for test in group})
    for group, group_tests in chosen.items():
        runs = [Run(["cp", str(test.file), "."], test.command, seconds=3, max_bytes=400_000) for test in group_tests]
        for number, start in enumerate(range(0, len(runs), TEST_RUNS_PER_LOG)):
            yield f"tests-{group}-{number}", runs[start : start + TEST_RUNS_PER_LOG]


def record_log(llvm: Path, out: Path, runs: list[Run]) -> int:
    """Save the runs that succeed as one log, and give its number of lines."""
    logs: list[bytes] = []
    labels: list[Label] = []
    for run in runs:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(run.preparation, cwd=folder, check=True)
            recording = record(llvm, run.command, Path(folder), run.seconds, run.max_bytes)
        if recording and recording.status == 0:
            logs.append(recording.log)
            labels += recording.labels
    if labels:
        save(out, b"".join(logs), labels, preset=0)
    print(f"{out.name}: {len(labels)} lines from {len(logs)} of {len(runs)} runs", flush=True)
    return len(labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("llvm_dir", type=Path, help="the folder that build.sh filled")
    parser.add_argument("out_dir", type=Path)
    parser.add_argument("--exclude", type=Path, metavar="FILE", help="names of test files to leave out, one a line")
    parser.add_argument("--only", default="", metavar="TEXT", help="record only the logs whose name holds this")
    parser.add_argument("--unseen", action="store_true", help="record other tests instead, to measure accuracy on")
    parser.add_argument("--thin", type=int, default=1, metavar="N", help="record one in N programs and tests")
    options = parser.parse_args()
    if not shutil.which("llc", path=options.llvm_dir / "build/bin"):
        sys.exit(f"record-training.py: {options.llvm_dir} holds no build/bin/llc")
    excluded = set(options.exclude.read_text().split()) if options.exclude else set()
    options.out_dir.mkdir(parents=True, exist_ok=True)
    with_bolt = (options.llvm_dir / "build/bin/llvm-bolt").exists()
    logs = [] if options.unseen else list(program_logs(options.thin, with_bolt))
    logs += test_logs(options.llvm_dir.resolve() / "source/llvm/test", excluded, options.unseen, options.thin)
    with ProcessPoolExecutor() as pool:
        jobs = [
            pool.submit(record_log, options.llvm_dir, options.out_dir / name, runs)
            for name, runs in logs
            if options.only in name
        ]
        print(f"total: {sum(job.result() for job in jobs)} lines")


if __name__ == "__main__":
    main()
