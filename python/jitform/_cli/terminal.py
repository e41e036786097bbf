"""Shows a result as a table: its first rows, and as many columns as the terminal has room for."""

import shutil
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

import pyarrow as pa

from jitform._cli.spelling import is_number, spelled

_ROWS = 40
_CELL_WIDTH = 40
_GAP = "  "


@contextmanager
def table_writer(file: BinaryIO, schema: pa.Schema) -> Iterator[Callable[[pa.RecordBatch], None]]:
    cells: list[list[str]] = [[] for _ in schema]
    rows = 0

    def write(batch: pa.RecordBatch) -> None:
        nonlocal rows
        if rows < _ROWS:
            for column, array in zip(cells, batch.slice(0, _ROWS - rows).columns, strict=True):
                column += spelled(array).fill_null("NULL").to_pylist()
        rows += batch.num_rows

    yield write
    columns = _that_fit(
        [_aligned(field, texts) for field, texts in zip(schema, cells, strict=True)]
    )
    lines = [_GAP.join(row).rstrip() for row in zip(*columns, strict=True)]
    summary = (
        f"{_share(min(rows, _ROWS), rows, 'row')}, {_share(len(columns), len(schema), 'column')}"
    )
    if rows > _ROWS or len(columns) < len(schema):
        summary += ". -o FILE or --format csv gives all"
    file.write("\n".join([*lines, summary, ""]).encode())


def _aligned(field: pa.Field, texts: list[str]) -> list[str]:
    """A column's lines, all of one width: its name, its type, a rule and its values."""
    cells = [_printable(text) for text in [field.name, str(field.type), *texts]]
    width = max(map(_width, cells))
    cells.insert(2, "─" * width)
    padded = ((cell, " " * (width - _width(cell))) for cell in cells)
    return [pad + cell if is_number(field.type) else cell + pad for cell, pad in padded]


def _that_fit(columns: list[list[str]]) -> list[list[str]]:
    room = shutil.get_terminal_size().columns + len(_GAP)
    for count, column in enumerate(columns):
        room -= _width(column[0]) + len(_GAP)
        if room < 0:
            return columns[: max(count, 1)]
    return columns


def _printable(text: str) -> str:
    """A control character would act on the terminal, so it is shown by its escape."""
    shown = "".join(
        repr(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in text[: _CELL_WIDTH + 1]
    )
    return shown if len(shown) <= _CELL_WIDTH else shown[: _CELL_WIDTH - 1] + "…"


def _width(text: str) -> int:
    spacing = (c for c in text if unicodedata.category(c) not in {"Mn", "Me", "Cf"})
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in spacing)


def _share(shown: int, total: int, noun: str) -> str:
    return f"{f'{shown} of ' * (shown < total)}{total:,} {noun}{'s' * (total != 1)}"
