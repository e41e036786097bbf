"""Cuts JSON into blocks of whole objects, which may stand in lines, be indented, or be an array."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from jitform._cli.progress import tracked
from jitform._cli.request import LONGEST_RECORD, Request
from jitform._cli.spelling import Number

# No string holds a line's end, and within an object a comma would part the two braces.
_TO_LAST_GAP = re.compile(r"(?s).*\}(?=[ \t]*+[\r\n]\s*+\{)")
_BLANK, _OPENING = re.compile(r"[\s\ufeff\x1a]*"), re.compile(r"\ufeff?\s*\[\s*")
_COMMA = re.compile(r"\s*,\s*+(?!\])")


def read_blocks(
    request: Request, size: int, parse: Callable[[str], Any], shows_bar: bool = False
) -> Iterator[tuple[str, Any]]:
    """Each block's text, and its rows: those of `parse`, or where that gives None, Python's."""
    rest, rows, is_array = "", 0, False
    wanted = size // 16 + 1  # The first is read before any type is known, which is slow.
    with request.text() as file:
        parts = iter(lambda: file.read(wanted), None)
        for more in tracked(parts, f"inspecting {request.name}", unit="B") if shows_bar else parts:
            text, is_last = rest + more, len(more) < wanted
            is_array = is_array if rows else bool(_OPENING.match(text))
            block = text if is_last else (whole := _TO_LAST_GAP.match(text)) and whole[0]
            if block and not is_array and (found := parse(block)):
                rest = text[len(block) :]
            else:
                objects, block, rest = _decode(text, rows, is_array, is_last, request)
                found = objects and (parse(block) or objects)
            if found:
                yield block, found
            if is_last:
                return
            # An unfinished object is decoded anew each time, so the text grows by a factor.
            rows, wanted = rows + len(found), max(size, 3 * len(rest))
            if "\n" in rest.strip() and (wanted := min(wanted, LONGEST_RECORD - len(rest))) <= 0:
                raise request.refusal(f"row {rows + 1} is an object of more than 64 MiB")


def _decode(
    text: str, rows: int, is_array: bool, is_last: bool, request: Request
) -> tuple[list[dict[str, Any]], str, str]:
    """The whole objects that follow row `rows`, their text without commas, and the rest."""
    decode = json.JSONDecoder(parse_float=Number, parse_constant=Number, object_pairs_hook=_object)
    first, later = (_COMMA if rows else _OPENING, _COMMA) if is_array else (_BLANK, _BLANK)
    objects, texts, start, end = [], [], 0, 0
    try:
        while gap := (later if end else first).match(text, end):
            if not text.startswith("{", start := gap.end()):
                break
            row, end = decode.raw_decode(text, start)
            objects.append(row)
            texts.append(text[start:end])
        if text[(start := max(start, end)) :].strip() != ("]" if is_array else ""):
            why = "a row must be an object" if gap else "Expecting ',' or the last ']'"
            raise json.JSONDecodeError(why, text, start)
    except (ValueError, RecursionError) as cause:
        why, at = getattr(cause, "msg", str(cause)), getattr(cause, "pos", start)
        # The end of the text fails within a string, or within a word no longer than -Infinity.
        if is_last or not (why.startswith("Unterminated") or len(text[at:].strip()) < 10):
            shown = re.split(r"[\r\n]", text[start:].lstrip()[:60])[0]
            line = text.count("\n", start, at) + 1
            place = f" (line {line} of the row, at {text[at : at + 30]!r})" * (at > start)
            what = f"{shown!r}: JSON parse error: {why}{place}"
            raise request.refusal(f"row {rows + len(objects) + 1}, {what}") from None
    return objects, "\n".join(texts), text[end:]


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("an object has a key twice")
    return found
