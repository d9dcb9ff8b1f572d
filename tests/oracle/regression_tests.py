"""Turn the RUN lines of LLVM's regression tests into commands that need neither lit nor a shell."""

import random
import re
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

MAX_TEST_BYTES = 12_000
# Tests for a target sit in a folder of its name. Within another folder, only those for X86 and AArch64 are taken.
OTHER_TARGETS = re.compile(
    r"/(AMDGPU|ARC|ARM|AVR|BPF|CSKY|DirectX|Hexagon|LoongArch|Mips|MSP430|NVPTX|PowerPC|RISCV|SPARC|SPIRV|SystemZ"
    r"|Thumb2?|VE|WebAssembly|XCore|Inputs)/"
)
DROPPED_WORDS = re.compile(r"<|2>&1|--?debug(-only=.*)?|--?disable-output|-o=?-")


class TestRun(NamedTuple):
    file: Path
    command: list[str]


def command_of(run_line: str, name: str) -> list[str] | None:
    """The first command of the RUN line, made to print -debug output, if it is llc or opt on the test alone."""
    try:
        words = shlex.split(
            re.sub(r"-o (-|%t\S*|/dev/null)(?!\S)", "", run_line.partition("|")[0]).replace("<%s", "%s")
        )
    except ValueError:
        return None
    words = [name if word == "%s" else word for word in words if not DROPPED_WORDS.fullmatch(word)]
    if words.count(name) != 1 or words[0] not in ("llc", "opt") or any(re.search(r"%|^2?>|&&", word) for word in words):
        return None
    return [*words, "-debug", "-o", "/dev/null"]


def commands_of(file: Path) -> list[list[str]]:
    """The commands of the test's RUN lines that `command_of` can make."""
    text = re.sub(r"\\\n.*?RUN:", " ", file.read_text(errors="replace"))
    return [command for line in re.findall(r"RUN:(.*)", text) if (command := command_of(line, file.name))]


def sample(folders: Iterable[Path], count: int, excluded: set[str], seed: str) -> list[TestRun]:
    """One RUN line from each of up to `count` small tests of every folder."""
    chooser = random.Random(seed)
    runs: list[TestRun] = []
    for folder in folders:
        files = sorted(file for file in folder.rglob("*") if file.suffix in (".ll", ".mir"))
        chooser.shuffle(files)
        wanted = len(runs) + count
        for file in files:
            if len(runs) == wanted:
                break
            if file.name in excluded or OTHER_TARGETS.search(f"/{file.relative_to(folder)}") or file.stat().st_size > MAX_TEST_BYTES:
                continue
            if commands := commands_of(file):
                runs.append(TestRun(file, chooser.choice(commands)))
    chooser.shuffle(runs)
    return runs
