"""The forms in which people write numbers, dates and booleans, and how each is read.

A column takes the first form that fits every one of its values; with none, it is text.
"""

from dataclasses import dataclass, replace
from typing import TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

Rewrites: TypeAlias = tuple[tuple[str, str], ...]

NULL_WORDS = ("NA", "N/A", "n/a", "#N/A", "NULL", "null", "Null", "None", "\\N", "-")
"""Null among numbers, dates and booleans. Among text, "NA" may well be Namibia."""


@dataclass(frozen=True)
class Form:
    type: pa.DataType
    pattern: str
    rewrites: Rewrites = ()
    """Patterns and their replacements, which lead to the spelling that Arrow parses."""
    convention: tuple[str, str] | None = None
    """The option and the choice that it presumes, where another would read values otherwise."""
    remark: str = ""
    """What the user is told where it is used."""
    needs: tuple[str, ...] = ()
    """Patterns that some value must match, or the fit is taken for chance."""

    def matches(self, values: pa.Array) -> pa.Array:
        return matching(values, self.pattern)

    def fits(self, values: pa.Array) -> bool:
        if self.matches(values).false_count:
            return False
        try:
            # Any number is some float. Other types have bounds, or a calendar.
            return pa.types.is_floating(self.type) or self.read(values) is not None
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return False

    def rewritten(self, values: pa.Array) -> pa.Array:
        for pattern, replacement in self.rewrites:
            values = pc.replace_substring_regex(values, pattern, replacement)
        return values

    def read(self, values: pa.Array) -> pa.Array:
        values = self.rewritten(values)
        if pa.types.is_time(self.type):
            values = values.cast(pa.timestamp(self.type.unit))
        return values.cast(self.type)


def matching(values: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(values, f"^(?:{pattern})$")


def _numbers(sign: str, digits: str, rewrites: Rewrites = ()) -> list[Form]:
    whole = sign + digits
    exponent = r"(?:[eE][-+]?\d+)?"
    special = r"(?i:[-+]?(?:nan|inf|infinity))"
    point = rf"{sign}(?:{digits}(?:\.\d*)?|\.\d+){exponent}|{special}"
    forms = [
        Form(pa.int64(), whole, rewrites),
        Form(pa.decimal128(38, 0), rf"{sign}(?:0|[1-9]\d{{0,37}})", rewrites),
        Form(pa.float64(), whole, rewrites),
        Form(pa.float64(), point, rewrites, ("decimal", ".")),
    ]
    spaces = r"'\x{a0}\x{202f}\x{2019}"  # Apostrophes and no-break spaces.
    minus = r"\x{2212}"
    for mark, groups in [(".", f"[,{spaces}]"), (",", f"[.{spaces}]")]:
        grouped = rf"(?:{sign}|{minus})(?:[1-9]\d{{0,2}}(?:{groups}\d{{3}})+|{digits})"
        real = rf"{grouped}(?:[{mark}]\d+)?{exponent}|{special}"
        steps = (*rewrites, (minus, "-"), (groups, ""), (",", "."))
        remark = f"numbers like {'1,234.5' if mark == '.' else '1.234,5'}"
        forms.append(Form(pa.int64(), grouped, steps, ("decimal", mark), remark))
        forms.append(Form(pa.float64(), real, steps, ("decimal", mark), remark))
        # Accountants' negatives. Without a fraction, (212) and 12- are more likely codes.
        amount = rf"(?:[1-9]\d{{0,2}}(?:{groups}\d{{3}})+|{digits})[{mark}]\d+"
        steps = ((r"^\((.*)\)$|^(.*)-$", r"-\1\2"), *steps)
        remark += ", negative in brackets or before a minus"
        negative = rf"{real}|\({amount}\)|{amount}-"
        forms.append(Form(pa.float64(), negative, steps, ("decimal", mark), remark))
    return forms


def _times() -> list[Form]:
    def clock(fraction: int) -> str:
        return rf"\d\d?:\d\d(?::\d\d(?:\.\d{{1,{fraction}}})?)?"

    pad = (r"(^|[-T ])(\d)\b", r"\10\2")
    iso = r"\d{4}-\d\d-\d\d"
    zone = r"(?:Z|[-+]\d\d(?::?\d\d)?)"
    forms = [
        Form(pa.date32(), iso),
        Form(pa.timestamp("us"), rf"{iso}(?:[T ]{clock(6)})?"),
        Form(pa.timestamp("ns"), rf"{iso}(?:[T ]{clock(9)})?"),
        Form(pa.timestamp("us", "UTC"), rf"{iso}[T ]{clock(6)}{zone}"),
        Form(pa.timestamp("ns", "UTC"), rf"{iso}[T ]{clock(9)}{zone}"),
        Form(pa.time64("us"), clock(6), (pad, (r"^(\d\d)", r"1970-01-01 \1"))),
    ]
    names = ["jan(?:uary)?", "feb(?:ruary)?", "mar(?:ch)?", "apr(?:il)?", "may", "june?", "july?"]
    names += ["aug(?:ust)?", "sep(?:t|tember)?", "oct(?:ober)?", "nov(?:ember)?", "dec(?:ember)?"]
    numbered = tuple((rf"(?i)\b{name}\b", str(month)) for month, name in enumerate(names, 1))
    month = f"(?i:{'|'.join(names)})"
    for pattern, order, first, convention, example in [
        (r"\d{4}[-/.]\d\d?[-/.]\d\d?", r"\1-\2-\3", (), None, "2024/01/31"),
        (r"\d\d?\.\d\d?\.\d{4}", r"\3-\2-\1", (), None, "31.01.2024"),
        (r"\d\d?[-/]\d\d?[-/]\d{4}", r"\3-\2-\1", (), ("date_order", "dmy"), "31/01/2024"),
        (r"\d\d?[-/]\d\d?[-/]\d{4}", r"\3-\1-\2", (), ("date_order", "mdy"), "01/31/2024"),
        (rf"\d\d?[- ]{month}[- ]\d{{4}}", r"\3-\2-\1", numbered, None, "31 Jan 2024"),
        (rf"{month} \d\d?,? \d{{4}}", r"\3-\1-\2", numbered, None, "Jan 31, 2024"),
    ]:
        steps = (*first, (r"^(\d+)\D+(\d+)\D+(\d+)", order), pad)
        date = Form(pa.date32(), pattern, steps, convention, f"dates like {example}")
        forms += [
            date,
            replace(date, type=pa.timestamp("us"), pattern=f"{pattern}(?: {clock(6)})?"),
        ]
    return forms


_YES, _NO = "(?i:true|yes|t)", "(?i:false|no|f)"
_BOOLEANS = [
    Form(pa.bool_(), "(?i:true|false)"),
    Form(pa.bool_(), f"{_YES}|{_NO}", ((f"^{_YES}$", "1"), (f"^{_NO}$", "0")), needs=(_YES, _NO)),
]
# A leading zero or plus marks a code or a telephone number, unless the user says otherwise.
NUMBERS = _numbers("-?", r"(?:0|[1-9]\d*)")
_DECLARED_NUMBERS = _numbers("[-+]?", r"\d+", ((r"^\+", ""),))
_TIMES = _times()
ISO_TIMES = [form for form in _TIMES if not form.rewrites]


def forms_for(declared: pa.DataType | None) -> list[Form]:
    """The forms to try, in order, for a column of the declared type or of any."""
    if declared is None:
        return NUMBERS + _TIMES + _BOOLEANS
    as_it_is = [Form(declared, "(?s:.*)")]
    if pa.types.is_boolean(declared):
        family = as_it_is + _BOOLEANS
    elif pa.types.is_time(declared):
        family = [form for form in _TIMES if pa.types.is_time(form.type)]
    elif pa.types.is_temporal(declared):
        family = [form for form in _TIMES if not pa.types.is_time(form.type)]
    elif pa.types.is_primitive(declared) or pa.types.is_decimal(declared):
        family = _DECLARED_NUMBERS
    else:
        family = as_it_is
    return [replace(form, type=declared, needs=()) for form in family]


def parse_value(text: str, declared: pa.DataType | None) -> pa.Scalar | None:
    """One value in an unambiguous spelling. Without a declared type, any other is text."""
    values = pa.array([text])
    for form in forms_for(declared):
        if not form.remark and not form.needs and form.fits(values):
            return form.read(values)[0]
    return values[0] if declared is None else None
