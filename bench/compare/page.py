"""Rewrites the figures of one part of the benchmark in the manual, and leaves all else alone."""

from collections.abc import Sequence
from pathlib import Path

from compare.chart import bar_chart
from compare.report import Table

PAGE, CHART, README = "docs/performance.md", "docs/performance.svg", "README.md"
END = "<!-- ...to here. -->"


def begin(part: str) -> str:
    return f"<!-- `tools/dev bench {part} --write` replaces all from here... -->"


def _replace(page: Path, part: str, blocks: Sequence[str]) -> None:
    before, _, rest = page.read_text().partition(begin(part))
    _, found, after = rest.partition(END)
    if not found:
        raise SystemExit(f"{page} must hold the line {begin(part)} and, after it, the line {END}")
    page.write_text("\n".join([f"{before}{begin(part)}\n", *blocks, END + after]))


def write(root: Path, part: str, origin: str, tables: Sequence[Table]) -> None:
    """`origin` is a sentence on the rounds, the machine and the versions."""
    shown = [table for table in tables if table.is_in_manual]
    _replace(root / PAGE, part, [*(table.markdown() for table in shown), f"{origin}\n"])
    for table in (table for table in shown if table.bars):
        (root / CHART).write_text(bar_chart(table.title, table.bars))
        _replace(root / README, part, [f"{table.headline}\n", f"![{table.title}]({CHART})\n"])
