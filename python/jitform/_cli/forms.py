"""The forms in which people write numbers, dates and booleans, and how each is read."""

from dataclasses import dataclass, replace
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

POINT, COMMA = "--decimal .", "--decimal ,"
NULL_WORDS = ("", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "Null", "None", "\\N", "-")
"""Null among numbers, dates and booleans. Among text, "NA" may well be Namibia."""
_SHORT, _SHORT_FRACTION = r"-?(?:0|[1-9]\d{0,14})", r"-?(?:0|[1-9]\d{0,7})\.\d{1,7}"
_DAY = r"(?:19|2[01])\d\d-(?:(?:0[13-9]|1[0-2])-(?:0[1-9]|[12]\d|30)|(?:0[13578]|1[02])-31|"
_DAY += r"02-(?:0[1-9]|1\d|2[0-8]))|(?:(?:19|2[01])(?:0[48]|[2468][048]|[13579][26])|2000)-02-29"


@dataclass(frozen=True)
class Form:
    type: pa.DataType
    pattern: str
    rewrites: tuple[tuple[str, str], ...] = ()
    """Patterns and their replacements, which lead to the spelling that Arrow parses."""
    convention: str = ""  # The flag that it presumes, where another would read values otherwise.
    remark: str = ""
    usual: str = ""  # A narrower pattern, all of whose values fit and lose no digit.

    def is_plain(self) -> bool:
        """Whether Arrow parses the values as they stand."""
        return not self.rewrites and self.type != pa.string()

    def fits(self, values: pa.Array) -> bool:
        # One search of them all is several times faster than one of each.
        lines = pc.binary_join(pa.ListArray.from_arrays([0, len(values)], values), "\n")
        is_spelled = matching(lines, f"(?:{self.pattern})(?:\n(?:{self.pattern}))*").true_count
        try:
            return is_spelled and self.read(values) is not None  # Types have bounds, or a calendar.
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return False

    def rewritten(self, values: pa.Array) -> pa.Array:
        for pattern, replacement in self.rewrites:
            values = pc.replace_substring_regex(values, pattern, replacement)
        return values

    def read(self, values: pa.Array) -> pa.Array:
        through = pa.timestamp(self.type.unit) if pa.types.is_time(self.type) else self.type
        return self.rewritten(values).cast(through).cast(self.type)


def matching(values: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(values, f"^(?:{pattern})$")


def _numbers(declared: pa.DataType | None) -> list[Form]:
    # A leading zero or plus marks a code or a telephone number, unless the user says otherwise.
    sign, digits = ("-?", r"(?:0|[1-9]\d*)") if declared is None else ("[-+]?", r"\d+")
    last = () if declared is None else ((r"^\+|\.0*$", ""),)
    tail = r"(?:[eE][-+]?\d+)?|(?i:[-+]?(?:nan|inf|infinity))"
    real = rf"{sign}(?:{digits}(?:\.\d*)?|\.\d+){tail}"
    forms = [
        Form(pa.int64(), sign + digits, last, usual=_SHORT),
        Form(pa.decimal128(38, 0), rf"{sign}(?:0|[1-9]\d{{0,37}})", last),
        Form(pa.float64(), real, last, POINT, usual=f"{_SHORT}|{_SHORT_FRACTION}"),
        Form(pa.string(), _SHORT + r"|\d{1,3}(?:\.\d{1,3}){3}"),  # IP addresses are not billions.
    ]
    for mark, other in [(".", ","), (",", ".")]:
        groups = rf"[{other}'\x{{a0}}\x{{202f}}\x{{2019}}]"  # Apostrophes and no-break spaces too.
        size = rf"(?:[1-9]\d{{0,2}}(?:{groups}\d{{3}})+|{digits})"
        signed, amount = rf"(?:{sign}|\x{{2212}}){size}", rf"{size}[{mark}]\d+"
        real = rf"{signed}(?:[{mark}]\d*)?{tail}|{sign}[{mark}]\d+{tail}"
        # Accountants' negatives. Without a fraction, (212) and 12- are more likely codes.
        real += rf"|\({amount}\)|{amount}-"
        steps = ((r"^\((.*)\)$|^(.*)-$|^\x{2212}", r"-\1\2"), (groups, ""), (",", "."), *last)
        remark = f"numbers like 1{other}234{mark}5"
        whole = Form(pa.int64(), signed, steps, f"--decimal {mark}", remark)
        forms += [whole, replace(whole, type=pa.float64(), pattern=real)]
    return forms


_ISO, _CLOCK = r"\d{4}-\d\d-\d\d", r"\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?)?"
_NAIVE, _ZONED = f"{_ISO}(?:[T ]{_CLOCK})?", rf"{_ISO}[T ]{_CLOCK}(?:Z|[-+]\d\d(?::?\d\d)?)"
_MOMENT = rf"(?:{_DAY})[T ](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{{1,6}})?"
ISO_TIMES = [
    Form(pa.date32(), _ISO, usual=_DAY),
    Form(pa.timestamp("us"), _NAIVE, usual=_MOMENT),
    Form(pa.timestamp("ns"), _NAIVE),
    Form(pa.timestamp("us", "UTC"), _ZONED, usual=f"{_MOMENT}Z"),
    Form(pa.timestamp("ns", "UTC"), _ZONED),
]
_PAD = (r"(^|[-T ])(\d)\b", r"\10\2")
_HALF_DAY = r"(?:0?[1-9]|1[0-2])(?::\d\d){1,2} ?(?i:[ap]m)"
_WHOLE_DAY = [(rf"(?i) 0?{hour}(:[\d:]+) ?pm$", rf" {hour + 12}\1") for hour in range(1, 12)]
_WHOLE_DAY += [(r"(?i) 12(:[\d:]+) ?am$", r" 00\1"), (r"(?i) ?[ap]m$", "")]
_ON_A_DAY = (r"^(\d)", r"1970-01-01 \1")
_TIMES = [Form(pa.time64(unit), _CLOCK, (_ON_A_DAY, _PAD)) for unit in ("us", "ns")]
_TIMES += [Form(pa.time64("us"), _HALF_DAY, (_ON_A_DAY, *_WHOLE_DAY, _PAD))]
_APART = rf"{_ISO} {_CLOCK} (?:UTC|Z|[-+]\d\d:?\d\d)", ((" (UTC|Z)", "Z"), (" ([-+])", r"\1"))
_MONTHS = ["jan(?:uary)?", "feb(?:ruary)?", "mar(?:ch)?", "apr(?:il)?", "may", "june?", "july?"]
_MONTHS += ["aug(?:ust)?", "sep(?:t|tember)?", "oct(?:ober)?", "nov(?:ember)?", "dec(?:ember)?"]


def _dates(is_declared: bool, has_order: bool) -> list[Form]:
    # A year of two digits is from 1969 to 2068, as in POSIX. Undeclared, it may be no year at all.
    year = r"\d\d(?:\d\d)?" if is_declared else r"\d{4}"
    century = ((r"^(69|[7-9]\d)-", r"19\1-"), (r"^(\d\d)-", r"20\1-")) * is_declared
    mark, month = "[-/.]" if has_order else "[-/]", f"(?i:{'|'.join(_MONTHS)})"
    named = tuple((rf"(?i)\b{name}\b", str(number)) for number, name in enumerate(_MONTHS, 1))
    forms = [*ISO_TIMES, *(Form(zoned.type, *_APART) for zoned in ISO_TIMES[3:])]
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
        timed = replace(date, type=pa.timestamp("us"), pattern=f"{pattern}(?:[T ]{_CLOCK})?")
        halved = replace(timed, pattern=f"{pattern} {_HALF_DAY}", rewrites=(*_WHOLE_DAY, *steps))
        forms += [date, timed, halved] * (is_declared or not flag.endswith("ymd"))
    return forms + [Form(pa.date32(), r"\d{8}", ((r"(..)(..)$", r"-\1-\2"),))] * is_declared


_YES, _NO = "(?i:true|yes|t)", "(?i:false|no|f)"
_BOOLEANS = [
    Form(pa.bool_(), "(?i:true|false)", usual="(?i:true|false)"),
    Form(pa.string(), "(?i:yes|t)"),  # Without its opposite, it may mean something else.
    Form(pa.string(), "(?i:no|f)"),
    Form(pa.bool_(), f"{_YES}|{_NO}", ((f"^{_YES}$", "1"), (f"^{_NO}$", "0"))),
]


@cache
def forms_for(declared: pa.DataType | None, decimal: str = "", date_order: str = "") -> list[Form]:
    """The forms to try, in order, for a column of the declared type or of any. Text has none."""
    dates = _dates(declared is not None, bool(date_order))
    if declared is None:
        forms = [*_numbers(None), *dates, *_TIMES, *_BOOLEANS]
    elif pa.types.is_temporal(declared):
        forms = (
            _TIMES if pa.types.is_time(declared) else dates * (not pa.types.is_interval(declared))
        )
    elif pa.types.is_boolean(declared):
        forms = [Form(declared, "[01]|(?i:true|false)"), *_BOOLEANS]
    else:
        is_number = pa.types.is_primitive(declared) or pa.types.is_decimal(declared)
        forms = _numbers(declared) * is_number
    given = {"--decimal": decimal, "--date-order": date_order}
    forms = [f for f in forms if f.convention.endswith(given.get(f.convention.split(" ")[0], ""))]
    if declared is None:
        return forms
    typed = [form for form in forms if form.type != pa.string()]
    return [f if f.type == declared else replace(f, type=declared, usual="") for f in typed]
