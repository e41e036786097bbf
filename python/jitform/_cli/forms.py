"""The forms in which people write numbers, dates and booleans, and how each is read."""

from dataclasses import dataclass, replace
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

POINT, COMMA = "--decimal .", "--decimal ,"
NULL_WORDS = ("", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "Null", "None", "\\N", "-")
"""Null among numbers, dates and booleans. Among text, "NA" may well be Namibia."""


@dataclass(frozen=True)
class Form:
    type: pa.DataType
    pattern: str
    rewrites: tuple[tuple[str, str], ...] = ()
    """Patterns and their replacements, which lead to the spelling that Arrow parses."""
    convention: str = ""
    """The flag that it presumes, where another would read values otherwise."""
    remark: str = ""
    needs: tuple[str, ...] = ()
    """Patterns that some value must match, or the fit is taken for chance."""

    def fits(self, values: pa.Array) -> bool:
        text = as_lines(values)  # One search of them all is several times faster than one of each.
        if not matching(text, f"(?:{self.pattern})(?:\n(?:{self.pattern}))*").true_count:
            return False
        if pa.types.is_floating(self.type):  # Any number is some float, but two lines are not one.
            return bool(text[0].as_py().count("\n") == len(values) - 1)
        try:
            return self.read(values) is not None  # Other types have bounds, or a calendar.
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return False

    def rewritten(self, values: pa.Array) -> pa.Array:
        for pattern, replacement in self.rewrites:
            values = pc.replace_substring_regex(values, pattern, replacement)
        return values

    def read(self, values: pa.Array) -> pa.Array:
        through = pa.timestamp(self.type.unit) if pa.types.is_time(self.type) else self.type
        return self.rewritten(values).cast(through).cast(self.type)


def as_lines(values: pa.Array) -> pa.Array:
    """One string that has a line for each, none of which may be null."""
    return pc.binary_join(pa.ListArray.from_arrays([0, len(values)], values), "\n")


def matching(values: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(values, f"^(?:{pattern})$")


def _numbers(declared: pa.DataType | None) -> list[Form]:
    # A leading zero or plus marks a code or a telephone number, unless the user says otherwise.
    sign, digits = ("-?", r"(?:0|[1-9]\d*)") if declared is None else ("[-+]?", r"\d+")
    last = () if declared is None else ((r"^\+|\.0*$", ""),)
    tail = r"(?:[eE][-+]?\d+)?|(?i:[-+]?(?:nan|inf|infinity))"
    forms = [
        Form(pa.int64(), sign + digits, last),
        Form(pa.decimal128(38, 0), rf"{sign}(?:0|[1-9]\d{{0,37}})", last),
        Form(pa.float64(), rf"{sign}(?:{digits}(?:\.\d*)?|\.\d+){tail}", last, POINT),
    ]
    for mark, other in [(".", ","), (",", ".")]:
        groups = rf"[{other}'\x{{a0}}\x{{202f}}\x{{2019}}]"  # Apostrophes and no-break spaces too.
        size = rf"(?:[1-9]\d{{0,2}}(?:{groups}\d{{3}})+|{digits})"
        signed, amount = rf"(?:{sign}|\x{{2212}}){size}", rf"{size}[{mark}]\d+"
        real = rf"{signed}(?:[{mark}]\d*)?{tail}|{sign}[{mark}]\d+{tail}"
        steps = ((r"\x{2212}", "-"), (groups, ""), (",", "."), *last)
        # Where every value has three points or more, they are more likely IP addresses.
        needs = (r"[^.]*(?:\.[^.]*){1,2}|.*,.*",) * (mark == ",")
        remark = f"numbers like 1{other}234{mark}5"
        whole = Form(pa.int64(), signed, steps, f"--decimal {mark}", remark, needs)
        forms += [whole, replace(whole, type=pa.float64(), pattern=real)]
        # Accountants' negatives. Without a fraction, (212) and 12- are more likely codes.
        steps = ((r"^\((.*)\)$|^(.*)-$", r"-\1\2"), *steps)
        negative = rf"{real}|\({amount}\)|{amount}-"
        forms.append(replace(forms[-1], pattern=negative, rewrites=steps))
    return forms


def _clock(fraction: int) -> str:
    return rf"\d\d?:\d\d(?::\d\d(?:\.\d{{1,{fraction}}})?)?"


_ISO, _ZONE = r"\d{4}-\d\d-\d\d", r"(?:Z|[-+]\d\d(?::?\d\d)?)"
ISO_TIMES = [
    Form(pa.date32(), _ISO),
    Form(pa.timestamp("us"), rf"{_ISO}(?:[T ]{_clock(6)})?"),
    Form(pa.timestamp("ns"), rf"{_ISO}(?:[T ]{_clock(9)})?"),
    Form(pa.timestamp("us", "UTC"), rf"{_ISO}[T ]{_clock(6)}{_ZONE}"),
    Form(pa.timestamp("ns", "UTC"), rf"{_ISO}[T ]{_clock(9)}{_ZONE}"),
]
_PAD = (r"(^|[-T ])(\d)\b", r"\10\2")
_TIME = Form(pa.time64("us"), _clock(6), (_PAD, (r"^(\d\d)", r"1970-01-01 \1")))
_HALF_DAY = r" (?:0?[1-9]|1[0-2])(?::\d\d){1,2} ?(?i:[ap]m)"
_WHOLE_DAY = [(rf"(?i) 0?{hour}(:[\d:]+) ?pm$", rf" {hour + 12}\1") for hour in range(1, 12)]
_WHOLE_DAY += [(r"(?i) 12(:[\d:]+) ?am$", r" 00\1"), (r"(?i) ?[ap]m$", "")]
_MONTHS = ["jan(?:uary)?", "feb(?:ruary)?", "mar(?:ch)?", "apr(?:il)?", "may", "june?", "july?"]
_MONTHS += ["aug(?:ust)?", "sep(?:t|tember)?", "oct(?:ober)?", "nov(?:ember)?", "dec(?:ember)?"]


def _dates(is_declared: bool, has_order: bool) -> list[Form]:
    # A year of two digits is from 1969 to 2068, as in POSIX. Undeclared, it may be no year at all.
    year = r"\d\d(?:\d\d)?" if is_declared else r"\d{4}"
    century = ((r"^(69|[7-9]\d)-", r"19\1-"), (r"^(\d\d)-", r"20\1-")) * is_declared
    mark, month = "[-/.]" if has_order else "[-/]", f"(?i:{'|'.join(_MONTHS)})"
    named = tuple((rf"(?i)\b{name}\b", str(number)) for number, name in enumerate(_MONTHS, 1))
    forms = list(ISO_TIMES)
    for pattern, first, order, flag, example in [
        (r"\d{4}[-/.]\d\d?[-/.]\d\d?", (), r"\1-\2-\3", "", "2024/01/31"),
        (rf"\d\d?{mark}\d\d?{mark}{year}", (), r"\3-\2-\1", "--date-order dmy", "31/01/2024"),
        (rf"\d\d?{mark}\d\d?{mark}{year}", (), r"\3-\1-\2", "--date-order mdy", "01/31/2024"),
        (rf"{year}{mark}\d\d?{mark}\d\d?", (), r"\1-\2-\3", "--date-order ymd", "24/01/31"),
        (rf"\d\d?\.\d\d?\.{year}", (), r"\3-\2-\1", "", "31.01.2024"),
        (rf"\d\d?[- ]{month}[- ]{year}", named, r"\3-\2-\1", "", "31 Jan 2024"),
        (rf"{month} \d\d?,? {year}", named, r"\3-\1-\2", "", "Jan 31, 2024"),
    ]:
        steps = (*first, (r"^(\d+)\D+(\d+)\D+(\d+)", order), _PAD, *century)
        date = Form(pa.date32(), pattern, steps, flag, f"dates like {example}")
        timed = replace(date, type=pa.timestamp("us"), pattern=f"{pattern}(?:[T ]{_clock(6)})?")
        halved = replace(timed, pattern=pattern + _HALF_DAY, rewrites=(*_WHOLE_DAY, *steps))
        forms += [date, timed, halved] * (is_declared or not flag.endswith("ymd"))
    return forms + [Form(pa.date32(), r"\d{8}", ((r"(..)(..)$", r"-\1-\2"),))] * is_declared


_YES, _NO = "(?i:true|yes|t)", "(?i:false|no|f)"
_BOOLEANS = [
    Form(pa.bool_(), "(?i:true|false)"),
    Form(pa.bool_(), f"{_YES}|{_NO}", ((f"^{_YES}$", "1"), (f"^{_NO}$", "0")), needs=(_YES, _NO)),
]


@cache
def forms_for(declared: pa.DataType | None, decimal: str = "", date_order: str = "") -> list[Form]:
    """The forms to try, in order, for a column of the declared type or of any. Text has none."""
    dates = _dates(declared is not None, bool(date_order))
    if declared is None:
        forms = [*_numbers(None), *dates, _TIME, *_BOOLEANS]
    elif pa.types.is_temporal(declared):
        forms = [_TIME] if pa.types.is_time(declared) else dates
    elif pa.types.is_boolean(declared):
        forms = [Form(declared, "[01]|(?i:true|false)"), *_BOOLEANS]
    else:
        is_number = pa.types.is_primitive(declared) or pa.types.is_decimal(declared)
        forms = _numbers(declared) * is_number
    given = {"--decimal": decimal, "--date-order": date_order}
    forms = [f for f in forms if f.convention.endswith(given.get(f.convention.split(" ")[0], ""))]
    return forms if declared is None else [replace(f, type=declared, needs=()) for f in forms]
