"""Tells whether a CSV file's records are plain, and rewrites those that are not.

In plain records, quotes enclose whole fields and no space pads a field. pyarrow would misread
the others without complaint: it takes ` "a"` for three characters and an open quote to the end.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from jitform.cli.request import CHUNK, Request

LONGEST_RECORD = 1 << 26

Lines: TypeAlias = Iterator[tuple[int, str]]
"""Each with its number in the file."""


def is_plain(path: Path, offset: int, delimiter: str) -> bool:
    end = rf"\x{ord(delimiter):02x}\r\n"
    field = rf'"(?:[^"]|"")*"|[^ "{end}](?:[^"{end}]*[^ "{end}])?'
    pattern = rf"^(?:(?:{field})?(?:[{end}]|$))*$"
    rest = last = b""
    with path.open("rb") as file:
        file.seek(offset)
        for chunk in chain(iter(partial(file.read, CHUNK), b""), [b"\n"]):
            text = rest + chunk
            cut = max(text.rfind(b"\n"), text.rfind(b"\r")) + 1
            # A quoted field that goes on is closed here, and opened again in the next chunk.
            quote = b'"' * (text.count(b'"', 0, cut) % 2)
            whole, rest = text[:cut] + quote, quote + text[cut:]
            if not pc.match_substring_regex(pa.array([whole], pa.binary()), pattern)[0].as_py():
                return False
            last = whole.rstrip(b"\r\n")[-4096:] or last
    ends_in_empty_row = re.search(rb"[\r\n](%s)+$" % re.escape(delimiter.encode()), b"\n" + last)
    return not rest and not ends_in_empty_row


def write_plain(lines: Lines, path: Path, delimiter: str, width: int, request: Request) -> None:
    empty_row = delimiter * (width - 1) + "\n"
    waiting = 0
    keeps_empty_rows = width == 1 or request.options.verbatim
    has_trimmed = False
    with path.open("w", encoding="utf-8", newline="") as plain:
        for fields in _read_records(lines, delimiter, width, request):
            if not request.options.verbatim:
                trimmed = [field.strip(" ") for field in fields]
                has_trimmed, fields = has_trimmed or trimmed != fields, trimmed
            if not any(fields):
                waiting += 1
                continue
            # Where empty rows lie among the data, they are rows of nulls, at the end too.
            keeps_empty_rows = keeps_empty_rows or waiting > 0
            plain.write(empty_row * waiting + delimiter.join(fields) + "\n")
            waiting = 0
        if keeps_empty_rows:
            plain.write(empty_row * waiting)
        elif waiting:
            request.note(
                f"the empty rows at the end ({waiting}) are left out. --verbatim keeps them"
            )
    if has_trimmed:
        request.note("spaces round unquoted values are left out. --verbatim keeps them")


def _read_records(
    lines: Lines, delimiter: str, width: int, request: Request
) -> Iterator[list[str]]:
    """The fields of each record that is not blank. Quoted ones keep their quotes."""
    for number, line in lines:
        if '"' in line:
            fields = _split_quoted(line, lines, delimiter, number, request)
        else:
            fields = line.rstrip("\r\n").split(delimiter)
        if len(fields) == width:
            yield fields
        elif line.strip(f" \t\r\n{delimiter}"):
            raise request.refusal(
                f"line {number} has {len(fields)} field{'s' * (len(fields) != 1)} where the header "
                f"has {width}: {line.strip()[:60]!r}. Mend the line, or pass --delimiter or "
                "--skip-rows if the header was misread"
            )


def _split_quoted(
    text: str, lines: Lines, delimiter: str, number: int, request: Request
) -> list[str]:
    stop, pad = re.escape(delimiter), "" if delimiter == " " else " *+"
    field = re.compile(rf'{pad}("(?:[^"]|"")*+"){pad}|(?!{pad}")[^{stop}\r\n]*')
    fields = []
    position = 0
    while True:
        found = field.match(text, position)
        if found is None:
            text, position = text[position:] + _up_to_closing_quote(lines, number, request), 0
            continue
        fields.append(found[1] or found[0])
        follower = text[found.end() : found.end() + 1]
        if follower in "\r\n":
            return fields
        if follower != delimiter:
            raise request.refusal(
                f"line {number} has text after a closing quote: {text[position:].strip()[:60]!r}. "
                'A quote within quotes is written ""'
            )
        position = found.end() + 1


def _up_to_closing_quote(lines: Lines, number: int, request: Request) -> str:
    taken = []
    size = 0
    for _, line in lines:
        taken.append(line)
        size += len(line)
        if '"' in line.replace('""', ""):
            return "".join(taken)
        if size > LONGEST_RECORD:
            break
    raise request.refusal(f"line {number} opens a quote that is not closed")
