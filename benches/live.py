"""Time live compilers with and without passtrace, from the command to its result.

Run it on an idle machine, with a Python that has llvmlite and Triton, after `cargo build --release`.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def seconds(command: str, expected: str, folder: str) -> float:
    """The elapsed time of a shell command, whose output must hold `expected`."""
    environment = {**os.environ, "TRITON_ALWAYS_COMPILE": "1", "TRITON_CACHE_DIR": folder}
    shell = ["bash", "-o", "pipefail", "-c", command]
    start = time.perf_counter()
    result = subprocess.run(shell, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    elapsed = time.perf_counter() - start
    if result.returncode != 0 or expected not in result.stdout:
        sys.exit(f"{command} failed:\n{result.stderr[-1000:]}")
    return elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passtrace", type=Path, default=ROOT / "target/release/passtrace")
    parser.add_argument("--clang", default="clang", help="any clang no newer than llvmlite's LLVM")
    parser.add_argument("--program", type=Path, default=ROOT / "tests/oracle/programs/codec.c")
    parser.add_argument("--kernel", type=Path, default=ROOT / "samples/rms_norm.py")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    passtrace = shlex.quote(str(options.passtrace.resolve()))
    llvmlite = shlex.join([sys.executable, str(ROOT / "tests/programs/optimise.py"), "program.ll"])
    triton = shlex.join([sys.executable, str(options.kernel.resolve())])
    discarded = f"{llvmlite} -debug 2>/dev/null"
    # Each row has a name, a command, a word of its result, and the command that it is measured against.
    rows = [
        ("run --why, Triton", f"{passtrace} run --why --format json -- {triton}", "verdict", triton),
        ("run --why, llvmlite", f"{passtrace} run --why --format json -- {llvmlite}", "verdict", llvmlite),
        ("run --save", f"{passtrace} run --save x.log -- {llvmlite}", "regalloc", discarded),
        ("a pipe", f"{llvmlite} -debug 2>&1 | {passtrace}", "regalloc", discarded),
    ]
    with tempfile.TemporaryDirectory() as folder:
        front_end = [options.clang, "-O2", "-g", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm"]
        subprocess.run([*front_end, options.program, "-o", f"{folder}/program.ll"], check=True)
        print(f"{'':22}{'passtrace':>11}{'without':>10}{'ratio':>8}")
        for name, command, word, yardstick in rows:
            # The two take turns, so that a busy spell of the machine hits both.
            pairs = [(seconds(command, word, folder), seconds(yardstick, "", folder)) for _ in range(options.rounds)]
            ours, theirs = (statistics.median(times) for times in zip(*pairs, strict=True))
            ratio = statistics.median(first / second for first, second in pairs)
            print(f"{name:22}{ours:>9.2f} s{theirs:>8.2f} s{ratio:>8.2f}")


if __name__ == "__main__":
    main()
