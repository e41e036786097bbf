"""Rewrites the figures in a page of docs/, and leaves its prose alone."""

from collections.abc import Sequence
from pathlib import Path

from compare.chart import bar_chart
from compare.report import Table

BEGIN = "<!-- `tools/dev bench --write` replaces all from here... -->"
END = "<!-- ...to here. -->"


def write(page: Path, origin: str, tables: Sequence[Table]) -> None:
    """`origin` is a sentence on the command, the machine and the versions."""
    before, _, rest = page.read_text().partition(BEGIN)
    _, found, after = rest.partition(END)
    if not found:
        raise SystemExit(f"{page} must hold the line {BEGIN} and, after it, the line {END}")
    blocks = [f"{origin}\n"]
    for table in tables:
        if table.bars:
            chart = page.with_suffix(".svg")
            chart.write_text(bar_chart(table.title, table.bars))
            blocks.insert(1, f"![{table.title}]({chart.name})\n")
        blocks.append(table.markdown())
    page.write_text("\n".join([before + BEGIN + "\n", *blocks, END + after]))
