"""The columns that random expressions read: edge values of every flat type, among ordinary ones."""

import math
import uuid
from datetime import datetime, timedelta

import pyarrow as pa

from oracle.values import (
    DAY,
    INTERVAL,
    TICKS,
    counts_of,
    is_bytes,
    is_text,
    nearest_float,
    ticks_per_day,
    types,
)

ROWS = 200
# So that a dictionary with int8 indices can hold any column.
MOST_DISTINCT = 124
ZONE = "America/New_York"

INTEGERS = [pa.type_for_alias(f"{u}int{bits}") for u in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = [pa.float32(), pa.float64()]
DECIMALS = [
    pa.decimal128(*digits)
    for digits in [(4, 1), (3, 3), (9, 0), (15, 2), (18, 6), (19, 4), (38, 0), (38, 10), (38, 36)]
]
NUMBERS = INTEGERS + FLOATS + DECIMALS
TIMES = [
    pa.date32(),
    pa.date64(),
    *map(pa.time32, ["s", "ms"]),
    *map(pa.time64, ["us", "ns"]),
    *map(pa.timestamp, TICKS),
    pa.timestamp("us", ZONE),
    pa.timestamp("ns", ZONE),
    pa.timestamp("ms", "Australia/Lord_Howe"),  # Its clocks change by half an hour.
    pa.timestamp("s", "-08:00"),
    pa.timestamp("us", "UTC"),
    *map(pa.duration, TICKS),
]
FLAT = [pa.bool_(), *NUMBERS, pa.string(), pa.binary(), *TIMES, pa.null()]
RECORD = pa.struct([("n", pa.int32()), ("s", pa.string())])

# fmt: off
EDGE_FLOATS = [
    0.0, math.inf, math.nan, 0.5, 1.0, 1.5, 2.5, 0.49999999999999994, 0.1, 1.005, 1.15, 99.9, 127.5,
    128.5, 255.5, 32767.5, 65535.5, 2.0**24, 2147483647.5, 2147483648.5, 2.0**31, 4294967295.5,
    2.0**52 - 0.5, 2.0**53, 2.0**63, 2.0**64, 1e15, 1e16, 1e-5, 1e38, 3.4028234663852886e38, 3.5e38,
    1e-45, 5e-324, 2.2250738585072014e-308, 1.7976931348623157e308, 709.7827128, 710.0, math.pi,
]
EDGE_TEXTS = [
    "", " ", "a", "A", "b", "ab", "abc", "ABC", "abcabc", "aaa", "a,b,,c", "  padded  ", "a%b",
    "a_b", "a\\b", "a.b", "it's", "tab\there", "line\nbreak", "nul\0byte", "twelve bytes",
    "thirteen byte", "thirteen bytf", "The quick brown fox jumps over the lazy dog, and runs off",
    "é", "É", "naïve café", "straße", "ÀÉÎ", "İstanbul", "ǅ", "ΣΊΣΥΦΟΣ", "日本語のテキスト", "😀",
    "a😀b", "e\u0301", "\u00a0nbsp\u00a0", "user@example.com",
    "0", "1", "-1", "+5", " 12 ", "007", "127", "128", "-129", "2147483648", "-0", "1.5", "-.25",
    "5.", "99.995", "1e2", "1E-3", "1e400", "9223372036854775807", "18446744073709551616", "0x1F",
    "1_000", "1 2", "-", "nan", "inf", "-Infinity", "true", "FALSE", "t", "no",
    "2024-02-29", "2023-02-29", "1969-12-31 23:59:59.5", "2024-07-01T12:00:00Z", "2024-02-03 junk",
    "2024-03-10 02:30:00", "2024-07-01 12:00:00+05:30", "12:34:56", "23:59:59.999", "25:00:00",
    "2024-11-03 01:30", "1969-12-31 23:59:59.999999999", "01:02:03.123456789", "2024-2-3",
    "24:00:00", "2 days 03:04:05", "-1 day", "03/02/24 4:05 PM", "Sat Saturday Feb February",
    "3.2.2024", "2024", "a" * 63 + "é" + "b" * 64, "ab" * 40, "xé" * 50 + ",abc",
    "\\x41\\xff", "ɐȺK",
]
EDGE_MOMENTS = [
    "1970-01-01", "1969-12-31 23:59:59.999999", "1969-12-31 23:59:58.25", "1955-03-04 05:06:07.125",
    "1900-02-28 12:00", "2000-02-29 23:59:59", "2000-12-31", "2001-01-01", "2021-01-03",
    "2020-12-31", "2023-01-31", "2024-01-31 01:02:03.000004", "2024-02-29", "2024-12-30",
    "2024-03-10 06:59:59", "2024-03-10 07:00", "2024-03-09 07:30", "2024-03-10 02:30",
    "2024-11-03 05:30", "2024-11-03 06:30", "2024-11-03 01:30", "2038-01-19 03:14:08",
    "2024-04-06 14:45", "2024-04-06 15:15", "2024-04-07 01:45", "2024-10-05 15:30",
    "2024-10-06 02:15", "1883-11-18 17:00", "2437-03-08 07:00", "1582-10-10",
    "1700-06-15", "2250-07-04 12:00", "0001-01-02", "0999-09-09 09:09:09", "9999-12-30 23:59:59",
]
# fmt: on


def column(random, type, nulls=0.12):
    """Each edge value at least once, as far as there is room, in a random order."""
    if types.is_null(type):
        return [None] * ROWS
    if types.is_struct(type):
        fields = zip(*(column(random, field.type) for field in type), strict=True)
        edges, usual = [], [dict(zip(type.names, row, strict=True)) for row in fields]
    else:
        edges, usual = _pools(random, type)
    edges = random.sample(edges, min(len(edges), MOST_DISTINCT - len(usual))) if edges else []
    values = edges + random.choices(usual, k=ROWS - len(edges))
    random.shuffle(values)
    return [None if random.random() < nulls else value for value in values]


def _pools(random, type):
    """The edge values, and the ordinary ones."""
    if types.is_boolean(type):
        return [], [False, True]
    if is_text(type):
        return EDGE_TEXTS, ["", "a", "b", "abc", ",", "1", "42", "é", "2024-02-29"]
    if is_bytes(type):
        edges = [text.encode() for text in EDGE_TEXTS] + [b"\xff", b"\x80\0", b"\xff" * 13]
        return edges, [b"", b"a", b"abc", b"\0"]
    if types.is_floating(type):
        usual = [random.uniform(-size, size) for size in (1, 10, 1e3, 1e6) for _ in range(6)]
        pools = EDGE_FLOATS + [-x for x in EDGE_FLOATS], [*usual, 0.0, 1.0, 2.0, -3.0, 0.25]
        return [[nearest_float(x, type) for x in pool] for pool in pools]
    if type == pa.uuid():
        edges = [0, 1, 255 << 64, 2**127 - 1, 2**127, 2**128 - 1]
        usual = [
            random.getrandbits(128) & ~(8 << 76) | random.choice([0, 7 << 76]) for _ in range(30)
        ]
        return [[uuid.UUID(int=x) for x in pool] for pool in (edges, usual)]
    if type == INTERVAL:
        return _interval_pools(random)
    if types.is_temporal(type):
        return _time_pools(random, type)
    counts = counts_of(type)
    if types.is_integer(type):
        sizes = [2**bits + d for bits in (7, 8, 15, 16, 24, 31, 32, 53, 63) for d in (-1, 0, 1)]
        sizes += [15, 25, 63, 64, 1250, 3037000500, 5 * 10**18, math.isqrt(counts[-1])]
        usual = [*range(-3, 13), 31, 32, 33, 100, 2024]
    else:
        one = 10**type.scale
        sizes = [1, one // 2, one // 2 - 1, one * 5 // 2, one * 255 // 2, one * 2**31, 2**53 + 1]
        sizes += [2**63 - 1, 2**63, 2**64, 10**19, 10 ** (type.precision - 1) * 5, counts[-1] - 4]
        usual = [one * whole for whole in (0, 1, 2, -3, 10)]
        usual += [random.randrange(-size * one, size * one) for size in (1, 10, 1000) * 7]
    edges = [counts[0], counts[0] + 1, counts[-1], counts[-1] - 1, *sizes, *(-x for x in sizes)]
    edges += [random.randint(counts[0], counts[-1]) >> shift for shift in (0, 0, 0, 5, 20, 60)]
    return [[x for x in pool if x in counts] for pool in (edges, usual)]


def _time_pools(random, type):
    tick = timedelta(microseconds=1)
    edges = [(datetime.fromisoformat(text) - datetime(1970, 1, 1)) // tick for text in EDGE_MOMENTS]
    usual = [random.randrange(-(10**15), 2 * 10**15) for _ in range(30)]

    def count(micros):
        if types.is_date(type):
            return micros // DAY * ticks_per_day(type)
        if types.is_time(type):
            micros %= DAY
        elif types.is_duration(type):
            micros //= random.choice([1, 1000, 1000, 10**5])
        return (1000 * micros + random.choice([0, 0, 1, 500, 999])) * TICKS[type.unit] // 10**9

    return [[x for x in map(count, pool) if x in counts_of(type)] for pool in (edges, usual)]


def _interval_pools(random):
    """In whole microseconds. Some have the same length, and some have parts of either sign."""
    months, days = [0, 0, 1, 11, 12, 14, 1201], [0, 0, 1, 29, 30, 31, 400]
    micros = [0, 0, 1, 1500, 59_999_999, 3600 * 10**6, DAY - 1, DAY, 30 * DAY, 49 * DAY // 2 + 7]

    def drawn(signs):
        counts = [
            sign * random.choice(x) for sign, x in zip(signs, (months, days, micros), strict=True)
        ]
        return (*counts[:2], 1000 * counts[2])

    edges = [(0, 0, 0), (1, 0, 0), (0, 30, 0), (0, 0, 30_000 * DAY), (0, 1, -1000), (-1, 1, 0)]
    edges += [drawn(random.choices([1, -1], k=3)) for _ in range(30)]
    return edges, [drawn([sign] * 3) for sign in (1, 1, -1) * 15]
