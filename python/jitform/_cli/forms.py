"""The forms in which people write numbers, dates and booleans, and the SQL that reads each."""

from calendar import month_abbr, month_name
from functools import cache
from typing import NamedTuple

import pyarrow as pa
from pyarrow.types import is_boolean, is_date, is_decimal, is_time, is_timestamp

from jitform._cli.spelling import is_number
from jitform._errors import Error
from jitform._programs.direct import transform

POINT, COMMA = "--decimal .", "--decimal ,"
NULL_WORDS = ("", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "Null", "None", "\\N", "-")
"""Null among numbers, dates and booleans. Among text, "NA" may well be Namibia."""


class Form(NamedTuple):
    type: pa.DataType
    pattern: str
    sql: str = "x"  # Prepares the text `x` for pyarrow's cast, which fails where SQL's would round.
    convention: str = ""  # The flag that it presumes, where another would read values otherwise.
    remark: str = ""
    usual: str = ""  # A pattern for the values that pyarrow's CSV parser may convert by itself.

    def respelled(self, texts: pa.Array) -> pa.Array:
        """Null where a text has another form."""
        sql = f"CASE WHEN regexp_full_match(x, $q${self.pattern}$q$) THEN {self.sql} END"
        return transform(pa.record_batch({"x": texts}), sql, compile="never")[0]

    def read(self, texts: pa.Array) -> pa.Array:
        wide = pa.decimal256(76, self.type.scale) if is_decimal(self.type) else self.type
        return self.respelled(texts).cast(wide).cast(self.type)  # 128 bits would wrap around.

    def fits(self, texts: pa.Array) -> bool:
        try:
            return bool(self.read(texts).null_count == texts.null_count)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError, Error):
            return False  # Types have bounds, or a calendar.


def _numbers(is_declared: bool) -> list[Form]:
    # A leading zero or plus marks a code or a telephone number, unless the user says otherwise.
    sign, digits = ("[-+]?", r"\d+") if is_declared else ("-?", r"(0|[1-9]\d*)")
    bare = r"regexp_replace(ltrim({}, '+'), '(\d)\.0*$', '\1')" if is_declared else "{}"
    x, tail = bare.format("x"), r"([eE][-+]?\d+)?|(?i:[-+]?(nan|inf|infinity))"
    short, fraction = r"-?(0|[1-9]\d{0,14})", r"-?(0|[1-9]\d{0,7})\.\d{1,7}"  # At most 15 digits.
    real = rf"{sign}({digits}(\.\d*)?|\.\d+){tail}"
    forms = [
        Form(pa.int64(), sign + digits, x, usual=short),
        Form(pa.decimal128(38, 0), rf"{sign}(0|[1-9]\d{{0,37}})", x),
        Form(pa.float64(), real, x, POINT, usual=f"{short}|{fraction}"),
        Form(
            pa.string(), r"-?(0|[1-9]\d*)|\d{1,3}(\.\d{1,3}){3}"
        ),  # IP addresses are not billions.
    ]
    for mark, other in [(".", ","), (",", ".")]:
        groups = f"{other}'\u2019\u00a0\u202f"  # Apostrophes and no-break spaces too.
        size = rf"([1-9]\d{{0,2}}([{groups}]\d{{3}})+|{digits})"
        signed, amount = f"({sign}|\u2212){size}", rf"{size}[{mark}]\d+"
        # With accountants' negatives. Without a fraction, (212) and 12- are more likely codes.
        real = rf"\({amount}\)|{amount}-|({signed}([{mark}]\d*)?|{sign}[{mark}]\d+){tail}"
        sql = f"translate(if(x LIKE '%-', '-' || x[:-2], x), $$(\u2212{mark}){groups}$$, '--.')"
        how = bare.format(sql), f"--decimal {mark}", f"numbers like 1{other}234{mark}5"
        forms += [Form(pa.int64(), signed, *how), Form(pa.float64(), real, *how)]
    return forms


_BOOLEANS = [
    Form(pa.bool_(), "(?i:true|false)", usual="(?i:true|false)"),
    Form(pa.string(), "(?i:yes|t)"),  # Without its opposite, it may mean something else.
    Form(pa.string(), "(?i:no|f)"),
    Form(pa.bool_(), "(?i:true|yes|t|false|no|f)", "x::BOOLEAN"),
]
_UNITS = {"us": "%f", "ns": "%n"}  # With strptime's specifier for the fraction.
_DAY, _CLOCK = r"\d{4}-\d\d-\d\d", r"\d\d?:\d\d(:\d\d(\.\d{1,9})?)?"
_NAIVE, _ZONED = f"{_DAY}([T ]{_CLOCK})?", rf"{_DAY}[T ]{_CLOCK}(Z|[-+]\d\d(:?\d\d)?)"
ISO_TIMES = [Form(pa.date32(), _DAY, usual=_DAY)]
ISO_TIMES += [Form(pa.timestamp(unit), _NAIVE, usual=_NAIVE) for unit in _UNITS]
ISO_TIMES += [Form(pa.timestamp(unit, "UTC"), _ZONED, usual=_ZONED) for unit in _UNITS]


def usual_of(forms: list[Form]) -> str:
    """The first form's usual values that rule out none of the others."""
    if is_decimal(forms[0].type):
        return ""  # pyarrow's CSV parser checks the bounds of every other type.
    has_nanoseconds = any(is_timestamp(f.type) and f.type.unit == "ns" for f in forms)
    return forms[0].usual.replace(r"\d{4}", r"(1[7-9]|2[01])\d\d" if has_nanoseconds else r"\d{4}")


def _strptime(day: str, unit: str = "us") -> str:
    """SQL for a day and any time. It cuts `31-January-2024 5:45pm` into `31 Jan 2024 5 45 pm`."""
    words = r"regexp_replace(x, '(\d+)T?\W*|([a-z]{2,3})\w*\W*', '\1\2 ', 'gi')"
    tails = ["%M", "%M %S", f"%M %S {_UNITS[unit]}"]
    clocks = ["", *(f"%H {tail}" for tail in tails), *(f"%I {tail} %p" for tail in tails)]
    formats = [f"{day} {clock}".strip() for clock in clocks if day or clock]
    return f"strptime({words}, {[f.replace('%Y', '%y') for f in formats] + formats})"


def _times(is_declared: bool, has_order: bool) -> list[Form]:
    year = r"\d\d(\d\d)?" if is_declared else r"\d{4}"  # Two digits may be no year at all.
    mark = "[-/.]" if has_order else "[-/]"
    month = f"(?i:{'|'.join([*month_abbr[1:], *month_name[1:], 'Sept'])})"
    clock = f"{_CLOCK}([ \u00a0\u202f]?(?i:[ap]m))?"
    apart = rf"{_DAY} {_CLOCK} (UTC|Z|[-+]\d\d:?\d\d)"
    closed_up = r"regexp_replace(replace(x, 'UTC', 'Z'), ' ([-+Z])', '\1')"
    forms = ISO_TIMES + [Form(pa.timestamp(unit, "UTC"), apart, closed_up) for unit in _UNITS]
    for pattern, day, convention, example in [
        (r"\d{4}[-/.]\d\d?[-/.]\d\d?", "%Y %m %d", "", "2024/01/31"),
        (rf"\d\d?{mark}\d\d?{mark}{year}", "%d %m %Y", "--date-order dmy", "31/01/2024"),
        (rf"\d\d?{mark}\d\d?{mark}{year}", "%m %d %Y", "--date-order mdy", "01/31/2024"),
        (rf"{year}{mark}\d\d?{mark}\d\d?", "%Y %m %d", "--date-order ymd", "24/01/31"),
        (rf"\d\d?\.\d\d?\.{year}", "%d %m %Y", "", "31.01.2024"),
        (rf"\d\d?[- ]{month}[- ]{year}", "%d %b %Y", "", "31 Jan 2024"),
        (rf"{month} \d\d?,? {year}", "%b %d %Y", "", "Jan 31, 2024"),
        *[(r"\d{8}", "%Y%m%d", "", "")] * is_declared,
    ]:
        how = convention, example and f"dates like {example}"
        timed = f"{pattern}((T|,? ){clock})?"
        forms += [Form(pa.date32(), pattern, f"{_strptime(day)}::DATE", *how)]
        forms += [Form(pa.timestamp(u), timed, f"{_strptime(day, u)}::TEXT", *how) for u in _UNITS]
    return forms + [Form(pa.time64(unit), clock, _strptime("", unit)) for unit in _UNITS]


@cache
def forms_for(declared: pa.DataType | None, decimal: str = "", date_order: str = "") -> list[Form]:
    """The forms to try, in order, for a column of the declared type or of any. Text has none."""
    is_declared = declared is not None
    forms = _numbers(is_declared) + _times(is_declared, bool(date_order)) + _BOOLEANS
    given = {"--decimal": decimal, "--date-order": date_order}
    forms = [f for f in forms if f.convention.endswith(given.get(f.convention.split(" ")[0], ""))]
    if not is_declared:
        return forms
    forms.append(Form(pa.bool_(), "[01]|(?i:true|false)"))
    kinds = (is_number, is_date, is_timestamp, is_time, is_boolean)
    return [f._replace(type=declared) for k in kinds if k(declared) for f in forms if k(f.type)]
