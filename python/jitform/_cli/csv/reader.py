"""Reads CSV in two passes: the first settles the columns' types, and the second gives batches.

So a type that shows only late in the file is no surprise, and memory stays flat.
"""

import re
from itertools import count, islice

import pyarrow as pa

from jitform._cli.csv.layout import find_layout
from jitform._cli.csv.records import Records
from jitform._cli.request import Request, Source
from jitform._cli.text_column import Column, read, settle


def open_csv(request: Request) -> Source:
    with request.open_text() as file:
        lines = list(islice(file, (request.options.skip_rows or 0) + 200))
    layout = find_layout([line.removeprefix("\ufeff") for line in lines], request)
    header = layout.rows[0]
    names = _distinct_names([""] * len(header) if request.options.header is False else header)
    columns = Column.for_needed(names, request)
    records = Records(request, layout, list(columns))
    settle(columns, records.parts, layout.delimiter if len(names) > 1 else ",")
    if re.match(r'(?i)[",;\t|]*(grand )?(totals?|sum):?[",;\t|]', records.last_line):
        request.note("the last row looks like totals, and is data. --where can leave it out")
    last = len(names) - 1  # A delimiter at the end of each line makes no column.
    if last in columns and columns[last].type == pa.null() and not header[last]:
        del names[last], columns[last]
    fields = {i: pa.field(column.name, column.type) for i, column in columns.items()}
    return Source.of(request, names, fields, read(columns, records.parts()), records.rows)


def _distinct_names(header: list[str]) -> list[str]:
    """As DuckDB has them: a blank third name is `column2`, and a second `a` is `a_1`."""
    names: dict[str, str] = {}
    for position, cell in enumerate(header):
        name, numbers = cell or f"column{position}", count(1)
        while name.lower() in names:
            name = f"{cell or f'column{position}'}_{next(numbers)}"
        names[name.lower()] = name
    return list(names.values())
