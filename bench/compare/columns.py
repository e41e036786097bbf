"""Columns by name, for the everyday set and the sweep. An expression gets those that it names."""

import re
import zlib
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

LATIN = "abcdefghijklmnopqrstuvwxyz"
ALPHABETS = [LATIN + "éèüöäßñç", "абвгдежзиклмнопрстуфхцчшыэюя", "αβγδεζηθικλμνοπρστυφχψω"]
COUNTRIES = [first + second for first in "ABCDEFGHIJ" for second in "KLMNOPQRSTUV"]
STATES = ["new", "paid", "packed", "shipped", "delivered", "returned", "cancelled"]
ZONES = ["America/New_York", "Europe/Berlin", "Asia/Kolkata", "Australia/Sydney"]
YEAR = 365 * 86400 * 10**6


class Draw:
    """Makes one column. The same name and row count give the same values in every run."""

    def __init__(self, name: str, rows: int) -> None:
        self.random, self.rows = np.random.default_rng(zlib.crc32(name.encode())), rows

    def integers(self, low: int, high: int, type: pa.DataType | None = None) -> pa.Array:
        return pa.array(self.random.integers(low, high, self.rows)).cast(type or pa.int64())

    def floats(self, low: float, high: float) -> pa.Array:
        return pa.array(self.random.uniform(low, high, self.rows))

    def cents(self, low: int, high: int) -> pa.Array:
        return self.integers(low, high, pa.decimal128(19)).view(pa.decimal128(12, 2))

    def instants(self, zone: str | None = None) -> pa.Array:
        """Whole seconds from 2015 to 2025."""
        seconds = self.integers(45 * YEAR // 10**6, 55 * YEAR // 10**6)
        return (
            seconds.view(pa.timestamp("s")).cast(pa.timestamp("us")).view(pa.timestamp("us", zone))
        )

    def days(self) -> pa.Array:
        return self.integers(0, 60 * 365, pa.int32()).view(pa.date32())

    def any_of(self, values: Sequence[Any]) -> pa.Array:
        return pa.array(values).take(self.integers(0, len(values)))

    def word(self, alphabets: Sequence[str] = (LATIN,), rare: Sequence[str] = ()) -> pa.Array:
        """Of 3 to 9 letters, a third of them capitalised. Each of `rare` is 1% of them."""
        words = []
        for index, size in enumerate(self.random.integers(3, 10, 2000 - 20 * len(rare))):
            letters = alphabets[index % len(alphabets)]
            word = "".join(letters[i] for i in self.random.integers(0, len(letters), size))
            words.append(word.capitalize() if self.random.random() < 1 / 3 else word)
        return self.any_of(words + list(rare) * 20)

    def words(self, count: int, alphabets: Sequence[str] = (LATIN,)) -> pa.Array:
        rare = ["error", "timeout", "Google"]
        return pc.binary_join_element_wise(*(self.word(alphabets, rare) for _ in range(count)), " ")

    def digits(self, low: int, high: int) -> pa.Array:
        return self.integers(low, high, pa.string())

    def url(self) -> pa.Array:
        scheme = self.any_of(["http://", "https://", "https://www.", "http://www."])
        host = pc.utf8_lower(self.word(rare=["google"]))
        top = self.any_of([".com/", ".org/", ".ru/", ".co.uk/"])
        return joined(
            scheme, host, top, self.word(), "/", self.word(), "?id=", self.digits(0, 10**6)
        )

    def with_nulls(self, values: pa.Array) -> pa.Array:
        return pc.if_else(self.random.random(self.rows) < 0.2, None, values)

    def mostly_empty(self, values: pa.Array, share: float) -> pa.Array:
        return pc.if_else(self.random.random(self.rows) < share, "", values)

    def lists(self, element: Callable[["Draw"], pa.Array], size: int | None = None) -> pa.Array:
        """Of `size` elements, or else of 1 to 11."""
        sizes = self.random.integers(size or 1, (size or 11) + 1, self.rows)
        ends = np.cumsum([0, *sizes], dtype=np.int32)
        items = Draw(str(self.random.integers(1 << 32)), int(ends[-1]))
        return pa.ListArray.from_arrays(ends, element(items))

    def uuids(self) -> pa.Array:
        """Of version 7."""
        data = self.random.integers(0, 256, (self.rows, 16), np.uint8)
        data[:, 0], data[:, 6] = 1, data[:, 6] & 0x0F | 0x70
        return pa.Array.from_buffers(pa.uuid(), self.rows, [None, pa.py_buffer(data)])

    def tensors(self, size: int) -> pa.Array:
        values = self.random.random(self.rows * size, np.float32)
        return pa.FixedSizeListArray.from_arrays(values, size)

    def maps(self) -> pa.Array:
        keys = pa.array(["a", "b", "c"]).take(np.tile(np.arange(3), self.rows))
        ends = np.arange(0, 3 * self.rows + 1, 3, dtype=np.int32)
        return pa.MapArray.from_arrays(ends, keys, self.random.integers(0, 1000, 3 * self.rows))


def joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _printed(instants: pa.Array, format: str) -> pa.Array:
    return pc.strftime(instants.cast(pa.timestamp("s")), format)


def _as_lists(maps: pa.MapArray, part: Callable[[pa.StructArray], pa.Array]) -> pa.Array:
    return pa.ListArray.from_arrays(maps.offsets, part(maps.values))


def _event(d: Draw) -> pa.Array:
    user = ['"user":{"name":"', d.word(), '","age":', d.digits(18, 90), "}"]
    return joined('{"id":', d.digits(0, 10**7), ',"kind":"', d.any_of(STATES), '",', *user, "}")


def _log_line(d: Draw) -> pa.Array:
    address = pc.binary_join_element_wise(*(d.digits(1, 255) for _ in range(4)), ".")
    request = [d.any_of(["GET", "POST", "PUT"]), " /", d.word(), "/", d.word()]
    status = d.any_of(["200", "200", "200", "301", "404", "500"])
    return joined(address, ' - "', *request, '" ', status, " ", d.digits(0, 10**5))


COLUMNS: dict[str, Callable[[Draw], pa.Array]] = {
    "id": lambda d: d.integers(0, 10**9),
    "amount": lambda d: d.integers(-(10**6), 10**6),
    "quantity": lambda d: d.integers(1, 50),
    "percent": lambda d: d.integers(0, 100, pa.int32()),
    "small": lambda d: d.integers(1, 13, pa.int32()),
    "code": lambda d: d.integers(0, 5000, pa.int32()),
    "year_number": lambda d: d.integers(1970, 2030, pa.int32()),
    "stock": lambda d: d.with_nulls(d.integers(0, 1000)),
    "ordered": lambda d: d.with_nulls(d.integers(0, 1000)),
    "score": lambda d: d.floats(0, 1),
    "weight": lambda d: d.floats(1, 100),
    "latitude": lambda d: d.floats(-80, 80),
    "longitude": lambda d: d.floats(-180, 180),
    "reading": lambda d: pc.divide(d.integers(0, 10**7, pa.float64()), 1000),
    "price": lambda d: d.cents(1, 10**7),
    "discount": lambda d: d.cents(1, 30),
    "is_new": lambda d: d.any_of([False, True]),
    "is_paid": lambda d: d.with_nulls(d.any_of([False, True])),
    "born": Draw.days,
    "due": Draw.days,
    "seen": Draw.instants,
    "closed": Draw.instants,
    "instant": lambda d: d.instants("UTC"),
    "clock": lambda d: d.instants().cast(pa.time64("us")),
    "alarm": lambda d: d.instants().cast(pa.time64("us")),
    "elapsed": lambda d: d.integers(0, 10**10).view(pa.duration("us")),
    "term": lambda d: d.any_of([pa.MonthDayNano([n, 0, 0]) for n in (24, 60, 120)]),
    "period": lambda d: d.any_of(
        [pa.MonthDayNano([n % 14, n % 31, n * 10**9]) for n in range(999)]
    ),
    "country": lambda d: d.any_of(COUNTRIES),
    "state": lambda d: d.any_of(STATES),
    "category": lambda d: d.word().dictionary_encode(),
    "first_name": lambda d: d.word(),
    "last_name": lambda d: d.word(),
    "nickname": lambda d: d.with_nulls(d.word()),
    "letter": lambda d: d.any_of(list("aeio ")),
    "login": lambda d: joined(d.word(), "_", d.digits(10**4, 10**5)),
    "padded": lambda d: joined(d.any_of(["", " ", "  "]), d.words(2), d.any_of(["", " "])),
    "title": lambda d: d.words(6),
    "foreign_title": lambda d: d.words(4, ALPHABETS),
    "message": lambda d: d.with_nulls(d.words(30)),
    "email": lambda d: joined(
        d.word(), ".", d.word(), "@", d.word(), d.any_of([".com", ".org", ""])
    ),
    "phone": lambda d: joined(
        "(", d.digits(200, 999), ") ", d.digits(200, 999), "-", d.digits(1000, 9999)
    ),
    "url": Draw.url,
    "referer": lambda d: d.mostly_empty(d.url(), 0.2),
    "phrase": lambda d: d.mostly_empty(d.words(3, ALPHABETS), 0.87),
    "file_path": lambda d: joined("/", d.word(), "/", d.word(), "/", d.word(), ".csv"),
    "log_line": _log_line,
    "event": _event,
    "json_list": lambda d: joined("[", d.digits(0, 999), ",", d.digits(0, 999), "]"),
    "json_path": lambda d: d.any_of(["$.id", "$.kind", "$.user.name"]),
    "like_pattern": lambda d: d.any_of(["%error%", "A%", "%e", "%a_c%"]),
    "regex_pattern": lambda d: d.any_of(["err(or)?", "^[A-M]", "[a-f]{3}", "t.*t$"]),
    "glob_pattern": lambda d: d.any_of(["*error*", "A*", "*e", "*a?c*"]),
    "zone_name": lambda d: d.any_of(ZONES),
    "integer_text": lambda d: d.digits(-(10**6), 10**9),
    "dirty_text": lambda d: d.mostly_empty(d.digits(0, 10**5), 0.1),
    "float_text": lambda d: joined(d.digits(0, 10**4), ".", d.digits(0, 10**4)),
    "money_text": lambda d: joined(d.digits(0, 10**5), ".", d.digits(10, 100)),
    "boolean_text": lambda d: d.any_of(["true", "false"]),
    "date_text": lambda d: d.days().cast(pa.string()),
    "time_text": lambda d: _printed(d.instants(), "%H:%M:%S"),
    "timestamp_text": lambda d: _printed(d.instants(), "%Y-%m-%d %H:%M:%S"),
    "european_text": lambda d: _printed(d.instants(), "%d/%m/%Y %H:%M:%S"),
    "duration_text": lambda d: joined(d.digits(1, 500), d.any_of([" hours", " minutes"])),
    "size_text": lambda d: joined(d.digits(1, 999), d.any_of([" KiB", " MB"])),
    "hex_text": lambda d: d.digits(10**11, 10**12),
    "other_hex_text": lambda d: d.digits(10**11, 10**12),
    "bit_text": lambda d: d.any_of([f"{n:016b}" for n in range(0, 1 << 16, 61)]),
    "payload": lambda d: d.words(3).cast(pa.binary()),
    "numbers": lambda d: d.lists(lambda e: e.integers(0, 100)),
    "other_numbers": lambda d: d.lists(lambda e: e.integers(0, 100)),
    "samples": lambda d: d.lists(lambda e: e.floats(0, 1)),
    "flags": lambda d: d.lists(lambda e: e.any_of([False, True])),
    "tags": lambda d: d.lists(Draw.word),
    "groups": lambda d: d.lists(lambda e: e.lists(lambda f: f.integers(0, 100))),
    "person": lambda d: pa.StructArray.from_arrays([d.integers(0, 99), d.word()], ["a", "b"]),
    "pair": lambda d: pa.StructArray.from_arrays([d.integers(0, 9), d.integers(0, 9)], ["c", "d"]),
    "counts": Draw.maps,
    "count_keys": lambda d: _as_lists(d.maps(), lambda entries: entries.field(0)),
    "count_values": lambda d: _as_lists(d.maps(), lambda entries: entries.field(1)),
    "count_entries": lambda d: _as_lists(d.maps(), lambda entries: entries),
    "places": lambda d: d.lists(lambda e: e.integers(1, 6)),
    "point": lambda d: d.lists(lambda e: e.floats(0, 1), 8),
    "other_point": lambda d: d.lists(lambda e: e.floats(0, 1), 8),
    "other_tags": lambda d: d.lists(Draw.word),
    "list_text": lambda d: joined("[", d.digits(0, 999), ", ", d.digits(0, 999), "]"),
    "token": Draw.uuids,
    "token_bytes": lambda d: d.uuids().storage.cast(pa.binary()),
    "token_text": lambda d: pa.array(map(str, d.uuids().to_pylist())),
    "embedding": lambda d: d.tensors(16),
    "other_embedding": lambda d: d.tensors(16),
}


@cache
def _column(name: str, rows: int) -> pa.Array:
    """A copy in Arrow's own memory, which is aligned to 64 bytes."""
    return pa.concat_arrays([COLUMNS[name](Draw(name, rows))])


def named_in(sql: str, rows: int) -> pa.RecordBatch:
    """The columns that `sql` names outside its strings, in the order in which it first does."""
    words = re.findall(r"\w+", re.sub(r"'[^']*'|\bAS \w+", "", sql))
    return pa.record_batch({name: _column(name, rows) for name in words if name in COLUMNS})
