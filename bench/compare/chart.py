"""The chart of the manual: a bar for each workload, by family, as SVG."""

import math
from collections.abc import Iterator, Mapping
from html import escape
from typing import TypeAlias

from compare.report import figure

PANEL, LEFT, RIGHT, TOP, LINE = 440, 190, 44, 56, 16

Line: TypeAlias = tuple[str, float | None]
"""A workload and its ratio, or the heading of a family."""


def bar_chart(title: str, families: Mapping[str, Mapping[str, float]]) -> str:
    """The axis is logarithmic and bars start at 1, so twice and half as fast look alike."""
    ratios = [ratio for bars in families.values() for ratio in bars.values()]
    powers = range(
        math.floor(math.log2(min(1, *ratios))), math.ceil(math.log2(max(2, *ratios))) + 1
    )
    panels: list[list[Line]] = [[], []]
    for name, bars in families.items():
        is_past_half = 2 * len(panels[0]) >= len(ratios) + len(families)
        panels[is_past_half] += [(name, None), *bars.items()]
    shapes = [_text(12, 24, title, "start")]
    for place, lines in enumerate(filter(None, panels)):
        shapes += _panel(PANEL * place, lines, powers)
    height = TOP + LINE * max(map(len, panels)) + 12
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * PANEL}" height="{height}"'
            ' font-family="sans-serif" font-size="12" fill="#222">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            *shapes,
            "</svg>\n",
        ]
    )


def _panel(left: int, lines: list[Line], powers: range) -> Iterator[str]:
    def x(ratio: float) -> int:
        share = (math.log2(ratio) - powers[0]) / (powers[-1] - powers[0])
        return round(left + LEFT + (PANEL - LEFT - RIGHT) * share)

    for tick in (2.0**power for power in powers):
        colour = "#444" if tick == 1 else "#ddd"
        yield f'<path d="M{x(tick)} {TOP}v{LINE * len(lines)}" stroke="{colour}"/>'
        yield _text(x(tick), TOP - 8, f"{tick:g}", "middle")
    for index, (label, ratio) in enumerate(lines):
        y = TOP + LINE * index
        if ratio is None:
            yield f'<g font-weight="bold">{_text(left + 12, y + 12, label, "start")}</g>'
            continue
        start, end = sorted([x(1), x(ratio)])
        colour = "#2b6cb0" if ratio >= 1 else "#c05621"
        yield _text(left + LEFT - 8, y + 12, label, "end")
        yield f'<rect x="{start}" y="{y + 2}" width="{end - start}" height="12" fill="{colour}"/>'
        yield _text(end + 6, y + 12, figure(ratio), "start")


def _text(x: int, y: int, words: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'
