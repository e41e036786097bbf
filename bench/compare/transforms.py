"""The everyday set. Each line has the SQL for jitform and DuckDB, on the columns of columns.py.

An SQL peer runs the same SQL, unless it is given its own, a list of ways to write it, or None. Any
other peer runs only what it is given. For Polars that is the outputs, a tuple of them and the
conditions, or a function of a frame.
"""

import math
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from polars import col as c

from compare.columns import COUNTRIES, STATES
from compare.workloads import Workload


def _of(name: str, sql: str, tolerance: float = 0, **others: Any) -> Workload:
    select, _, where = sql.partition(" WHERE ")
    return Workload(name, select, where=where or None, tolerance=tolerance, others=others)


def _text(value: str) -> dict[str, str]:
    return {"text": value}


def _listed(values: list[Any]) -> str:
    return ", ".join(map(repr, values))


def _case(column: str, table: dict[Any, Any], otherwise: Any) -> dict[str, Any]:
    """A CASE over constants, and the look-up of each peer that has one."""
    arms = " ".join(f"WHEN {key!r} THEN {value!r}" for key, value in table.items())
    return {
        "sql": f"CASE {column} {arms} ELSE {otherwise!r} END",
        "clickhouse": f"transform({column}, {list(table)}, {list(table.values())}, {otherwise!r})",
        "polars": c(column).replace_strict(table, default=otherwise),
    }


def _in(column: str, keys: list[Any], type: pa.DataType) -> dict[str, Any]:
    return {
        "sql": f"{column} IN ({_listed(keys)})",
        "polars": c(column).is_in(keys),
        "arrow": lambda a: [pc.is_in(a[column], pa.array(keys, type))],
    }


def _keys(count: int, below: int) -> list[int]:
    return [int(key) for key in np.random.default_rng(count).choice(below, count, replace=False)]


def _local(zone: str) -> pl.Expr:
    return c.instant.dt.convert_time_zone(zone)


# fmt: off
_NUMBERS = [
    _of("margin", "(weight * 1.2e0 - score) / (weight + 1)", 1e-14,
        polars=(c.weight * 1.2 - c.score) / (c.weight + 1),
        numba=lambda weight, score: (weight * 1.2 - score) / (weight + 1),
        gandiva=[("divide", ("subtract", ("multiply", "weight", 1.2), "score"), ("add", "weight", 1.0))]),
    _of("shortfall", "greatest(coalesce(ordered, 0) - coalesce(stock, 0), 0)",
        polars=(c.ordered.fill_null(0) - c.stock.fill_null(0)).clip(0)),
    _of("bucket", "id % 1000 + quantity * 7",
        polars=c.id % 1000 + c.quantity * 7,
        numba=lambda id, quantity: id % 1000 + quantity * 7),
    _of("logistic", "1 / (1 + exp(-(score * 3 - ln(weight))))", 1e-7,
        clickhouse="1 / (1 + exp(-(score * 3 - log(weight))))",
        polars=1 / (1 + (-(c.score * 3 - c.weight.log())).exp()),
        numba=lambda score, weight: 1 / (1 + math.exp(-(score * 3 - math.log(weight))))),
    _of("net_price", "round(price * (1 - discount), 2)",
        polars=(c.price.cast(pl.Decimal(38, 4)) * (1 - c.discount)).round(2, "half_away_from_zero")),
    _of("calendar", "year(seen) AS y, month(seen) AS m, date_trunc('day', seen) AS d",
        datafusion="date_part('year', seen), date_part('month', seen), date_trunc('day', seen)",
        clickhouse="toYear(seen), toMonth(seen), toStartOfDay(seen)",
        polars=[c.seen.dt.year(), c.seen.dt.month(), c.seen.dt.truncate("1d")]),
]

_SEARCHING = [
    _of("equals", "state = 'shipped'",
        polars=c.state == "shipped",
        gandiva=[("equal", "state", _text("shipped"))]),
    _of("contains_long", "contains(message, 'timeout')",
        clickhouse="position(message, 'timeout') > 0",
        polars=c.message.str.contains("timeout", literal=True),
        gandiva=[("like", "message", _text("%timeout%"))]),
    _of("prefix", "url LIKE 'https://www.%'",
        polars=c.url.str.starts_with("https://www."),
        gandiva=[("starts_with", "url", _text("https://www."))]),
    _of("domain", "split_part(email, '@', 2)",
        clickhouse="substringIndex(email, '@', -1)",
        polars=c.email.str.split_exact("@", 1).struct[1],
        gandiva=[("split_part", "email", _text("@"), {"int32": 2})]),
    _of("substring_utf8", "substring(foreign_title, 3, 10)",
        clickhouse="substringUTF8(foreign_title, 3, 10)",
        polars=c.foreign_title.str.slice(2, 10)),
]

_MAKING = [
    _of("lower_ascii", "lower(title)",
        polars=c.title.str.to_lowercase(),
        arrow=lambda a: [pc.ascii_lower(a["title"])],
        gandiva=[("lower", "title")]),
    _of("lower_utf8", "lower(foreign_title)",
        clickhouse="lowerUTF8(foreign_title)",
        polars=c.foreign_title.str.to_lowercase(),
        arrow=lambda a: [pc.utf8_lower(a["foreign_title"])],
        gandiva=[("lower", "foreign_title")]),
    _of("full_name", "coalesce(nickname, first_name) || ' ' || last_name",
        polars=pl.concat_str(pl.coalesce(c.nickname, c.first_name), pl.lit(" "), c.last_name)),
    _of("replace_long", "replace(message, 'error', 'warning')",
        polars=c.message.str.replace_all("error", "warning", literal=True),
        arrow=lambda a: [pc.replace_substring(a["message"], "error", "warning")]),
    _of("trim_pad", "lpad(trim(padded), 20, '.')",
        polars=c.padded.str.strip_chars(" ").str.pad_start(20, "."),
        gandiva=[("lpad", ("btrim", "padded"), {"int32": 20}, _text("."))]),
]

_EMAIL = r"^[A-Za-z0-9._]+@[A-Za-z0-9]+\.[a-z]{2,}$"
_HOST = r"^https?://([^/]+)/"
_REQUEST = r'^(\S+) - "(\w+) (\S+)" (\d+)'
_CLICKBENCH_HOST = r"^https?://(?:www\.)?([^/]+)/.*$"

_REGEX = [
    _of("valid_email", f"regexp_matches(email, '{_EMAIL}')",
        datafusion=f"regexp_like(email, '{_EMAIL}')",
        clickhouse=f"match(email, $re${_EMAIL}$re$)",
        polars=c.email.str.contains(_EMAIL)),
    _of("host", f"regexp_extract(url, '{_HOST}', 1)",
        datafusion=f"regexp_match(url, '{_HOST}')[1]",
        clickhouse=f"extract(url, '{_HOST}')",
        polars=c.url.str.extract(_HOST)),
    _of("digits_only", "regexp_replace(phone, '[^0-9]', '', 'g')",
        clickhouse="replaceRegexpAll(phone, '[^0-9]', '')",
        polars=c.phone.str.replace_all("[^0-9]", "")),
    _of("either_long", "regexp_matches(message, 'error|timeout')",
        datafusion="regexp_like(message, 'error|timeout')",
        clickhouse="multiSearchAny(message, ['error', 'timeout']) > 0",
        polars=c.message.str.contains_any(["error", "timeout"])),
    _of("log_fields",
        ", ".join(f"regexp_extract(log_line, '{_REQUEST}', {n}) AS g{n}" for n in range(1, 5)),
        duckdb=f"unnest(regexp_extract(log_line, '{_REQUEST}', ['g1', 'g2', 'g3', 'g4']))",
        datafusion=", ".join(f"regexp_match(log_line, '{_REQUEST}')[{n}] AS g{n}" for n in range(1, 5)),
        clickhouse=", ".join(f"extractGroups(log_line, $${_REQUEST}$$)[{n}]" for n in range(1, 5)),
        polars=c.log_line.str.extract_groups(_REQUEST).struct.unnest()),
]

_EUROPEAN = "%d/%m/%Y %H:%M:%S"

_PARSING = [
    _of("parse_integer", "CAST(integer_text AS BIGINT)",
        polars=c.integer_text.cast(pl.Int64),
        arrow=lambda a: [a["integer_text"].cast(pa.int64())],
        gandiva=[("castBIGINT", "integer_text")]),
    _of("parse_dirty", "TRY_CAST(dirty_text AS INTEGER)",
        clickhouse="toInt32OrNull(dirty_text)",
        polars=c.dirty_text.cast(pl.Int32, strict=False)),
    _of("parse_double", "CAST(float_text AS DOUBLE)", 1e-15,
        polars=c.float_text.cast(pl.Float64),
        arrow=lambda a: [a["float_text"].cast(pa.float64())],
        gandiva=[("castFLOAT8", "float_text")]),
    _of("parse_date", "CAST(date_text AS DATE)",
        polars=c.date_text.str.to_date("%Y-%m-%d", cache=False),
        arrow=lambda a: [a["date_text"].cast(pa.date32())]),
    _of("strptime", f"strptime(european_text, '{_EUROPEAN}')",
        datafusion=f"to_timestamp_micros(european_text, '{_EUROPEAN}')",
        clickhouse="parseDateTime(european_text, '%d/%m/%Y %H:%i:%S')",
        polars=c.european_text.str.to_datetime(_EUROPEAN, cache=False)),
]

_PRINTING = [
    _of("print_integer", "CAST(id AS VARCHAR)",
        polars=c.id.cast(pl.String),
        arrow=lambda a: [a["id"].cast(pa.string())]),
    _of("print_double", "CAST(score AS VARCHAR)",
        polars=c.score.cast(pl.String)),
    _of("print_decimal", "CAST(price AS VARCHAR)",
        clickhouse="toDecimalString(price, 2)",
        polars=c.price.cast(pl.String)),
    _of("print_date", "CAST(born AS VARCHAR)",
        polars=c.born.cast(pl.String),
        arrow=lambda a: [a["born"].cast(pa.string())]),
    _of("strftime", "strftime(seen, '%Y-%m-%d %H:%M')",
        datafusion="to_char(seen, '%Y-%m-%d %H:%M')",
        clickhouse="formatDateTime(seen, '%Y-%m-%d %H:%i')",
        polars=c.seen.dt.strftime("%Y-%m-%d %H:%M")),
]

_SETS = [
    _of("in_small", **_in("percent", _keys(39, 100), pa.int32())),
    _of("in_sparse", **_in("id", _keys(1000, 10**9), pa.int64())),
    _of("in_strings", **_in("country", COUNTRIES[::4], pa.string())),
    _of("case_labels", **_case("state", {x: x[::-1].upper() for x in STATES[1:]}, "other")),
    _of("case_table", **_case("code", {key: key * 7 % 1009 for key in _keys(500, 5000)}, -1)),
    _of("dictionary_test", "starts_with(lower(category), 'a')",
        clickhouse="startsWith(lower(category), 'a')",
        polars=c.category.cast(pl.String).str.to_lowercase().str.starts_with("a")),
]

_ZONES = [
    _of("local_hour", "hour(timezone('America/New_York', instant))",
        datafusion="date_part('hour', instant AT TIME ZONE 'America/New_York')",
        clickhouse="toHour(instant, 'America/New_York')",
        polars=_local("America/New_York").dt.hour()),
    _of("local_date", "CAST(timezone('Europe/Berlin', instant) AS DATE)",
        datafusion="CAST(to_local_time(instant AT TIME ZONE 'Europe/Berlin') AS DATE)",
        clickhouse="toDate(instant, 'Europe/Berlin')",
        polars=_local("Europe/Berlin").dt.date()),
    _of("local_weekday", "isodow(timezone('Australia/Sydney', instant))",
        datafusion="(date_part('dow', instant AT TIME ZONE 'Australia/Sydney') + 6) % 7 + 1",
        clickhouse="toDayOfWeek(instant, 0, 'Australia/Sydney')",
        polars=_local("Australia/Sydney").dt.weekday()),
    _of("to_utc", "timezone('Asia/Kolkata', seen)",
        datafusion="seen AT TIME ZONE 'Asia/Kolkata'",
        clickhouse="toUTCTimestamp(seen, 'Asia/Kolkata')",
        polars=c.seen.dt.replace_time_zone("Asia/Kolkata")),
]

_PARSED_TWICE = "CAST(integer_text AS BIGINT) AS x WHERE CAST(integer_text AS BIGINT) > 500000000"
# The limit keeps the filter from being moved below the cast, which would then be repeated.
_PARSED_EITHER_WAY = [
    _PARSED_TWICE,
    "SELECT x FROM (SELECT CAST(integer_text AS BIGINT) AS x FROM {table} LIMIT 1000000000000) WHERE x > 500000000",
]

_FILTERS = [
    _of("keep_1", "id, weight * score AS x WHERE percent = 7",
        polars=([c.id, c.weight * c.score], c.percent == 7)),
    _of("keep_50", "id, weight * score AS x WHERE percent < 50",
        polars=([c.id, c.weight * c.score], c.percent < 50)),
    _of("keep_90", "id, stock, first_name WHERE percent >= 10",
        polars=([c.id, c.stock, c.first_name], c.percent >= 10)),
    _of("rare_then_like", "id, title WHERE percent = 7 AND title LIKE '%error%'",
        polars=([c.id, c.title], c.percent == 7, c.title.str.contains("error", literal=True))),
    _of("like_then_half", "id, upper(state) AS x WHERE url LIKE '%.com/%' AND score < 0.5e0",
        polars=([c.id, c.state.str.to_uppercase()], c.score < 0.5, c.url.str.contains(".com/", literal=True))),
    _of("shared_parse", _PARSED_TWICE,
        duckdb=_PARSED_EITHER_WAY,
        datafusion=_PARSED_EITHER_WAY,
        polars=lambda frame: frame.select(x=c.integer_text.cast(pl.Int64)).filter(c.x > 500000000)),
]

_CLICKBENCH = [
    _of("cb18_minute", "id, minute(seen) AS m, phrase",
        datafusion="id, date_part('minute', seen), phrase",
        polars=[c.id, c.seen.dt.minute(), c.phrase]),
    _of("cb21_url", "phrase, url WHERE url LIKE '%google%' AND phrase <> ''",
        polars=([c.phrase, c.url], c.phrase != "", c.url.str.contains("google", literal=True))),
    _of("cb22_title", "phrase, url, title WHERE title LIKE '%Google%' AND url NOT LIKE '%.google.%' AND phrase <> ''",
        polars=([c.phrase, c.url, c.title], c.phrase != "", c.title.str.contains("Google", literal=True),
                ~c.url.str.contains(".google.", literal=True))),
    _of("cb27_length", "code, strlen(referer) AS n WHERE referer <> ''",
        datafusion="code, octet_length(referer) WHERE referer <> ''",
        clickhouse="code, length(referer) WHERE referer <> ''",
        polars=([c.code, c.referer.str.len_bytes()], c.referer != "")),
    _of("cb28_host", rf"regexp_replace(referer, '{_CLICKBENCH_HOST}', '\1') WHERE referer <> ''",
        clickhouse=rf"replaceRegexpOne(referer, $re${_CLICKBENCH_HOST}$re$, $$\1$$) WHERE referer <> ''",
        polars=([c.referer.str.replace(_CLICKBENCH_HOST, "$1")], c.referer != "")),
    _of("cb35_offsets", "id - 1 AS a, id - 2 AS b, id - 3 AS c",
        polars=[c.id - 1, c.id - 2, c.id - 3]),
    _of("cb39_source", "CASE WHEN small = 1 AND percent < 50 THEN referer ELSE '' END AS src, url WHERE code < 500 AND NOT is_new",
        polars=([pl.when((c.small == 1) & (c.percent < 50)).then(c.referer).otherwise(pl.lit("")), c.url],
                c.code < 500, ~c.is_new)),
    _of("cb42_minutes", "date_trunc('minute', seen) WHERE code < 500 AND born >= DATE '2000-01-01' AND NOT is_new",
        polars=([c.seen.dt.truncate("1m")], c.code < 500, c.born >= pl.date(2000, 1, 1), ~c.is_new)),
]

_EVENT = pl.Struct({"id": pl.Int64, "kind": pl.String, "user": pl.Struct({"age": pl.Int64})})

_JSON = [
    _of("json_fields",
        _FIELDS := "CAST(event ->> '$.id' AS BIGINT) AS a, event ->> '$.kind' AS b, CAST(event ->> '$.user.age' AS BIGINT) AS c",
        duckdb=[_FIELDS,
                "SELECT f[1]::BIGINT, f[2], f[3]::BIGINT FROM (SELECT event ->> ['$.id', '$.kind', '$.user.age'] AS f FROM {table})"],
        datafusion=None,
        clickhouse=["JSONExtractInt(event, 'id'), JSONExtractString(event, 'kind'), JSONExtractInt(event, 'user', 'age')",
                    "(JSONExtract(event, 'Tuple(id Int64, kind String, user Tuple(age Int64))') AS f).1, f.2, (f.3).1"],
        polars=[(_decoded := c.event.str.json_decode(_EVENT)).struct["id"], _decoded.struct["kind"], _decoded.struct["user"].struct["age"]]),
    _of("json_nested", "event ->> '$.user.name'",
        datafusion=None,
        clickhouse="JSONExtractString(event, 'user', 'name')",
        polars=c.event.str.json_path_match("$.user.name")),
    _of("json_filter", "id WHERE (event ->> '$.kind') = 'paid'",
        datafusion=None,
        clickhouse="id WHERE JSONExtractString(event, 'kind') = 'paid'",
        polars=([c.id], c.event.str.json_path_match("$.kind") == "paid")),
    _of("json_valid", "json_valid(event)",
        datafusion=None,
        clickhouse="isValidJSON(event)"),
]

_HASHES = [
    _of("md5", "md5(login)",
        clickhouse="lower(hex(MD5(login)))",
        gandiva=[("md5", "login")]),
    _of("sha256", "sha256(email)",
        datafusion="encode(sha256(email), 'hex')",
        clickhouse="lower(hex(SHA256(email)))"),
    _of("base64", "to_base64(payload)",
        datafusion=None,  # It leaves the padding out.
        clickhouse="base64Encode(payload)",
        polars=c.payload.bin.encode("base64")),
    _of("levenshtein", "levenshtein(first_name, last_name)",
        clickhouse="editDistance(first_name, last_name)"),
]

_NESTED = [
    _of("list_transform", "list_transform(numbers, lambda x: x * quantity + 1)",
        datafusion=None,
        clickhouse="arrayMap(x -> x * quantity + 1, numbers)",
        polars=c.numbers * c.quantity + 1),
    _of("list_filter", "list_filter(numbers, lambda x: x >= 50)",
        datafusion=None,
        clickhouse="arrayFilter(x -> x >= 50, numbers)",
        polars=c.numbers.list.filter(pl.element() >= 50)),
    _of("list_statistics", "list_avg(samples) AS mean, list_max(samples) AS top", 1e-14,
        datafusion=None,
        clickhouse="arrayAvg(samples), arrayMax(samples)",
        polars=[c.samples.list.mean(), c.samples.list.max()]),
    _of("list_contains", "list_contains(tags, first_name)",
        datafusion="array_has(tags, first_name)",
        clickhouse="has(tags, first_name)",
        polars=c.tags.list.contains(c.first_name)),
    _of("split", "string_split(title, ' ')",
        datafusion="string_to_array(title, ' ')",
        clickhouse="splitByChar(' ', title)",
        polars=c.title.str.split(" ")),
    _of("subscripts", "counts['b'] + numbers[1] + person.a",
        datafusion="counts['b'] + numbers[1] + person['a']",
        polars=c.counts.map.get("b") + c.numbers.list.first() + c.person.struct["a"]),
]
# fmt: on

FAMILIES = {
    "arithmetic, math, calendar": _NUMBERS,
    "searching and slicing text": _SEARCHING,
    "making text": _MAKING,
    "regular expressions": _REGEX,
    "parsing": _PARSING,
    "printing": _PRINTING,
    "sets and look-ups": _SETS,
    "named time zones": _ZONES,
    "filters": _FILTERS,
    "ClickBench": _CLICKBENCH,
    "JSON": _JSON,
    "lists, structs and maps": _NESTED,
    "hashes, codes, similarity": _HASHES,
}
THREADED = {"searching and slicing text", "making text", "filters"}
"""The families that have a target on two threads."""

PARAMETERS: list[tuple[str, int | str]] = [
    ("id % $p", 1000),
    ("id // $p", 7),
    ("title LIKE $p", "%error%"),
    ("regexp_matches(email, $p)", _EMAIL),
]
"""Each is timed with the value as a parameter, and as a literal."""
