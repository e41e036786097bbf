"""Finds a CSV file's delimiter and header, and gives pyarrow only plain records.

A plain file is read where it lies. Any other is first rewritten into the scratch folder.
"""

import csv
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from jitform.cli.csv.records import is_plain, write_plain
from jitform.cli.encoding import find_encoding, open_text
from jitform.cli.request import Request

_DELIMITERS = ",;\t|"
_SAMPLE_LINES = 200


@dataclass(frozen=True)
class Layout:
    path: Path
    encoding: str
    delimiter: str
    header: list[str]
    header_lines: int
    """The lines that come before the records."""
    offset: int
    """Their size in UTF-8."""


@dataclass(frozen=True)
class _Reading:
    """The first lines, as one delimiter would have them."""

    delimiter: str
    header: list[str]
    skipped: int
    header_lines: int
    regularity: float
    """The share of records that are as wide as the header."""


def find_layout(path: Path, request: Request) -> Layout:
    encoding = find_encoding(path, request)
    with open_text(path, encoding, request) as file:
        sample = list(islice(file, (request.options.skip_rows or 0) + _SAMPLE_LINES))
    best = _best_reading(sample, request)
    offset = len("".join(sample[: best.header_lines]).encode())
    layout = Layout(path, encoding, best.delimiter, best.header, best.header_lines, offset)
    if encoding == "utf-8" and is_plain(path, offset, best.delimiter):
        return layout
    return rewritten(layout, request)


def rewritten(layout: Layout, request: Request) -> Layout:
    """A copy of the records alone, plain and in UTF-8."""
    if layout.header_lines == 0:
        return layout
    plain = request.scratch_file("plain.csv")
    with open_text(layout.path, layout.encoding, request) as file:
        lines = islice(enumerate(file, 1), layout.header_lines, None)
        write_plain(lines, plain, layout.delimiter, len(layout.header), request)
    return Layout(plain, "utf-8", layout.delimiter, layout.header, header_lines=0, offset=0)


def _best_reading(sample: list[str], request: Request) -> _Reading:
    lines = [line.removeprefix("\ufeff") for line in sample[:1]] + sample[1:]
    given, top = request.options.delimiter, request.options.skip_rows or 0
    if lines and (hint := re.fullmatch(r'"?sep=([\t -!#-~])"?\s*', lines[0])):
        given, top = given or hint[1], max(top, 1)
    if ".tsv" in Path(request.input).suffixes and all("\t" in line for line in lines[-2:]):
        given = given or "\t"
    readings = [
        reading
        for delimiter in given or _DELIMITERS
        if (reading := _read(lines, delimiter, top, request.options.skip_rows is None))
    ]
    if not readings:
        raise request.refusal("no line looks like a header. Pass --skip-rows or --delimiter")

    def merit(reading: _Reading) -> tuple[bool, float, int]:
        return len(reading.header) > 1, reading.regularity, len(reading.header)

    best, *others = sorted(readings, key=merit, reverse=True)
    if others and merit(others[0]) == merit(best) and len(best.header) > 1:
        raise request.refusal(
            f"either {best.delimiter!r} or {others[0].delimiter!r} could separate the fields. "
            "Pass --delimiter"
        )
    if any(line.strip(f" \r\n{best.delimiter}") for line in lines[top : best.skipped]):
        request.note(
            f"line {best.skipped + 1} is taken for the header, and what is above it is left out. "
            "--skip-rows chooses another"
        )
    if len(best.header) == 1 and len(readings) < len(given or _DELIMITERS):
        request.note("it is read as one column. If its first line is a title, pass --skip-rows")
    if all(_is_value(cell) for cell in best.header if cell):
        request.note(f"line {best.skipped + 1} is taken for the header, though it looks like data")
    return best


def _read(lines: list[str], delimiter: str, top: int, may_have_title: bool) -> _Reading | None:
    reader = csv.reader(lines[top:], delimiter=delimiter, skipinitialspace=delimiter != " ")
    records = []
    first = top
    with suppress(csv.Error):  # A huge field ends the sample.
        for cells in reader:
            if any(cell.strip() for cell in cells):
                records.append(([cell.strip() for cell in cells], first, top + reader.line_num))
            first = top + reader.line_num
    widths = Counter(len(cells) for cells, _, _ in records)
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    for index, (cells, first, end) in enumerate(records):
        # A title fills few cells. A header that leaves the first alone has an index column.
        is_sparse = 2 * sum(map(bool, cells)) <= usual and (bool(cells[0]) or len(cells) > 2)
        if may_have_title and is_sparse and index + 1 < len(records):
            continue
        if index > 0:
            # What is left out might be the header of one column, whose values hold delimiters.
            is_set_apart = records[index - 1][2] < first or len(records[index - 1][0]) > 1
            has_values = [any(map(_is_value, cells)) for cells, _, _ in records[index:]]
            if _is_value(cells[0]) or not (is_set_apart or (any(has_values) and not has_values[0])):
                return None
        return _Reading(delimiter, cells, first, end, widths[len(cells)] / len(records))
    return None


def _is_value(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?\d[-\d.,:/ T]*", cell))
