"""The chart of docs/performance.md: a bar for each workload, as SVG."""

import math
from collections.abc import Mapping
from html import escape

from compare.report import figure

WIDTH, LEFT, RIGHT, TOP, LINE = 680, 210, 50, 56, 16


def bar_chart(title: str, ratios: Mapping[str, float]) -> str:
    """The axis is logarithmic and bars start at 1, so twice and half as fast look alike."""
    least = math.floor(math.log2(min(1, *ratios.values())))
    most = math.ceil(math.log2(max(2, *ratios.values())))
    bottom = TOP + LINE * len(ratios)

    def x(ratio: float) -> int:
        return round(LEFT + (WIDTH - LEFT - RIGHT) * (math.log2(ratio) - least) / (most - least))

    shapes = [_text(12, 24, title, "start")]
    for tick in (2.0**power for power in range(least, most + 1)):
        colour = "#444" if tick == 1 else "#ddd"
        shapes.append(f'<path d="M{x(tick)} {TOP}V{bottom}" stroke="{colour}"/>')
        shapes.append(_text(x(tick), TOP - 8, f"{tick:g}", "middle"))
    for index, (label, ratio) in enumerate(ratios.items()):
        y = TOP + LINE * index
        start, end = sorted([x(1), x(ratio)])
        colour = "#2b6cb0" if ratio >= 1 else "#c05621"
        shapes += [
            _text(LEFT - 10, y + 12, label, "end"),
            f'<rect x="{start}" y="{y + 2}" width="{end - start}" height="12" fill="{colour}"/>',
            _text(end + 6, y + 12, figure(ratio), "start"),
        ]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 12}"'
            ' font-family="sans-serif" font-size="12" fill="#222">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            *shapes,
            "</svg>\n",
        ]
    )


def _text(x: int, y: int, words: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'
