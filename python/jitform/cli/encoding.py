"""Finds a text file's encoding, and opens it in that."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from jitform.cli.request import CHUNK, Request

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


def find_encoding(path: Path, request: Request) -> str:
    if request.options.encoding:
        return str(request.options.encoding)
    with path.open("rb") as file:
        start = file.read(256)
        for mark, encoding in _MARKS.items():
            if start.startswith(mark):
                return encoding
        for zeros, encoding in [(start[1::2], "utf-16-le"), (start[::2], "utf-16-be")]:
            if zeros.count(0) > len(start) / 4:
                return encoding
        file.seek(0)
        decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        has_stray = has_utf8 = False
        while text := decoder.decode(chunk := file.read(CHUNK), final=not chunk):
            if not text.isascii():
                has_stray = has_stray or bool(re.search("[\udc80-\udcff]", text))
                has_utf8 = has_utf8 or bool(re.search("[^\0-\x7f\udc80-\udcff]", text))
    if not has_stray:
        return "utf-8"
    if has_utf8 or b"\0" in start:
        raise request.refusal("this is not UTF-8 text throughout. Name its --encoding")
    request.note("this is not UTF-8, so it is read as Windows-1252. --encoding names another")
    return "cp1252"


@contextmanager
def open_text(path: Path, encoding: str, request: Request) -> Iterator[TextIO]:
    """Line ends and a byte-order mark are left as they are."""
    try:
        with path.open(encoding=encoding, newline="") as file:
            yield file
    except UnicodeError as cause:
        raise request.refusal(f"this is not {encoding} text ({cause}). Pass --encoding") from None
