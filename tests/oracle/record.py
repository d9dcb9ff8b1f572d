#!/usr/bin/env python3
"""Run a tool made by build.sh and keep its stderr with a true label for every line.

Usage: record.py LLVM_DIR OUT -- llc -debug input.ll -o /dev/null

Writes OUT.log.xz and OUT.labels.xz; README.md beside this file describes the labels.
"""

import itertools
import lzma
import os
import re
import resource
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

Label = tuple[str, ...]

TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'"""
    r"|(?P<open>\b(?:\w*(?:DEBUG|DUMP)\w*|SHOW\w+|LDBG|debug)\s*\()|[()]",
    re.DOTALL,
)


@cache
def macro_starts(path: Path) -> dict[int, int]:
    """Each debug macro's first line, by its last: the last is what __LINE__ reports."""
    text = path.read_text(errors="replace")
    starts: dict[int, int] = {}
    stack: list[int | None] = []
    line, position = 1, 0
    for token in TOKEN.finditer(text):
        line += text.count("\n", position, token.start())
        position = token.start()
        if token["open"] or token[0] == "(":
            stack.append(line if token["open"] else None)
        elif token[0] == ")" and stack and (start := stack.pop()):
            starts[line] = start
    return starts


@cache
def site_label(source: Path, debug_type: str, file: str, line: str, function: str) -> Label:
    path = source / file
    if not path.resolve().is_relative_to(source) or not path.exists():
        return (debug_type, "generated/" + path.name, "0", "0", function)
    first = macro_starts(path).get(int(line), int(line))
    return (debug_type, str(path.resolve().relative_to(source)), str(first), line, function)


def label_lines(source: Path, log: bytes, events: Iterable[str]) -> Iterator[Label]:
    """Label each line with whoever wrote its first visible byte."""
    fields = (event.rstrip("\n").split("\t") for event in events)
    pending = next(fields, None)
    sites: list[Label] = []
    passes: list[Label] = []
    offset = 0
    for line in log.split(b"\n")[:-1]:
        visible = line.lstrip()
        at = offset + (len(line) - len(visible) if visible else 0)
        while pending and int(pending[1]) <= at:
            kind = pending[0]
            if kind == "S":
                sites.append(site_label(source, *pending[2:]))
            elif kind == "P":
                passes.append((pending[3] or (passes[-1][0] if passes else ""), pending[2]))
            else:
                (sites if kind == "s" else passes).pop()
            pending = next(fields, None)
        yield (sites[-1] if sites else ("",) * 5) + (passes[-1] if passes else ("", ""))
        offset += len(line) + 1


class Recording(NamedTuple):
    status: int
    log: bytes
    labels: list[Label]


def record(
    llvm: Path, command: list[str], folder: Path, seconds: int = 600, max_bytes: int = 1 << 30
) -> Recording | None:
    """Run the command in the folder. Gives None if it takes more processor time or prints more than allowed."""

    def set_limits() -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        # The limit also binds the events, which outweigh the log.
        resource.setrlimit(resource.RLIMIT_FSIZE, (20 * max_bytes, 20 * max_bytes))

    with tempfile.NamedTemporaryFile() as stderr, tempfile.NamedTemporaryFile("r", errors="replace") as events:
        # The tool is found through PATH, so that the log's first line names no folder.
        path = f"{llvm.resolve() / 'build/bin'}{os.pathsep}{os.environ['PATH']}"
        status = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=stderr,
            env={**os.environ, "PATH": path, "LLVM_DEBUG_TRUTH": events.name},
            preexec_fn=set_limits,
            check=False,
        ).returncode
        log = Path(stderr.name).read_bytes()
        if -status in (signal.SIGKILL, signal.SIGXCPU, signal.SIGXFSZ) or len(log) > max_bytes:
            return None
        if log and not log.endswith(b"\n"):
            log += b"\n"
        return Recording(status, log, list(label_lines((llvm / "source").resolve(), log, events)))


def save(out: Path, log: bytes, labels: list[Label], preset: int = 6) -> None:
    """Write OUT.log.xz and OUT.labels.xz."""
    rows = "".join(f"{len(list(run))}\t" + "\t".join(label) + "\n" for label, run in itertools.groupby(labels))
    Path(f"{out}.labels.xz").write_bytes(lzma.compress(rows.encode(), preset=preset))
    Path(f"{out}.log.xz").write_bytes(lzma.compress(log, preset=preset))


def main() -> None:
    if len(sys.argv) < 5 or sys.argv[3] != "--":
        sys.exit(__doc__)
    _, llvm, out, _, *command = sys.argv
    recording = record(Path(llvm), command, Path.cwd())
    if recording is None:
        sys.exit(f"record.py: {command[0]} ran too long or printed too much")
    if not any(label[0] for label in recording.labels):
        sys.exit(f"record.py: no debug macro printed anything. Was {command[0]} made by build.sh, and given -debug?")
    save(Path(out), recording.log, recording.labels)
    print(f"{out}: {len(recording.labels)} lines, {len(recording.log)} bytes, exit status {recording.status}")


if __name__ == "__main__":
    main()
