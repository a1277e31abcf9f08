"""Draws each tool's mean error on each load as an SVG dot plot."""

import math
import statistics
from collections.abc import Mapping, Sequence

COLOURS = ["#0072b2", "#d55e00", "#e69f00", "#009e73", "#cc79a7"]
LEFT, DECADE, TOP, LINE = 210, 120, 70, 24
LEAST = 0.01


def position(error: float) -> float:
    return LEFT + DECADE * math.log10(max(error, LEAST) / LEAST)


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def mark(x: float, y: float, index: int) -> str:
    """dtop is the solid one."""
    fill = "none" if index else COLOURS[0]
    style = f'fill="{fill}" stroke="{COLOURS[index]}" stroke-width="2"'
    return f'<circle cx="{x:.1f}" cy="{y}" r="5" {style}/>'


def draw_chart(errors: Mapping[str, Mapping[str, Sequence[float]]]) -> str:
    loads = list(next(iter(errors.values())))
    bottom = TOP + LINE * len(loads) - LINE // 2
    parts = [text(10, 20, "Mean error in points of one CPU (log scale; less is better)")]
    for tick in 0.01, 0.1, 1, 10, 100:
        parts.append(f'<path d="M{position(tick):.0f} {TOP - 12}V{bottom}" stroke="#ccc"/>')
        parts.append(text(position(tick), bottom + 16, "≤" * (tick == LEAST) + f"{tick}", "middle"))
    for line, load in enumerate(loads):
        y = TOP + LINE * line
        parts.append(f'<path d="M{LEFT} {y}H{position(100):.0f}" stroke="#eee"/>')
        parts.append(text(LEFT - 12, y + 4, load, "end"))
        for index, by_load in enumerate(errors.values()):
            parts.append(mark(position(statistics.mean(by_load[load])), y, index))
    x = LEFT
    for index, tool in enumerate(errors):
        parts += [mark(x, 40, index), text(x + 10, 44, tool)]
        x += 35 + 7 * len(tool)
    size = f'width="{position(100) + 30:.0f}" height="{bottom + 28}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    return "\n".join(
        [opening, '<rect width="100%" height="100%" fill="#fff"/>', *parts, "</svg>\n"]
    )
