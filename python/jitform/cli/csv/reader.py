"""Reads CSV in two passes: the first settles the columns' types, and the second gives batches.

So a type that shows only late in the file is no surprise, and memory stays flat.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import count
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from jitform.cli.csv.column import Column
from jitform.cli.csv.layout import Layout, find_layout, rewritten
from jitform.cli.csv.records import LONGEST_RECORD
from jitform.cli.digits import exact_types
from jitform.cli.progress import tracked
from jitform.cli.request import CHUNK, Request, Source, native_file


def open_csv(path: Path, request: Request) -> Source:
    layout = find_layout(path, request)
    names = _distinct_names(layout.header)
    try:
        columns, rows, block = _survey(layout, names, request)
    except pa.ArrowInvalid:
        # Rewriting drops a blank row of another width, and names the line of any other.
        layout = rewritten(layout, request)
        columns, rows, block = _survey(layout, names, request)
    _settle(list(columns.values()), layout.delimiter, request)
    _keep_digits(columns, layout, block, request)
    _note_totals(layout, request)

    # A delimiter at the end of each line makes no column.
    last = len(names) - 1
    is_empty = last in columns and columns[last].field().type == pa.null()
    if is_empty and not layout.header[last]:
        del names[last], columns[last]
    parts = (
        (batch.num_rows, [column.read(batch[str(i)]) for i, column in columns.items()])
        for batch in _texts(layout, list(columns), block, request)
    )
    fields = {i: column.field() for i, column in columns.items()}
    return Source.of(request, names, fields, parts, rows)


def _distinct_names(header: list[str]) -> list[str]:
    """As DuckDB has them: a blank third name is `column2`, and a second `a` is `a_1`."""
    names: dict[str, str] = {}
    for position, cell in enumerate(header):
        name = stem = cell or f"column{position}"
        for number in count(1):
            if name.lower() not in names:
                break
            name = f"{stem}_{number}"
        names[name.lower()] = name
    return list(names.values())


def _survey(
    layout: Layout, names: list[str], request: Request
) -> tuple[dict[int, Column], int, int]:
    """The needed columns, shown all their values; the row count; a block size for any record."""
    declared = request.declared(names)
    block = CHUNK
    while True:
        columns = {i: Column(names[i], declared.get(i), request) for i in request.needed(names)}
        rows = 0
        try:
            batches = _texts(layout, list(columns), block, request)
            for batch in tracked(batches, f"inspecting {request.name}"):
                for i, column in columns.items():
                    column.observe(batch[str(i)], rows)
                rows += batch.num_rows
        except pa.ArrowInvalid as cause:
            block *= 8
            if "straddl" not in str(cause) or block > LONGEST_RECORD:
                raise
        else:
            return columns, rows, block


def _settle(columns: list[Column], delimiter: str, request: Request) -> None:
    proofs = [column.conventions() for column in columns]
    proven = {convention for proof in proofs if len(proof) == 1 for convention in proof}
    remarks = defaultdict(list)
    for column in columns:
        column.settle(proven, delimiter)
        for remark in column.remarks():
            remarks[remark].append(f"`{column.name}`")
    for remark, subjects in remarks.items():
        request.note(f"{', '.join(subjects)}: {remark}")


def _keep_digits(columns: dict[int, Column], layout: Layout, block: int, request: Request) -> None:
    places = {column.name: i for i, column in columns.items() if column.may_round()}

    def scan(names: Collection[str]) -> Iterator[tuple[str, pa.Array]]:
        batches = _texts(layout, [places[name] for name in names], block, request)
        for batch in tracked(batches, f"inspecting {request.name}"):
            for name in names:
                yield name, columns[places[name]].numbers(batch[str(places[name])])

    for name, exact in exact_types(places, scan, request).items():
        columns[places[name]].retype(exact)


def _texts(
    layout: Layout, positions: list[int], block: int, request: Request
) -> Iterator[pa.RecordBatch]:
    """The columns at `positions`, all as text and named by position."""
    if layout.path.stat().st_size == layout.offset:
        return
    width = len(layout.header)
    wanted = [str(i) for i in positions or [0]]  # To pyarrow, none means all.
    file = native_file(layout.path)
    file.seek(layout.offset)
    yield from pa.csv.open_csv(
        file,
        pa.csv.ReadOptions(column_names=[str(i) for i in range(width)], block_size=block),
        pa.csv.ParseOptions(
            delimiter=layout.delimiter,
            newlines_in_values=True,
            ignore_empty_lines=width > 1,  # With one column, an empty line is a null.
        ),
        pa.csv.ConvertOptions(
            include_columns=wanted,
            column_types=dict.fromkeys(wanted, pa.string()),
            null_values=["", *request.options.null],
            strings_can_be_null=True,
        ),
    )


def _note_totals(layout: Layout, request: Request) -> None:
    with layout.path.open("rb") as file:
        file.seek(max(layout.offset, layout.path.stat().st_size - 4096))
        last_line = (file.read().strip().splitlines() or [b""])[-1]
    if re.match(rb'[",;\t|]*(grand )?(totals?|sum):?[",;\t|]', last_line, re.I):
        request.note(
            "the last row looks like totals, and is read as data. --where can leave it out"
        )
