"""Finds columns of numbers that a double would change, and the decimals that hold them.

A number is left to a double if a program may have printed it from one, with however many digits:
0.10000000000000001 is, and 9007199254740993 is not.
"""

from collections.abc import Callable, Collection, Iterable
from decimal import Decimal, InvalidOperation
from typing import TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from jitform.cli.request import Request
from jitform.values import MAX_DIGITS

SURE_DIGITS = 15
"""A double keeps any number of so many."""

Scan: TypeAlias = Callable[[Collection[str]], Iterable[tuple[str, pa.Array]]]
"""A pass over the named columns. It gives pieces of each: numbers as text, without nulls."""


def _doubtful() -> str:
    # Fast printers miss the nearest 17th digit at times. Below 1e9 that is taken for the cause.
    most = {whole: 17 if whole <= 9 else SURE_DIGITS for whole in range(1, SURE_DIGITS + 1)}
    long = [rf"[1-9]\d{{{whole - 1}}}\.\d{{{n + 1 - whole}}}" for whole, n in most.items()]
    long += [rf"[1-9]\d{{{SURE_DIGITS}}}", r"0?\.0*[1-9]\d{17}", r"0?\.0{25}"]
    extreme = r"[\d.]+[eE][-+]?0*(?:2[89]\d|[3-9]\d\d|[1-9]\d{3})"
    return rf"(?:^|[\s:,\[])-?(?:{'|'.join(long)}|{extreme})"


_DOUBTFUL = _doubtful()


def are_doubtful(texts: pa.Array) -> pa.Array:
    """Which numbers, or which pieces of JSON, need a closer look. Usual doubles do not."""
    return pc.match_substring_regex(texts, _DOUBTFUL)


def exact_types(names: Collection[str], scan: Scan, request: Request) -> dict[str, pa.DataType]:
    """A decimal type for each of the columns that a double would change."""
    changed: dict[str, str] = {}
    for name, texts in scan(names) if names else ():
        if name not in changed and (example := first_changed(texts)):
            changed[name] = example
    widths = dict.fromkeys(changed, (0, 0))
    for name, texts in scan(changed) if changed else ():
        widths[name] = _widened(widths[name], texts)
    for name, (whole, scale) in widths.items():
        cause = f"column `{name}` holds {changed[name][:60]}, which a DOUBLE would round"
        if whole + scale > MAX_DIGITS:
            raise request.refusal(
                f"{cause}, and no DECIMAL fits all its values. Declare it DOUBLE in --schema to "
                "round them, or in CSV VARCHAR to keep them as text"
            )
        request.note(f"{cause}, so it is DECIMAL({MAX_DIGITS}, {scale}). --schema declares a type")
    return {name: pa.decimal128(MAX_DIGITS, scale) for name, (_, scale) in widths.items()}


def first_changed(texts: pa.Array) -> str | None:
    doubtful: list[str] = texts.filter(are_doubtful(texts)).to_pylist()
    return next((text for text in doubtful if not _is_printed_double(text)), None)


def _is_printed_double(text: str) -> bool:
    """Whether it is a double's shortest spelling, or one rounded at the last digit written."""
    double = float(text)
    try:
        written = Decimal(text)
    except InvalidOperation:  # An exponent of some twenty digits.
        return False
    digits = len(written.as_tuple().digits)
    return written == Decimal(repr(double)) or written == Decimal(f"{double:.{digits - 1}e}")


def _widened(width: tuple[int, int], texts: pa.Array) -> tuple[int, int]:
    """The digits before and after the point that hold `texts` too."""
    whole, scale = width
    try:
        for number in map(Decimal, texts.unique().to_pylist()):
            whole = max(whole, number.adjusted() + 1)
            scale = max(scale, -int(number.as_tuple().exponent))
    except (InvalidOperation, ValueError):  # The exponent of NaN and of infinity is a letter.
        return MAX_DIGITS + 1, 0
    return whole, scale
