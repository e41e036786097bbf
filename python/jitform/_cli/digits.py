"""Finds numbers that a double would change, and the decimal type that holds them.

A number is left to a double if a program may have printed it from one, with however many digits:
0.10000000000000001 is, and 9007199254740993 is not.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

import pyarrow as pa
import pyarrow.compute as pc

from jitform._cli.request import Request
from jitform._data.values import MAX_DIGITS

# A double keeps 15 digits. Fast printers miss the nearest 17th at times, so below 1e9 we allow 17.
_LONG = [rf"[1-9]\d{{{n - 1}}}\.\d{{{(18 if n <= 9 else 16) - n}}}" for n in range(1, 16)]
_EXTREME = r"[1-9]\d{15}|0?\.0*[1-9]\d{17}|0?\.0{25}|[\d.]+[eE][-+]?0*(?:2[89]|[3-9]\d|[1-9]\d\d)\d"
DOUBTFUL = rf"(?:^|[\s:,\[])-?(?:{'|'.join(_LONG)}|{_EXTREME})"
"""Is found in a number, or a piece of JSON, that needs a closer look. Usual doubles do not."""


@dataclass
class Digits:
    changed: str = ""
    """The first number that a double would change."""
    whole: int = 0
    scale: int = 0

    def add(self, texts: Iterable[str]) -> None:
        for text in texts:
            if not self.changed and is_changed(text):
                self.changed = text
            try:
                number = Decimal(text)
                self.whole = max(self.whole, number.adjusted() + 1)
                self.scale = max(self.scale, -int(number.as_tuple().exponent))
            except (InvalidOperation, ValueError):  # The exponent of NaN or infinity is a letter.
                self.whole = MAX_DIGITS + 1

    def type(self, name: str, request: Request) -> pa.DataType:
        if not self.changed:
            return pa.float64()
        cause = f"column `{name}` holds {self.changed[:60]}, which a DOUBLE would round"
        if self.whole + self.scale > MAX_DIGITS:
            raise request.refusal(
                f"{cause}, and no DECIMAL fits all its values. Declare it DOUBLE in --schema to "
                "round them, or VARCHAR to keep them as text"
            )
        request.note(f"{cause}, so it is DECIMAL(38, {self.scale}). --schema declares a type")
        return pa.decimal128(MAX_DIGITS, self.scale)


def may_round(texts: pa.Array) -> bool:
    """False where all are short and have no exponent, which is quicker to see than DOUBTFUL."""
    data = texts.buffers()[2].to_pybytes()
    return b"e" in data or b"E" in data or pc.max(pc.binary_length(texts)).as_py() > 15


def is_changed(text: str) -> bool:
    """Whether it is neither a double's shortest spelling, nor one rounded at its last digit."""
    if not re.match(DOUBTFUL, text):
        return False
    try:
        written, double = Decimal(text), float(text)
    except InvalidOperation:  # An exponent of some twenty digits.
        return True
    rounded = f"{double:.{len(written.as_tuple().digits) - 1}e}"
    return written not in (Decimal(repr(double)), Decimal(rounded))
