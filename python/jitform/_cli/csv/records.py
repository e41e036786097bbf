"""Gives pyarrow a CSV file in blocks of whole, plain records, and returns their fields as text.

In plain records, quotes enclose whole fields and no space pads a field. pyarrow would misread the
others without complaint: it takes ` "a"` for three characters, and an open quote to the end.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO
from itertools import chain, islice
from typing import Any, TextIO

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from jitform._cli.csv.layout import LONGEST_RECORD, QUOTED, Layout
from jitform._cli.progress import tracked
from jitform._cli.request import CHUNK, Parts, Request


class Records:
    """The first pass checks and counts, and later passes rely on what it found."""

    def __init__(self, request: Request, layout: Layout, positions: list[int]) -> None:
        self._request, self._layout, self._positions = request, layout, positions
        self._cuts: list[tuple[int, bool]] = []  # Each block's length, and whether it is plain.
        self.rows, self.last_line = 0, ""
        end = rf"\x{ord(layout.delimiter):02x}\r\n"
        pad = "" if layout.delimiter == " " else " *+"
        bare = rf'[^ "{end}](?:[^"{end}]*[^ "{end}])?'
        self._plain = rf'^(?:(?:"(?:[^"]|"")*"|{bare})?(?:[{end}]|$))*$'
        self._quoted = quoted = f"{pad}({QUOTED}){pad}"
        self._sound: Any = re.compile(rf'(?:(?:{quoted}|(?!{pad}")[^{end}]*+)(?:[{end}]|\Z))*')
        spaces = rf"|(?<![^{end}]) +|(?<! ) ++(?![^{end}])"
        trims = bool(pad) and not request.options.verbatim
        self._padding = re.compile(rf"(?<![^{end}]){quoted}{spaces * trims}")

    def parts(self) -> Parts:
        left = self.rows
        with self._open() as file:
            if not self._cuts:
                yield from self._first_pass(file)
                return
            for size, is_plain in self._cuts:
                block = file.read(size)
                tidy = block if is_plain else self._padding.sub(r"\1", block)
                rows, arrays = self._parse(tidy.encode())
                yield min(rows, left), {i: array[:left] for i, array in arrays.items()}
                left = max(left - rows, 0)

    @contextmanager
    def _open(self) -> Iterator[TextIO]:
        with self._request.open_text() as file:
            list(islice(file, self._layout.data_line))
            yield file

    def _first_pass(self, file: TextIO) -> Parts:
        request, delimiter = self._request, self._layout.delimiter
        empty_rows = re.compile(
            rf"\n{re.escape(delimiter) * (len(self._layout.rows[0]) - 1)}(?![^\r\n])"
        )
        empty = last_empty = trimmed = 0
        for block, data in self._blocks(file):
            tidy = block if data else self._padding.sub(r"\1", block)
            yield (part := self._parse(data or tidy.encode()))
            self._cuts.append((len(block), bool(data)))
            self.rows, trimmed = self.rows + part[0], trimmed + len(block) - len(tidy)
            text = f"\n{tidy}" if "\n" in tidy else f"\r{tidy}".replace("\r", "\n")
            filled = text.rstrip(f"\r\n{delimiter}")
            if all(array.null_count for array in part[1].values()):
                empty += len(empty_rows.findall(text))
            last_empty = len(empty_rows.findall(text, len(filled))) + (0 if filled else last_empty)
            self.last_line = filled[filled.rfind("\n") + 1 :] or self.last_line
        # Where empty rows lie among the data, they are rows of nulls, at the end too.
        if 0 < last_empty == empty and self._layout.rows[0][1:] and not request.options.verbatim:
            request.note(f"the empty rows at the end ({empty}) are left out. --verbatim keeps them")
            self.rows -= empty
        if trimmed and not request.options.verbatim:
            request.note("spaces around unquoted values are left out. --verbatim keeps them")

    def _blocks(self, file: TextIO) -> Iterator[tuple[str, bytes | None]]:
        """Each of whole records, and in UTF-8 too if they are plain."""
        starts = iter(lambda: file.read(CHUNK) + file.readline(), "")
        for start in tracked(starts, f"inspecting {self._request.name}", unit="B"):
            block, data, end = start, start.encode(), 0
            is_plain = pc.match_substring_regex([data], self._plain)[0].as_py()
            while not is_plain and (end := self._sound.match(block, end).end()) < len(block):
                if re.match(self._quoted, block[end:]):
                    what = f"has text after a closing quote: {block[end : end + 60]!r}"
                    raise self._refusal(block[:end], f'{what}. A quote within quotes is written ""')
                rest = StringIO(newline="")
                while '"' not in (line := file.readline()).replace('""', ""):
                    if not rest.write(line) or rest.tell() > LONGEST_RECORD:
                        raise self._refusal(block[:end], "opens a quote that is not closed")
                block += rest.getvalue() + line
            yield block, data if is_plain else None

    def _parse(self, block: bytes) -> tuple[int, dict[int, pa.Array]]:
        def judge(row: csv.InvalidRow) -> str:
            misfits.extend([row] if row.text.strip(f" \t{delimiter}") else [])
            return "skip"

        misfits: list[csv.InvalidRow] = []
        delimiter, width = self._layout.delimiter, len(self._layout.rows[0])
        data, names = block or b"\n", list(map(str, range(width)))
        parsing = csv.ParseOptions(delimiter=delimiter, invalid_row_handler=judge)
        parsing.ignore_empty_lines = width > 1  # With one column, an empty line is a null.
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(use_threads=False, block_size=len(data), column_names=names),
            parsing,
            csv.ConvertOptions(
                check_utf8=False,
                include_columns=[names[i] for i in self._positions or [0]],  # None would be all.
                default_column_type=pa.string(),
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=self._layout.quotes_all,
            ),
        )
        for row in misfits[:1]:
            before = re.split(rf"(?<![^\r\n]){re.escape(row.text)}(?![^\r\n])", block.decode())[0]
            count = f"{row.actual_columns} field{'s' * (row.actual_columns != 1)}"
            what = f"has {count} where the header has {width}: {row.text[:60]!r}"
            raise self._refusal(before, f"{what}. Mend it, or pass --delimiter or --skip-rows")
        arrays = {i: table[names[i]].chunk(0) for i in self._positions}  # One block, one chunk.
        if nulls := self._request.options.null:
            arrays = {
                i: pc.if_else(pc.is_in(a, pa.array(nulls)), None, a) for i, a in arrays.items()
            }
        return len(table), arrays

    def _refusal(self, before: str, what: str) -> Exception:
        """`before` is the start of the block in hand, up to the fault."""
        with self._open() as file:
            texts = chain((file.read(size) for size, _ in self._cuts), [before])
            ends = sum(len(f"{text}.".encode().splitlines()) - 1 for text in texts)
        line = self._layout.data_line + ends + 1
        return self._request.refusal(f"line {line} {what}")
