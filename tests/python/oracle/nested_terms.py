"""Draws expressions on lists, structs and maps, by filling in forms with terms of fitting types."""

import re
from dataclasses import dataclass

import jitform as jf
import pyarrow as pa

from oracle.values import has_items, is_number, logical_type, types

POINT = pa.struct({"n": pa.int32(), "s": pa.string()})
TYPES = [
    *map(pa.list_, [pa.int8(), pa.int32(), pa.int64(), pa.float32(), pa.float64(), pa.bool_()]),
    *map(pa.list_, [pa.string(), pa.decimal128(9, 2), pa.date32(), POINT]),
    pa.list_(pa.list_(pa.int32())),
    pa.list_(pa.list_(pa.string())),
    pa.struct({"n": pa.int64(), "items": pa.list_(POINT), "point": POINT}),
    pa.map_(pa.string(), pa.int32()),
    pa.map_(pa.int32(), pa.list_(pa.string())),
    pa.list_(pa.map_(pa.string(), POINT)),
]

# A hole is filled with a term of its kind. The first settles the types of the others.
#   A any nested value   L a list     N a list of numbers   W of whole numbers   B of booleans
#   T a list of strings  F of lists   S a struct            M a map              V any value
#   same: one of its type    item, key, value: one of their type    field: the name of one
#   i a small integer        text a string    truth a boolean       body, test, step: of a lambda
# fmt: off
FORMS = [
    "{L}[{i}]", "list_extract({L}, {i})", "list_slice({L}, {i}, {i})", "{L}[{i}:]", "{L}[:{i}]",
    "{L}[1:4:2]", "{L}[-1:1:-2]", "array_length({L})", "list_value({V}, {same})", "[{V}, NULL]",
    "list_reverse({L})", "list_concat({L}, {same})", "({L} || {same})", "concat({L}, {same})",
    "list_append({L}, {item})", "array_push_front({L}, {item})", "array_pop_front({L})",
    "list_prepend(NULL, {L})", "array_pop_back({L})", "flatten({F})", "list_resize({L}, 3)",
    "list_resize({L}, 4, {item})", "repeat({L}, 2)", "range({i})", "generate_series({i}, {i}, -2)",
    "list_select({L}, [3, 1, 1])", "list_where({L}, [true, false, true])",
    "list_contains({L}, {item})", "list_position({L}, {item})", "list_has_all({L}, {same})",
    "list_has_any({L}, {same})", "({L} <@ {same})", "list_sort(list_intersect({L}, {same}))",
    "list_sort(list_distinct({L}))", "list_unique({L})", "list_sort({L}, 'DESC', 'NULLS FIRST')",
    "list_reverse_sort({L})", "list_sort({L})", "list_count({L})", "list_min({L})", "list_max({L})",
    "list_first({L})", "list_last({L})", "list_any_value({L})", "list_sum({N})",
    "list_aggregate({W}, 'max')", "list_bool_and({B})", "list_bool_or({B})", "list_bit_and({W})",
    "list_bit_or({W})", "list_bit_xor({W})", "list_string_agg({T})", "array_to_string({T}, '--')",
    "string_split({text}, ',')", "string_split({text}, {text})", "list_histogram({W})",
    "list_transform({L}, lambda {x}: {body})", "list_transform({L}, lambda {x}, {j}: {body})",
    "list_filter({L}, lambda {x}, {j}: {test})", "list_transform({L}, {x} -> {body})",
    "list_transform({L}, lambda {x}: [{x}, {item}])",
    "list_reduce(list_append({L}, {item}), lambda {y}, {x}: {step})",
    "list_reduce({L}, lambda {y}, {x}: {step}, {item})",
    "struct_pack(a := {V}, b := {V})", "{{'k': {V}}}", "({S}).{field}",
    "struct_extract({S}, '{field}')",
    "struct_extract_at({S}, 1)", "struct_insert({S}, more := {V})", "struct_keys({S})",
    "struct_update({S}, {field} := {V})", "struct_concat({S}, {{'other': {V}}})",
    "struct_contains(row({V}, {same}), {same})", "struct_position(row({V}, {same}), {same})",
    "map_extract_value({M}, {key})", "{M}[{key}]", "map_extract({M}, {key})", "map_keys({M})",
    "map_values({M})", "map_entries({M})", "cardinality({M})", "map_contains({M}, {key})",
    "map_contains_value({M}, {value})", "map_contains_entry({M}, {key}, {value})",
    "map_concat({M}, {same})", "map([2, 1], [{V}, {same}])", "MAP {{'a': {V}, 'b': {same}}}",
    "map_from_entries([{{'k': 'a', 'v': {V}}}])",
    "({A} = {same})", "({A} <> {same})", "({A} < {same})", "({A} >= {same})", "({A} IS NULL)",
    "({A} IS DISTINCT FROM {same})", "nullif({A}, {same})", "coalesce({A}, {same})",
    "greatest({A}, {same})", "CASE WHEN {truth} THEN {A} ELSE {same} END", "hash({A})",
    "CASE WHEN {truth} THEN {A} END", "CAST({A} AS VARCHAR)", "CAST({W} AS DOUBLE[])",
    "TRY_CAST({T} AS INTEGER[])", "({W}[1] % 3 = {i})", "({text} || {text})", "upper({text})",
]
# Their results are rounded, have fields without names, or can fail, so nothing is built on them.
LAST_FORMS = [
    "list_avg({N})", "list_product({W})", "list_var_samp({W})", "list_var_pop({W})",
    "list_sem({W})", "(list_sum({W}) // {i})", "xor(list_sum({W}) & 6, ~list_sum({W}) | {i})",
    "printf('%d %+05d', list_sum({W}) >> 1, list_sum({W}))", "{T}::VARCHAR[2]::VARCHAR[]",
    "list_stddev_samp({W})", "list_stddev_pop({W})", "list_skewness({W})", "list_kurtosis({W})",
    "list_kurtosis_pop({W})", "list_median({N})", "list_mad({W})", "list_entropy({W})",
    "list_mode(list_concat({W}, [7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7]))",
    "list_approx_count_distinct({B})", "list_grade_up(list_sort(list_distinct({L})), 'DESC')",
    "list_zip({L}, {T})", "list_zip({L}, {same}, true)", "row({V}, {V})", "struct_values({S})",
    "list_reduce({W}, lambda {y}, {x}: greatest({y}, {x}))", "map({W}, {same})",
    "CAST({T} AS INTEGER[])", "list_transform({W}, lambda {x}: ({x} * 40)::TINYINT)",
    "list_inner_product([1.5e0, {i}], [{i}, 2e0])", "list_distance([1.5e0, {i}], [{i}, 2e0])",
    "list_negative_inner_product([{i}, 1e0], [3e0, 2e0])",
    "list_cosine_distance([{i}, 1e0], [3e0, 2e0])",
    "list_cosine_similarity([{i}, 1e0], [3e0, 2e0])", "array_value({text}, {text})[2]",
    "list_aggregate({W}, 'quantile_cont', 0.3)", "list_aggregate({T}, 'quantile_disc', 0.75)",
    "list_median([DATE '2024-02-03' + x::INTEGER FOR x IN {W}])", "array_to_string({T}, NULL)",
    "CAST({{'a': {text}, 'b': {i}}} AS MAP(VARCHAR, VARCHAR))",
    "printf('<%s>', {A})",
    "{text}[{i}]", "{text}[{i}:{i}]",
]
# fmt: on

_GROUPS = {"Lists", "Statistics of a list", "Structs", "Maps"}
# fmt: off
MADE_APART = {  # By test_made_lists.py.
    "json_keys", "from_json", "from_json_strict", "array_to_json", "row_to_json", "parse_path",
    "regexp_extract_all", "regexp_split_to_array", "time_range", "generate_time_series",
    "date_of_struct", "equi_width_bins", "remap_struct", "switch",
}
# fmt: on
ROWS = {x.name: x for x in jf.operations() if x.group in _GROUPS and x.name not in MADE_APART}
_HOLE = re.compile(r"(?<!\{)\{(\w+)\}")


def _is_list_of(test):
    return lambda type: types.is_list(type) and test(type.value_type)


KINDS = {
    "A": types.is_nested,
    "V": lambda type: True,
    "L": types.is_list,
    "N": _is_list_of(is_number),
    "W": _is_list_of(types.is_signed_integer),
    "B": _is_list_of(types.is_boolean),
    "T": _is_list_of(types.is_string),
    "F": _is_list_of(types.is_list),
    "S": types.is_struct,
    "M": types.is_map,
    "text": types.is_string,
    "truth": types.is_boolean,
}


def _parts(type):
    if types.is_map(type):
        inner = [type.key_type, type.item_type]
    else:
        inner = [type.field(i).type for i in range(type.num_fields)]
    return [type, *(part for each in inner for part in _parts(each))]


_ALL_TYPES = dict.fromkeys(part for type in TYPES for part in _parts(type))
COLUMNS = pa.schema(
    [(f"{prefix}{n}", type) for n, type in enumerate(_ALL_TYPES) for prefix in "ab"]
    + [("place", pa.int32())]
)


def value_of(random, type, nulls=0.15):
    """From few values, so that equal ones meet. Decimals and dates are their counts."""
    if random.random() < nulls:
        return None
    if types.is_struct(type):
        return {field.name: value_of(random, field.type) for field in type}
    if types.is_map(type):
        keys = dict.fromkeys(value_of(random, type.key_type, 0) for _ in range(random.randrange(5)))
        return [(key, value_of(random, type.item_type)) for key in keys]
    if has_items(type):
        # Around the sizes at which a list stops fitting in vectors.
        sizes = [0, 1, 1, 2, 2, 3, 4] + [8, 9, 16, 17, 35] * (not types.is_nested(type.value_type))
        share = random.choice([0, 0.2])
        return [value_of(random, type.value_type, share) for _ in range(random.choice(sizes))]
    if types.is_string(type):
        return random.choice(["a", "b", "", "1", "-7", "a,b", "é,,", "it's", "null", "long " * 7])
    if types.is_floating(type):
        return random.choice([0.0, 1.0, -2.5, 0.125, 3.0, 1024.5])
    return random.random() < 0.5 if types.is_boolean(type) else random.randrange(-3, 6)


@dataclass(frozen=True)
class Term:
    sql: str
    type: pa.DataType


def columns_in(sql):
    return [name for name in dict.fromkeys(re.findall(r"\w+", sql)) if name in COLUMNS.names]


class Generator:
    def __init__(self, random):
        self.random = random
        self.columns = [Term(field.name, field.type) for field in COLUMNS]

    def draw(self, form, depth):
        while not (term := self._filled(form, depth, [])):
            pass
        return term

    def _term(self, fits, depth, parameters, wanted=None):
        """It uses the parameter `wanted`, if there is one."""
        for _ in range(12 if depth > 0 else 0):
            term = self._filled(self.random.choice(FORMS), depth - 1, parameters)
            if term and fits(term.type) and (not wanted or wanted.sql in term.sql):
                return term
        near = [term for term in parameters if fits(term.type)]
        pool = near if near and self.random.random() < 0.8 else self.columns
        pool = [term for term in ([wanted] if wanted else pool) if fits(term.type)]
        return self.random.choice(pool) if pool else None

    def _filled(self, form, depth, parameters):
        first = None
        names = {name: f"{name}_{len(parameters)}" for name in "xyj"}

        def fill(hole):
            nonlocal first
            kind = hole[1]
            if kind in names:
                return names[kind]
            if kind == "field":
                return self.random.choice(first.names)
            if kind == "i":
                return self.random.choice(["place", "place", "1", "2", "(-1)", "0", "(-3)"])
            if kind in ("body", "test", "step"):
                term = self._body(kind, first.value_type, form, names, depth, parameters)
            else:
                term = self._term(KINDS.get(kind) or _related(kind, first), depth, parameters)
            if term is None:
                raise LookupError
            if first is None and kind not in ("text", "truth"):
                first = term.type
            return term.sql

        try:
            sql = _HOLE.sub(fill, form.replace("{{", "\0")).replace("\0", "{").replace("}}", "}")
            fields = [COLUMNS.field(name) for name in columns_in(sql)]
            fields += [pa.field(term.sql, term.type) for term in parameters]
            return Term(sql, logical_type(jf.infer_schema(pa.schema(fields), sql).types[0]))
        except LookupError:
            return None

    def _body(self, kind, item, form, names, depth, parameters):
        own = [Term(names["x"], item)]
        own += [Term(names["y"], item)] if kind == "step" else []
        own += [Term(names["j"], pa.int64())] if "{j}" in form else []
        fits = {"body": KINDS["V"], "test": types.is_boolean, "step": item.equals}[kind]
        return self._term(fits, max(depth, 1), parameters + own, own[0])


def _related(kind, type):
    part = {"same": None, "item": "value_type", "key": "key_type", "value": "item_type"}[kind]
    return (getattr(type, part) if part else type).equals
