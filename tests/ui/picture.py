# SPDX-License-Identifier: GPL-2.0-only
"""Records the demo, opens the real browser on it, and draws the screen as SVG."""
import html
import re
import sys
import tempfile
import unicodedata

from harness import memprof
from terminal import Terminal

WIDTH, HEIGHT, MARGIN = 9, 19, 12
DARK, LIGHT = ("#e6e6e6", "#14171c"), ("#1c1c1c", "#ffffff")
BASIC = ["#000", "#d33", "#2a2", "#b80", "#36d", "#b4b", "#2aa", "#ccc"]


def shade(number):
    if number < 16:
        return BASIC[number % 8]
    if number >= 232:
        return "#%02x%02x%02x" % ((10 * number - 2312,) * 3)
    levels = [(number - 16) // 6 ** power % 6 for power in (2, 1, 0)]
    return "#" + "".join("%02x" % (level and 55 + 40 * level) for level in levels)


def apply(state, sequence):
    codes = iter(int(code or 0) for code in sequence.split(";"))
    for code in codes:
        if code == 0:
            state.update(colour=None, bold=False, reverse=False)
        elif code in (1, 22):
            state["bold"] = code == 1
        elif code in (7, 27):
            state["reverse"] = code == 7
        elif code == 38:
            next(codes)
            state["colour"] = shade(next(codes))
        elif 30 <= code <= 39:
            state["colour"] = BASIC[code - 30] if code < 38 else None


def box(x, y, width, height, colour):
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" fill="{colour}"/>'


def block(char, x, y, colour):
    """Fonts leave gaps between block characters, so these are drawn."""
    step = ord(char) - ord("█")
    if step >= 0:
        return box(x, y + 1, WIDTH * (8 - step) / 8, HEIGHT - 1, colour)
    height = HEIGHT * (8 + step) / 8
    return box(x, y + HEIGHT - height, WIDTH, height, colour)


def draw_run(text, x, y, state, theme):
    """The shapes of text in one style, and where it ends. Each word is held to its columns."""
    ink, shapes, start = state["colour"] or theme[0], [], x
    paper, ink = (ink, theme[1]) if state["reverse"] else (None, ink)
    weight = ' font-weight="bold"' if state["bold"] else ""
    for word in re.findall("[!-~]+|·+|─+|.", text):
        width = WIDTH * sum(1 + (unicodedata.east_asian_width(char) == "W") for char in word)
        if "▁" <= word <= "▏":
            shapes.append(block(word, x, y, ink))
        elif word != " ":
            shapes.append(f'<text x="{x}" y="{y + 15}" textLength="{width}" fill="{ink}"{weight}>'
                          f'{html.escape(word)}</text>')
        x += width
    return ([box(start, y + 1, x - start, HEIGHT - 1, paper)] if paper else []) + shapes, x


def to_svg(capture, columns, theme=DARK):
    rows = capture.splitlines()
    width, height = columns * WIDTH + 2 * MARGIN, len(rows) * HEIGHT + 2 * MARGIN
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
             'font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="15" '
             'shape-rendering="crispEdges">', box(0, 0, width, height, theme[1])]
    state = {}
    apply(state, "0")
    for number, row in enumerate(rows):
        x = MARGIN
        for sequence, text in re.findall(r"\x1b\[([\d;]*)m|([^\x1b]+)", row):
            if text:
                shapes, x = draw_run(text, x, MARGIN + number * HEIGHT, state, theme)
                parts += shapes
            else:
                apply(state, sequence)
    return "\n".join(parts) + "\n</svg>\n"


def main(output, *program):
    with tempfile.TemporaryDirectory() as folder:
        memprof("record", "--", *program, cwd=folder)
        with Terminal(folder, 100, 28) as terminal:
            terminal.enter("memprof c2c report", "FALSE SHARING", "q quit")
            picture = to_svg(terminal.screen(colours=True), 100)
    with open(output, "w", encoding="utf-8") as file:
        file.write(picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
