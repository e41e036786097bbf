"""Rewrites the figures of one part of the benchmark in a page, and leaves all else alone."""

from collections.abc import Sequence
from pathlib import Path

from compare.chart import bar_chart
from compare.report import Table

END = "<!-- ...to here. -->"


def begin(part: str) -> str:
    return f"<!-- `tools/dev bench {part} --write` replaces all from here... -->"


def write(page: Path, part: str, origin: str, tables: Sequence[Table]) -> None:
    """`origin` is a sentence on the command, the machine and the versions."""
    before, _, rest = page.read_text().partition(begin(part))
    _, found, after = rest.partition(END)
    if not found:
        raise SystemExit(f"{page} must hold the line {begin(part)} and, after it, the line {END}")
    blocks: list[str] = []
    for table in (table for table in tables if table.is_in_manual):
        if table.bars:
            chart = page.with_suffix(".svg")
            chart.write_text(bar_chart(table.title, table.bars))
            blocks.insert(0, f"![{table.title}]({chart.name})\n")
        blocks.append(table.markdown())
    page.write_text("\n".join([f"{before}{begin(part)}\n", *blocks, f"{origin}\n", END + after]))
