"""What the sweep may pass for a parameter: columns of columns.py, each beside a constant."""

from typing import NamedTuple


class Operand(NamedTuple):
    column: str | None
    constant: str


def _all(**constants: str) -> list[Operand]:
    return [Operand(column, constant) for column, constant in constants.items()]


_LISTS = _all(
    numbers="[1, 2, 3]",
    other_numbers="[2, 3, 5]",
    samples="[0.5e0]",
    flags="[true]",
    groups="[[1], [2]]",
)
_LAMBDAS = ["lambda v: v + 1", "lambda v: upper(v)", "lambda v, w: v + w", "lambda v, w: v || w"]
_POINTS = _all(point=str([0.5] * 8), other_point=str([0.25] * 8))

BY_TYPE = {
    "boolean": _all(is_new="true", is_paid="false"),
    "integer": _all(
        amount="7", quantity="3", small="2", percent="5", year_number="2024", stock="1"
    ),
    "float": _all(weight="2.5e0", score="0.25e0", latitude="1.5e0"),
    "decimal": _all(price="1.25", discount="0.07"),
    "string": [
        *_all(
            title="'error'",
            first_name="'an'",
            letter="'e'",
            nickname="'a'",
            hex_text="'123456789012'",
            other_hex_text="'210987654321'",
            bit_text="'01'",
            integer_text="'12'",
            boolean_text="'true'",
            timestamp_text="'2024-02-03 04:05:06'",
            european_text="'03/02/2024 04:05:06'",
            time_text="'04:05:06'",
            duration_text="'3 hours'",
            size_text="'1 KiB'",
            event="""'{"id":1}'""",
        ),
        Operand(None, "'false'"),
    ],
    "binary": _all(payload="'ab'::BLOB", token_bytes="'0123456789abcdef'::BLOB"),
    "uuid": _all(token="'01234567-89ab-7def-8123-456789abcdef'::UUID"),
    "date": _all(born="DATE '2000-02-03'", due="DATE '2024-02-03'"),
    "time": _all(clock="TIME '04:05:06'", alarm="TIME '12:00:00'"),
    "timestamp": _all(
        seen="TIMESTAMP '2020-02-03 04:05:06'",
        closed="TIMESTAMP '2024-02-03 04:05:06'",
        instant="TIMESTAMPTZ '2020-02-03 04:05:06Z'",
    ),
    "duration": _all(elapsed="INTERVAL 90 MINUTE"),
    "interval": _all(period="INTERVAL 1 MONTH"),
    "list": _LISTS,
    "list_of_strings": _all(tags="['error', 'a']", other_tags="['b']"),
    "struct": _all(person="{'a': 1, 'b': 'x'}", pair="{'c': 1, 'd': 2}"),
    "map": _all(counts="MAP {'a': 1}"),
    "tensor": _all(
        embedding=f"'{[1] * 16}'::FLOAT[16]", other_embedding=f"'{[2] * 16}'::FLOAT[16]"
    ),
    "function": [Operand(None, written) for written in _LAMBDAS],
}

BY_NAME = {
    ("string", "json"): _all(event="""'{"id":1}'""", json_list="'[1]'"),
    ("string", "path"): _all(file_path="'$.user.name'", json_path="'$.kind'"),
    ("string", "pattern"): _all(
        regex_pattern="'.*(e[a-r]+) .*'", like_pattern="'%error%'", glob_pattern="'*error*'"
    ),
    ("string", "value"): _all(nickname="'error'"),
    ("integer", "value"): _all(stock="7", ordered="3"),
    ("string", "zone"): _all(zone_name="'Europe/Berlin'"),
    ("string", "separator"): _all(letter="' '"),
    ("string", "characters"): _all(letter="'aeiou'"),
    ("string", "fill"): _all(letter="'.'"),
    ("string", "part"): [*_all(first_name="'error'"), Operand(None, "'month'")],
    ("string", "a"): _all(first_name="'kitten'"),
    ("string", "b"): _all(last_name="'sitting'"),
    ("string", "format"): [
        Operand(None, written)
        for written in ["'%d/%m/%Y %H:%M:%S'", "'{}: {}, {}'", "'%d: %d, %d'", "'%s: %s, %s'"]
    ],
    ("string", "options"): [Operand(None, "'i'"), Operand(None, "'g'")],
    ("string", "name"): [Operand(None, "'a'"), Operand(None, "'max'")],
    ("string", "order"): [Operand(None, "'DESC'")],
    ("string", "nulls"): [Operand(None, "'NULLS FIRST'")],
    ("string", "key"): _all(letter="'b'"),
    ("integer", "item"): _all(quantity="7"),
    ("integer", "start"): _all(small="2"),
    ("integer", "step"): _all(small="2"),
    ("integer", "stop"): _all(quantity="20"),
    ("list", "a"): _POINTS,
    ("list", "b"): _POINTS,
    ("list", "keys"): _all(count_keys="['a', 'b', 'c']"),
    ("list", "values"): _all(count_values="[1, 2, 3]"),
    ("list", "entries"): _all(count_entries="[{'key': 'a', 'value': 1}]"),
    ("list", "places"): _all(places="[2, 1]"),
    ("list", "mask"): _all(flags="[true, false, true]"),
    ("function", "condition"): [Operand(None, f"lambda v: v > {x}") for x in ("50", "'m'")],
    ("string", "structure"): [
        Operand(None, """'{"id": "BIGINT", "kind": "VARCHAR", "user": {"age": "INTEGER"}}'""")
    ],
    ("list", "paths"): [Operand(None, "['$.id', '$.user.name']")],
    ("list", "names"): [Operand(None, "['a']")],
    ("list", "parts"): [Operand(None, "['year', 'month']")],
    ("list", "formats"): [Operand(None, "['%Y-%m-%d', '%d/%m/%Y %H:%M:%S']")],
    ("interval", "step"): _all(term="INTERVAL 5 YEAR"),
    ("integer", "year"): _all(year_number="2024"),
    ("integer", "group"): [Operand(None, "1")],
}
"""Tried first, by the type and the name of a parameter."""

FOR_CASTS = {
    "integer": "integer_text",
    "float": "float_text",
    "decimal": "money_text",
    "date": "date_text",
    "uuid": "token_text",
    "list": "list_text",
}
"""The text that is read as each type, where the first that can be would be unusual."""

SMALL = _all(small="2")
"""Tried first for an integer that is not the subject: it may be a count or a place."""

MEMBERS = {
    "any": ["integer", "string"],
    "number": ["integer", "float"],
    "temporal": ["timestamp", "date", "time"],
    "lambda": ["function"],
    "list": ["list", "list_of_strings"],
}
"""The types that stand for a family."""

SQL_TYPES = {
    "integer": "INTEGER",
    "float": "DOUBLE",
    "decimal": "DECIMAL(18, 3)",
    "string": "VARCHAR",
    "binary": "BLOB",
    "duration": "INTERVAL",
    "list": "DOUBLE[]",
    "list_of_strings": "VARCHAR[]",
}
"""For a cast, where the name differs."""
