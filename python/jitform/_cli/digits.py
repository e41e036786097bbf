"""Finds numbers that a double would change, and the decimal type that holds them."""

import re
from decimal import Context, Decimal

import pyarrow as pa
import pyarrow.compute as pc

from jitform._cli.request import Request
from jitform._data.values import MAX_DIGITS

LONG = r"[\d.]{17}|\d{16}|[\d.][eE][-+]?0*[1-9]\d\d"
"""Is found in each number that needs a closer look. A double keeps 15 digits."""
_QUIET = Context(traps=[])  # An exponent of twenty digits gives NaN.


def is_changed(text: str) -> bool:
    """Whether it is neither a double's shortest spelling, nor one rounded at its last digit."""
    if not re.search(LONG, text):
        return False
    written, double = Decimal(text, _QUIET), float(text)
    rounded = f"{double:.{max(len(written.as_tuple().digits) - 1, 0)}e}"
    return written not in (Decimal(repr(double)), Decimal(rounded))


def has_changed(numbers: pa.Array) -> bool:
    long = numbers.filter(pc.match_substring_regex(numbers, LONG))
    respelled = long.cast(pa.float64()).cast(pa.string())
    return any(map(is_changed, long.filter(pc.not_equal(long, respelled)).to_pylist()))


class Digits:
    changed = ""  # The first number that a double would change.
    whole = scale = 0  # The most digits before the point, and after it.

    def add(self, text: str) -> None:
        self.changed = self.changed or (text if is_changed(text) else "")
        number = Decimal(text, _QUIET)
        self.whole = max(self.whole, number.adjusted() + 1)
        exponent = int(number.as_tuple().exponent) if number.is_finite() else -MAX_DIGITS - 1
        self.scale = max(self.scale, -exponent)

    def type(self, name: str, request: Request) -> pa.DataType:
        if not self.changed:
            return pa.float64()
        cause = f"column `{name}` holds {self.changed[:60]}, which a DOUBLE would round"
        if self.whole + self.scale > MAX_DIGITS:
            remedy = "Declare it DOUBLE in --schema to round them, or VARCHAR to keep them as text"
            raise request.refusal(f"{cause}, and no DECIMAL fits all its values. {remedy}")
        request.note(f"{cause}, so it is DECIMAL(38, {self.scale}). --schema declares a type")
        return pa.decimal128(MAX_DIGITS, self.scale)
