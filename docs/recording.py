#!/usr/bin/env python3
"""Make docs/recording.svg: break a copy of docs/example under perch, in tmux, and explain it."""

import os
import re
import shutil
import subprocess
import tempfile
import time
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parent
PERCH = DOCS.parent / "build/bin/perch"
COLUMNS, ROWS = 120, 30
FRAME_SECONDS = 4
CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.4, 18, 12
DEADLINE = 60

FOREGROUND, BACKGROUND = "#d4d7dd", "#181a1f"
NAMED = """#181a1f #f0717a #8fcf78 #e5c07b #3566b0 #c678dd #5cc3d0 #d4d7dd
           #6b7280 #ff8a92 #a8e690 #f5d590 #7fb4ff #dc9bf0 #7fdde8 #ffffff""".split()

# Fonts leave gaps between these, so they are drawn: a stroke's width and its path in a 2x2 cell.
STROKES = {
    "─": (1, "M0 1H2"),
    "━": (3, "M0 1H2"),
    "│": (1, "M1 0V2"),
    "┃": (3, "M1 0V2"),
    "▌": (4, "M.5 0V2"),
    "╭": (1, "M2 1Q1 1 1 1.5V2"),
    "╮": (1, "M0 1Q1 1 1 1.5V2"),
    "╰": (1, "M2 1Q1 1 1 .5V0"),
    "╯": (1, "M0 1Q1 1 1 .5V0"),
}
ATTRIBUTES = {
    1: ' font-weight="bold"',
    2: ' opacity=".55"',
    3: ' font-style="italic"',
    4: ' text-decoration="underline"',
}
REVERSE = 7


@dataclass(frozen=True)
class Style:
    fg: str = FOREGROUND
    bg: str = BACKGROUND
    attributes: frozenset[int] = frozenset()


def palette(index: int) -> str:
    if index < 16:
        return NAMED[index]
    if index >= 232:
        return "#" + f"{8 + 10 * (index - 232):02x}" * 3
    levels = [(index - 16) // step % 6 for step in (36, 6, 1)]
    return "#" + "".join(f"{level and 55 + 40 * level:02x}" for level in levels)


def apply_sgr(style: Style, parameters: str) -> Style:
    codes = (int(code or 0) for code in parameters.split(";"))
    for code in codes:
        if code == 0:
            style = Style()
        elif code < 10:
            style = replace(style, attributes=style.attributes | {code})
        else:
            is_background = code // 10 in (4, 10)
            if code % 10 == 9:
                colour = BACKGROUND if is_background else FOREGROUND
            elif code % 10 == 8:
                next(codes)
                colour = palette(next(codes))
            else:
                colour = palette(code % 10 + (8 if code >= 90 else 0))
            style = replace(style, bg=colour) if is_background else replace(style, fg=colour)
    return style


def runs(capture: str) -> Iterator[tuple[int, int, int, str, Style]]:
    """Row, column, width, text and style of each piece: ASCII, a repeated line, or a character."""
    style = Style()
    for row, line in enumerate(capture.splitlines()):
        column = 0
        for match in re.finditer(r"\x1b\[([\d;]*)m|[ -~]+|─+|━+|.", line):
            if match[1] is not None:
                style = apply_sgr(style, match[1])
                continue
            width = len(match[0]) + (unicodedata.east_asian_width(match[0][0]) in "WF")
            yield row, column, width, match[0], style
            column += width


def shapes(row: int, column: int, width: int, text: str, style: Style) -> Iterator[str]:
    fg, bg = (style.bg, style.fg) if REVERSE in style.attributes else (style.fg, style.bg)
    x, y, extent = column * CELL_WIDTH, row * CELL_HEIGHT, width * CELL_WIDTH
    extras = "".join(ATTRIBUTES.get(code, "") for code in sorted(style.attributes))
    if bg != BACKGROUND:
        size = f'width="{extent:g}" height="{CELL_HEIGHT}" shape-rendering="crispEdges"'
        yield f'<rect x="{x:g}" y="{y}" {size} fill="{bg}"/>'
    if text[0] in STROKES:
        thickness, path = STROKES[text[0]]
        stroke = f'stroke="{fg}" stroke-width="{thickness}"'
        yield f'<path d="{place(path, x, y, extent)}" {stroke}{extras}/>'
    elif text.strip():
        left = x + CELL_WIDTH * (len(text) - len(text.lstrip()))
        shown = escape(text.strip()).replace(" ", "\N{NO-BREAK SPACE}")
        yield f'<text x="{left:g}" y="{y + 13.5}" fill="{fg}"{extras}>{shown}</text>'


def place(path: str, x: float, y: float, extent: float) -> str:
    """A path from STROKES, moved to a cell."""
    parts = []
    for command, numbers in re.findall(r"([A-Z])([^A-Z]+)", path):
        axes = [(y, CELL_HEIGHT)] if command == "V" else [(x, extent), (y, CELL_HEIGHT)] * 2
        moved = (start + float(n) * size / 2 for n, (start, size) in zip(numbers.split(), axes))
        parts.append(command + " ".join(f"{number:g}" for number in moved))
    return "".join(parts)


def frame(index: int, count: int, capture: str) -> str:
    """Where nothing moves, the last frame shows."""
    states = ";".join("visible" if each == index else "hidden" for each in range(count))
    timing = f'dur="{count * FRAME_SECONDS}s" calcMode="discrete" repeatCount="indefinite"'
    return "\n".join(
        [
            f'<g visibility="{"visible" if index == count - 1 else "hidden"}">',
            f'<animate attributeName="visibility" values="{states}" {timing}/>',
            *(shape for run in runs(capture) for shape in shapes(*run)),
            "</g>",
        ]
    )


def svg(captures: list[str], columns: int, rows: int) -> str:
    width, height = columns * CELL_WIDTH + 2 * MARGIN, rows * CELL_HEIGHT + 2 * MARGIN
    font = "'DejaVu Sans Mono', Menlo, 'Liberation Mono', monospace"
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:g} {height}"'
            f' width="{width:g}" font-family="{font}" font-size="13.95">',
            f'<rect width="100%" height="100%" rx="8" fill="{BACKGROUND}"/>',
            f'<g transform="translate({MARGIN} {MARGIN})" fill="none">',
            *(frame(index, len(captures), capture) for index, capture in enumerate(captures)),
            "</g></svg>\n",
        ]
    )


def record(scratch: Path) -> Iterator[str]:
    shop = shutil.copytree(DOCS / "example", scratch / "shop")
    env = {"PATH": os.environ["PATH"], "HOME": str(scratch), "LANG": "C.UTF-8"}

    def run(*words: str) -> str:
        return subprocess.check_output(words, cwd=shop, env=env, text=True)

    def tmux(*words: str) -> str:
        return run("tmux", "-u", "-S", str(scratch / "socket"), "-f", os.devnull, *words)

    def wait_for(text: str) -> None:
        end = time.monotonic() + DEADLINE
        while text not in tmux("capture-pane", "-p"):
            if time.monotonic() > end:
                raise TimeoutError(f"the screen never showed {text!r}")
            time.sleep(0.1)

    def captioned(caption: str) -> str:
        return tmux("capture-pane", "-p", "-e", "-N") + f"\n\x1b[0;1;93m {caption}"

    run("git", "init", "--quiet", "--initial-branch=main")
    settings = "set -g default-terminal tmux-256color ; set -g status off ;".split()
    tmux(*settings, "new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), "env", str(PERCH))
    try:
        wait_for("cache:")
        time.sleep(1)  # as a person would, which lets perch boot the next process
        yield captioned("1. perch has run the tests, and watches.")
        cart = shop / "src/cart.ts"
        cart.write_text(cart.read_text().replace("held + quantity", "quantity"))
        wait_for("newly broke")
        yield captioned("2. A save to src/cart.ts breaks a test.")
        tmux("send-keys", "i")
        wait_for("The edit that broke it")
        yield captioned("3. The key i explains the failure.")
    finally:
        tmux("kill-server")


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="perch-recording-", ignore_cleanup_errors=True) as name:
        (DOCS / "recording.svg").write_text(svg(list(record(Path(name))), COLUMNS, ROWS + 2))


if __name__ == "__main__":
    main()
