"""Copies a JSON array of objects, or indented objects in a row, to JSON Lines, in flat memory."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile

from jitform._cli.request import CHUNK, LONGEST_RECORD, Request


def as_json_lines(request: Request, scratch: Path, is_array: bool) -> Request:
    opening, separator, closing = (r"\[", ",", "]") if is_array else ("", "", "")
    first, later = (re.compile(rf"\ufeff?\s*+{mark}\s*+(?=\{{)") for mark in (opening, separator))
    decode, rest, rows = json.JSONDecoder(parse_int=str).raw_decode, "", 0
    encoding = request.options.encoding
    with (
        NamedTemporaryFile("w", encoding=encoding, dir=scratch, delete=False) as copy,
        request.text() as file,
    ):
        while len(rest) <= LONGEST_RECORD and (more := file.read(CHUNK)):
            text, end = rest + more, 0
            with suppress(ValueError, RecursionError):  # The object may go on in the next part.
                while gap := (later if rows else first).match(text, end):
                    end, rows = decode(text, gap.end())[1], rows + 1
                    copy.write(text[gap.end() : end].replace("\r", "").replace("\n", "") + "\n")
            rest = text[end:]
    if (rest := rest.strip()) != closing:
        why = "JSON parse error: a whole object, or the end of the data, should come here"
        raise request.refusal(f"row {rows + 1}, {rest[:60]!r}: {why}")
    return replace(request, path=copy.name, compression=None)
