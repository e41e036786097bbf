"""The literals that random expressions draw on."""

import re
from decimal import Decimal

# fmt: off
NUMBERS = [
    0, 1, -1, 2, -2, 3, 7, 10, 31, 64, 127, 128, -129, 1000, 2**31 - 1, -(2**31), 2**31, 2**63 - 1,
    2**63, *map(Decimal, ["0.0", "0.1", "1.0", "-2.5", "0.05", "99.995", "1234567890.123456789"]),
    0.0, 0.5, -1.5, 1e10, 1e300,
]
TEXTS = ["", "a", "ab", ",", " ", "é", "1", "-7", "true", "thirteen byte", "n", "s", "2024-02-29"]

# Text that only some operations give a meaning, by a pattern for their spellings.
TOPICS = {
    "like": ["%", "a%", "%c", "%b%", "a_c", "_", "a%b%c", "%É%", "a\\%b", "%e__", "abc", "\\", "b"],
    "glob": ["*", "a*", "*c", "a?c", "[a-c]*", "*[!a]", "*a*b*", "a\\%b", "[", "??"],
    "regexp": [
        "a+", "^a.c$", "(a)(b)?", "[0-9]+", "\\d*", "(\\w+)@(\\w+)", "é|b", "", "<\\0>", "\\1", "g",
        "i",
    ],
    "str[fp]time": [
        "%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%d/%m/%y %I:%M %p", "%H:%M:%S", "%a %A %b %B", "%j %%",
        "%Y-%m-%dT%H:%M:%S.%f", "%-d.%-m.%Y", "%G-%V-%u", "%U %W %w", "%S.%g", "%Y",
        "%c", "%x %X", "%Y-%m-%d %T%z", "%H:%M:%S.%n", "%-H %-I %-M %-S %-j %-y", "%h %Z",
    ],
    "date_?(part|trunc|diff|sub)": [
        "millennium", "century", "decade", "year", "isoyear", "quarter", "month", "week", "day",
        "dow", "isodow", "doy", "yearweek", "era", "hour", "minute", "second", "millisecond",
        "microsecond", "epoch", "julian", "timezone",
    ],
    "^decode$": ["replace", "ignore", "strict"],
    "^printf$": ["%d", "%s", "%5s|%-5s|", "%x", "%+05d", "%.2f", "%e", "%g", "%,d %s", "100%%"],
    "^format$": ["{}", "{} {}", "{1}{0}", "{:>8}", "{:,}", "{:.2f}", "{:.3}", "{:#x}", "{{}}"],
    "parse_(dir|file)": ["a/b\\c.d", "/", "system", "backslash", "forward_slash", "both_slash"],
    "^json": ['{"a": [1, "x", null], "b": 2.5}', "[[1], {}]", "a", "$.a[1]", "$[#-1]", "/a/0", "$"],
    "timezone": ["UTC", "America/New_York", "Asia/Kolkata", "Australia/Lord_Howe"],
    "interval": [
        "1 day", "-90 days", "2 weeks", "36 hours", "-1.5 seconds", "1 microsecond",
        "2 days 3 hours",
    ],
}
# fmt: on


def texts_for(row):
    """The text that suits a row of the operation table: its example's, and its topic's."""
    quoted = [text.replace("''", "'") for text in re.findall(r"'((?:[^']|'')*)'", row.example)]
    for pattern, texts in TOPICS.items():
        if any(re.search(pattern, spelling) for spelling in row.spellings):
            quoted += texts
    return list(dict.fromkeys(quoted))
