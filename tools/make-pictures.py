#!/usr/bin/env python3
"""Redraws docs/summary.svg and docs/browser.svg from what passtrace shows in a real terminal. Needs tmux.

Usage: tools/make-pictures.py PASSTRACE
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
LOG = "x86-spills.log.xz"
COLUMNS, ROWS = 100, 28
CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, BASELINE, MARGIN = 8.4, 17, 14, 13, 12
FOREGROUND, BACKGROUND = "#e4e4e4", "#14161a"
CUBE_LEVELS = (0, 95, 135, 175, 215, 255)
PATIENCE_SECONDS = 30


@dataclass(frozen=True)
class Style:
    colour: str = FOREGROUND
    bold: bool = False
    dim: bool = False
    reverse: bool = False

    def after(self, parameters: str) -> "Style":
        """Applies the parameters of one colour code. passtrace uses no others than these."""
        style, codes = self, (int(code or 0) for code in parameters.split(";"))
        for code in codes:
            match code:
                case 0:
                    style = Style()
                case 1:
                    style = replace(style, bold=True)
                case 2:
                    style = replace(style, dim=True)
                case 7:
                    style = replace(style, reverse=True)
                case 38:
                    _, index = next(codes), next(codes) - 16
                    levels = (CUBE_LEVELS[index // step % 6] for step in (36, 6, 1))
                    style = replace(style, colour="#" + "".join(f"{level:02x}" for level in levels))
                case 39:
                    style = replace(style, colour=FOREGROUND)
        return style


class Window:
    """A shell in samples/, in a tmux server whose socket is in `folder`."""

    def __init__(self, folder: Path, passtrace: Path) -> None:
        (folder / "passtrace").symlink_to(passtrace.resolve(strict=True))
        path = f"{folder}{os.pathsep}{os.environ['PATH']}"
        self.environment = {"PATH": path, "TMUX_TMPDIR": str(folder), "LC_ALL": "C.UTF-8"}
        shell = "exec env PS1='$ ' HISTFILE= bash --norc"
        self.tmux("-f", os.devnull, "new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), shell)
        self.type("", until="$")

    def tmux(self, *words: str) -> str:
        command = ["tmux", "-u", "-L", "pictures", *words]
        return subprocess.check_output(command, cwd=DOCS.parent / "samples", env=self.environment, encoding="utf-8")

    def type(self, keys: str, until: str) -> str:
        """Returns the screen, with its colour codes, once it shows `until`."""
        self.tmux("send-keys", "-l", keys)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while until not in (screen := self.tmux("capture-pane", "-p")):
            if time.monotonic() > deadline:
                raise SystemExit(f"no {until!r} in:\n{screen}")
            time.sleep(0.1)
        return self.tmux("capture-pane", "-p", "-e")


def shapes(rows: list[str]) -> Iterator[str]:
    style = Style()
    for number, row in enumerate(rows):
        column, top = 0, MARGIN + number * CELL_HEIGHT
        for code, text in re.findall(r"\x1b\[([\d;]*)m|([^\x1b]+)", row):
            if not text:
                style = style.after(code)
                continue
            if style.reverse:
                yield (
                    f'<rect x="{MARGIN + column * CELL_WIDTH:.1f}" y="{top}" width="{len(text) * CELL_WIDTH:.1f}" '
                    f'height="{CELL_HEIGHT}" fill="{style.colour}"/>'
                )
            look = f'fill="{BACKGROUND if style.reverse else style.colour}"'
            look += ' font-weight="bold"' * style.bold + ' opacity=".55"' * style.dim
            # Each phrase has its own place and length, so that columns line up in any font.
            for phrase in re.finditer(r"\S+( \S+)*", text):
                left, length = MARGIN + (column + phrase.start()) * CELL_WIDTH, len(phrase[0]) * CELL_WIDTH
                place = f'x="{left:.1f}" y="{top + BASELINE}" textLength="{length:.1f}"'
                yield f"<text {place} {look}>{escape(phrase[0])}</text>"
            column += len(text)


def draw(name: str, screen: str) -> None:
    # The prompt that follows a command is no part of the picture.
    rows = re.sub(r"\n.*\$$", "", screen.rstrip()).split("\n")
    width, height = COLUMNS * CELL_WIDTH + 2 * MARGIN, len(rows) * CELL_HEIGHT + 2 * MARGIN
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" '
        f'viewBox="0 0 {width:.0f} {height}" font-size="{FONT_SIZE}" '
        'font-family="DejaVu Sans Mono,Menlo,Consolas,monospace">'
    )
    backdrop = f'<rect width="100%" height="100%" rx="6" fill="{BACKGROUND}"/>'
    (DOCS / name).write_text("\n".join([head, backdrop, *shapes(rows), "</svg>\n"]), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("passtrace", type=Path, help="the program to run")
    passtrace = parser.parse_args().passtrace
    with tempfile.TemporaryDirectory() as folder:
        window = Window(Path(folder), passtrace)
        try:
            draw("summary.svg", window.type(f"passtrace --top 10 {LOG}\r", until="\n$\n"))
            window.type(f"passtrace browse {LOG}\r", until="of 14,522\n")
            draw("browser.svg", window.type("/inline spilling\r/slot intervals\r", until="stack-slot-coloring in blend"))
        finally:
            window.tmux("kill-server")


if __name__ == "__main__":
    main()
