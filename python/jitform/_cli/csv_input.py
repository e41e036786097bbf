"""Reads CSV in two passes: the first settles the columns' types, and the second gives batches.

pyarrow is given blocks of whole, plain records, in which quotes enclose whole fields and no space
pads a field. It would take ` "a"` for three characters, and an open quote to the end of the file.
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from jitform._cli.csv_layout import LONGEST_RECORD, QUOTED, find_layout
from jitform._cli.progress import tracked
from jitform._cli.request import CHUNK, Request, Source
from jitform._cli.text_column import Column, settle

_MOST_IN_A_PATTERN = 64  # Columns. With more, a pattern takes longer to prepare than it saves.


def open_csv(request: Request) -> Source:
    file = _File(request)
    names, columns, trims = file.names, file.columns, not request.options.verbatim
    parts = settle(list(columns.values()), file.scan, file.delimiter if names[1:] else ",")
    # Where empty rows lie among the data, they are rows of nulls, at the end too.
    if trims and len(names) > 1 and 0 < file.last_empty == file.empty:
        request.note(f"empty rows at the end ({file.empty}) are left out. --verbatim keeps them")
        file.rows -= file.empty
    if trims and file.is_padded:
        request.note("spaces around unquoted values are left out. --verbatim keeps them")
    if re.match(r'(?i)[",;\t|]*(grand )?(totals?|sum):?[",;\t|]', file.last_line):
        request.note("the last row looks like totals, and is data. --where can leave it out")
    types = {name: columns[name].type if name in columns else pa.null() for name in names}
    if not file.layout.header[-1] and names[-1] in columns and types[names[-1]] == pa.null():
        types.popitem()  # A delimiter at the end of each line makes no column.
    return Source(request, pa.schema(types), parts, file.rows)


class _File:
    """The first pass checks and counts, and later passes rely on what it found."""

    def __init__(self, request: Request) -> None:
        self.request, self.layout = request, find_layout(request)
        self.names, self.delimiter = self.layout.names(), self.layout.delimiter
        self.columns = {x[0]: Column(*x, request) for x in request.needed(self.names).items()}
        self.rows = self.empty = self.last_empty = 0
        self.is_padded, self.last_line, self._line = False, "", _line_ends(self.layout.above) + 1
        self._plain: dict[int, bool] = {}  # For each block, by its number.

    def scan(self, types: dict[str, pa.DataType] | None) -> Iterator[pa.RecordBatch]:
        is_first, left = not self._plain, self.rows
        bare = re.escape(self.delimiter * (len(self.names) - 1) or "\0")
        empty_rows = re.compile(rf"{bare}(?<![^\r\n]{bare})(?![^\r\n])").findall
        for block, wanted in self._plain_blocks():
            part = self._parse(block, wanted, types or {})
            yield part.select(wanted) if is_first else part[: max(left, 0)]
            left -= len(part)
            if is_first:
                self.rows, self._line = self.rows + len(part), self._line + _line_ends(block)
                self.empty += len(empty_rows(block)) if all(c.null_count for c in part) else 0
                if filled := block.rstrip(f"\r\n{self.delimiter}"):
                    self.last_line = filled[max(map(filled.rfind, "\r\n")) + 1 :]
                    self.last_empty = 0
                self.last_empty += len(empty_rows(block, len(filled)))

    def _plain_blocks(self) -> Iterator[tuple[str, list[str]]]:
        """Each with the columns to parse, which are not those that a search has found usual."""
        request, mark = self.request, rf"\x{ord(self.delimiter):02x}"
        end, pad = rf"{mark}\r\n", "" if self.delimiter == " " else " *+"
        plain = rf'"(?:[^"]|"")*"|[^ "{end}](?:[^"{end}]*[^ "{end}])?'
        quoted = f"{pad}({QUOTED}){pad}"
        field = rf'(?:{quoted}|(?!{pad}")[^{end}]*+)'
        spaces = rf"|(?<![^{end}]) +|(?<! ) ++(?![^{end}])" * (not request.options.verbatim)
        blocks, rest = request.blocks(CHUNK, len(self.layout.above)), ""
        blocks = blocks if self._plain else tracked(blocks, f"inspecting {request.name}", unit="B")
        for number, more in enumerate(chain(blocks, [""])):
            block, rest, wanted = rest + more, "", list(self.columns)
            if number not in self._plain:
                usual = {name: column.usual(plain) for name, column in self.columns.items()}
                row = mark.join(f"(?:{usual.get(name) or plain})?" for name in self.names)
                if len(self.names) <= _MOST_IN_A_PATTERN and _is_all(block, f"{row}(?:\r?\n|$)"):
                    self._plain[number], wanted = True, [name for name in usual if not usual[name]]
                else:
                    self._plain[number] = _is_all(block, f"(?:{plain})?(?:[{end}]|$)")
            if not self._plain[number]:
                rest = re.sub(rf"\A(?:{field}(?:{mark}{field})*(?:[\r\n]|\Z))*", "", block)
                whole = block.removesuffix(rest)
                block = re.sub(rf"(?<![^{end}]){quoted}{pad and spaces}", r"\1", whole)
                self.is_padded |= len(block) < len(whole)
            if block:
                yield block, wanted
            if re.match(rf"(?:{field}{mark})*{quoted}[^{end}]", rest):
                what = f'text after a closing quote: {rest[:60]!r}. A quote in quotes is written ""'
                raise request.refusal(f"line {self._line} has {what}")
            if rest and (not more or len(rest) > LONGEST_RECORD):
                raise request.refusal(f"line {self._line} opens a quote that is not closed")

    def _parse(self, block: str, wanted: list[str], types: dict[str, Any]) -> pa.RecordBatch:
        def judge(row: csv.InvalidRow) -> str:
            misfits.extend([row] if row.text.strip(f" \t{self.delimiter}") else [])
            return "skip"

        misfits: list[csv.InvalidRow] = []
        data, names, nulls = block.encode(), self.names, self.request.options.null
        parsing = csv.ParseOptions(delimiter=self.delimiter, invalid_row_handler=judge)
        parsing.ignore_empty_lines = len(names) > 1  # With one column, an empty line is a null.
        converting = csv.ConvertOptions(
            check_utf8=False,
            include_columns=wanted or names[:1],  # None would be all.
            column_types={} if nulls else types,
            default_column_type=pa.string(),
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=self.layout.quotes_all,
        )
        whole = csv.ReadOptions(use_threads=False, block_size=len(data), column_names=names)
        table = csv.read_csv(pa.BufferReader(data), whole, parsing, converting)
        for row in misfits[:1]:
            before = re.split(rf"(?<![^\r\n]){re.escape(row.text)}(?![^\r\n])", block)[0]
            count = f"{row.actual_columns} field{'s' * (row.actual_columns != 1)}"
            raise self.request.refusal(
                f"line {self._line + _line_ends(before)} has {count} where the header has "
                f"{len(names)}: {row.text[:60]!r}. Mend it, or pass --delimiter or --skip-rows"
            )
        arrays = [column.chunk(0) for column in table.columns]  # One block, one chunk.
        if nulls:
            arrays = [pc.if_else(pc.is_in(a, pa.array(nulls)), None, a) for a in arrays]
        return pa.record_batch(arrays, table.column_names)


def _is_all(block: str, pattern: str) -> bool:
    return bool(pc.match_substring_regex([block], f"^(?:{pattern})*$").true_count)


def _line_ends(text: str) -> int:
    return text.count("\n") or text.count("\r")
