"""Reads CSV in two passes: the first settles the columns' types, and the second gives batches.

pyarrow is given blocks of whole, plain records, in which quotes enclose whole fields and no space
pads a field. It would take ` "a"` for three characters, and an open quote to the end of the file.
"""

import re
from collections.abc import Iterator
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from jitform._cli.csv_layout import QUOTED, find_layout
from jitform._cli.request import CHUNK, LONGEST_RECORD, Request, Source
from jitform._cli.text_column import Column, settle


def open_csv(request: Request) -> Source:
    file = _File(request)
    names, columns, trims = file.names, file.columns, not request.options.verbatim
    forms = settle(columns, file.scan, file.delimiter if len(names) > 1 else ",")
    # Where empty rows lie among the data, they are rows of nulls, at the end too.
    if trims and 0 < file.last_empty == file.empty:
        request.note(f"empty rows at the end ({file.empty}) are left out. --verbatim keeps them")
        file.rows -= file.empty
    if trims and file.is_padded:
        request.note("spaces around unquoted values are left out. --verbatim keeps them")
    last_line = file.last_filled.splitlines()[-1]
    if re.match(r'(?i)[",;\t|]*(grand )?(totals?|sum):?[",;\t|]', last_line):
        request.note("the last row looks like totals, and is data. --where can leave it out")
    types = dict.fromkeys(names, pa.null()) | (needed := {c.name: c.type for c in columns})
    if not file.layout.header[-1] and needed.get(names[-1]) == pa.null():
        types.popitem()  # A delimiter at the end of each line makes no column.
    return Source(request, pa.schema(types), file.scan(), file.rows, forms)


class _File:
    """The first pass checks and counts, and later passes rely on what it found."""

    def __init__(self, request: Request) -> None:
        self.request, self.layout = request, find_layout(request)
        self.names, self.delimiter = self.layout.names(), self.layout.delimiter
        self.columns = [Column(*x, request) for x in request.needed(self.names).items()]
        self.rows = self.empty = self.last_empty = 0
        self.is_padded, self.last_filled, self._line = False, " ", self.layout.lines_above + 1
        self._plain: dict[int, bool] = {}  # For each block, by its number.

    def scan(self) -> Iterator[pa.RecordBatch]:
        is_first, left = not self._plain, self.rows
        bare = re.escape(self.delimiter * (len(self.names) - 1) or "\0")
        empty_rows = re.compile(rf"{bare}(?<![^\r\n]{bare})(?![^\r\n])").findall
        for block, typed in self._plain_blocks():
            part = self._parse(block, typed)
            yield part if is_first else part[: max(left, 0)]
            left -= len(part)
            if is_first:
                self.rows, self._line = self.rows + len(part), self._line + _line_ends(block)
                self.empty += len(empty_rows(block)) if all(c.null_count for c in part) else 0
                if filled := block.rstrip(f"\r\n{self.delimiter}"):
                    self.last_filled, self.last_empty = filled, 0
                self.last_empty += len(empty_rows(block, len(filled)))

    def _plain_blocks(self) -> Iterator[tuple[str, dict[str, Column]]]:
        """Each with the columns that need not come as text, since their values are usual ones."""
        request, mark = self.request, rf"\x{ord(self.delimiter):02x}"
        end, pad = rf"{mark}\r\n", "" if self.delimiter == " " else " *+"
        plain = rf'"([^"]|"")*"|[^ "{end}]([^"{end}]*[^ "{end}])?'
        quoted = f"{pad}({QUOTED}){pad}"
        field = rf'(?:{quoted}|(?!{pad}")[^{end}]*+)'
        spaces = rf"|(?<![^{end}]) +|(?<! ) ++(?![^{end}])" * (not request.options.verbatim)
        blocks, rest = request.blocks(CHUNK, self.layout.lines_above, not self._plain), ""
        for number, more in enumerate(chain(blocks, [""])):
            block, rest = rest + more, ""
            typed = {c.name: c for c in self.columns if c.usual and not (c.words or c.may_round)}
            if number not in self._plain:
                row = mark.join(f"({typed[n].usual if n in typed else plain})?" for n in self.names)
                # A pattern for many columns takes longer to prepare than it saves.
                is_usual = len(self.names) < 300 and _is_all(block, f"{row}(\r?\n|$)")
                typed = typed if is_usual else {}
                self._plain[number] = bool(typed) or _is_all(block, f"({plain})?([{end}]|$)")
            if not self._plain[number]:
                rest = re.sub(rf"\A(?:{field}(?:{mark}{field})*(?:[\r\n]|\Z))*", "", block)
                whole = block.removesuffix(rest)
                block = re.sub(rf"(?<![^{end}]){quoted}{pad and spaces}", r"\1", whole)
                self.is_padded |= len(block) < len(whole)
            if block:
                yield block, typed
            if re.match(rf"(?:{field}{mark})*{quoted}[^{end}]", rest):
                what = f'text after a closing quote: {rest[:60]!r}. A quote in quotes is written ""'
                raise request.refusal(f"line {self._line} has {what}")
            if rest and (not more or len(rest) > LONGEST_RECORD):
                raise request.refusal(f"line {self._line} opens a quote that is not closed")

    def _parse(self, block: str, typed: dict[str, Column]) -> pa.RecordBatch:
        def judge(row: csv.InvalidRow) -> str:
            misfits.extend([row] if row.text.strip(f" \t{self.delimiter}") else [])
            return "skip"

        misfits: list[csv.InvalidRow] = []
        data, names, nulls = block.encode(), self.names, self.request.options.null
        parsing = csv.ParseOptions(delimiter=self.delimiter, invalid_row_handler=judge)
        parsing.ignore_empty_lines = len(names) > 1  # With one column, an empty line is a null.
        converting = csv.ConvertOptions(
            include_columns=[c.name for c in self.columns] or names[:1],  # None would be all.
            column_types={} if nulls else {name: column.type for name, column in typed.items()},
            default_column_type=pa.string(),
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=self.layout.quotes_all,
        )
        whole = csv.ReadOptions(use_threads=False, block_size=len(data), column_names=names)
        try:
            table = csv.read_csv(pa.BufferReader(data), whole, parsing, converting)
        except pa.ArrowException:
            if not typed:
                raise
            return self._parse(block, {})  # A usual spelling may yet be no value, like 31 April.
        for row in misfits[:1]:
            above = re.split(rf"(?<![^\r\n]){re.escape(row.text)}(?![^\r\n])", block)[0]
            line, count = self._line + _line_ends(above), row.actual_columns
            what = f"{count} field{'s' * (count != 1)} where the header has {len(names)}"
            remedy = "Mend it, or pass --delimiter or --skip-rows"
            raise self.request.refusal(f"line {line} has {what}: {row.text[:60]!r}. {remedy}")
        arrays = [column.chunk(0) for column in table.columns]  # One block, one chunk.
        if nulls:
            arrays = [pc.if_else(pc.is_in(a, pa.array(nulls)), None, a) for a in arrays]
        return pa.record_batch(arrays, table.column_names)


def _is_all(block: str, pattern: str) -> bool:
    return bool(pc.match_substring_regex([block], f"^({pattern})*$").true_count)


def _line_ends(text: str) -> int:
    return text.count("\n") or text.count("\r")
