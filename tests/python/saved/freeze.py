"""Writes the frozen files of a version: `python -m saved.freeze VERSION`, in tests/python.

It calls each function of the table on the first columns that it takes. What that does not reach is
in `WRITTEN`, or else the row's example is used. It fails if an operation is still left out.
"""

import itertools
import json
import shutil
import sys
from collections import defaultdict
from decimal import Decimal

import jitform as jf
import numpy as np
import pyarrow as pa

from saved import frozen

CASTS_TO = ["float64", "int64", "decimal", "text", "truth", "bytes", "date", "local"]

# By the version that brought them.
COLUMNS = {
    1: {
        "float64": pa.array([0.75, -2.5, 3.0, None]),
        "int64": pa.array([3, -7, 1, None]),
        "decimal": pa.array([Decimal("1.25"), Decimal("-20.50"), 3, None], pa.decimal128(9, 2)),
        "text": pa.array([" Grüße ", "12", "true", None]),
        "truth": pa.array([True, False, True, None]),
        "bytes": pa.array([b"ab", b"\xff\0", b"", None]),
        "date": pa.array([19756, -1, 11016, None], pa.date32()),
        "local": pa.array([1706933106500000, -1, 951782400000000, None], pa.timestamp("us")),
        "length": pa.array([90, -3600, 86400, None], pa.duration("s")),
        "small": pa.array([2, 3, 12, 1], pa.int32()),
        "real": pa.array([2.0, 0.5, -0.0, 7.25]),
        "word": pa.array(["e", "1", "t.*", "x"]),
        "zoned": pa.array([1706933106, 1719835200, 0, None], pa.timestamp("s", "Europe/Paris")),
        "coded": pa.array(["b", "a", None, "b"]).dictionary_encode(),
        "record": pa.array([{"x": 1}, None, {"x": None}, {"x": 4}]),
        "items": pa.array([[1], [], None, [2, 3]]),
    },
    2: {
        "half": pa.array([0x3A00, 0xC100, 1, None], pa.uint16()).view(pa.float16()),
        "cell": pa.array([[1, 2], [3, 4], [5, 6], [7, 8]], pa.list_(pa.float32(), 2)),
    },
    4: {
        "level": pa.DictionaryArray.from_arrays(
            [2, 0, None, 1], ["low", "mid", "high"], ordered=True
        )
    },
}
WRITTEN = {
    1: [
        "items",
        "record.x + $k",
        "upper(coded)",
        "text LIKE '%r%e%'",
        "twice(small)",
        f"small IN ({', '.join(str(3 * i) for i in range(30))})",
        "regexp_matches(text, 'G.*E', 'i')",
        "regexp_extract(text, '(.)(.)', 2)",
        "regexp_replace(text, '[0-9]', '#', 'g')",
        "divide(decimal, small, 4)",
        "round(decimal, 1)",
        "TRY_CAST(text AS INTEGER)",
        "decimal::DECIMAL(38, 0) < decimal::DECIMAL(38, 30)",
        "date_trunc('month', zoned)",
        "timezone('+05:30', local)",
        "strftime(zoned, '%d %b %H:%M %Z')",
        "try_strptime(text, '%H')",
        "local + INTERVAL 1 MONTH",
        "TRY_CAST(CAST(zoned AS VARCHAR) AS TIMESTAMPTZ)",
    ],
    2: [
        "cell",
        "CAST(float64 AS FLOAT16)",
        "CAST(SATURATING_CAST(float64 * 1000 AS FLOAT8_E4M3FN) AS DOUBLE)",
        "pow2_decompose(float64, NULL, 'up').mantissa",
        "pow2_round_down(half)",
    ],
    4: [
        "length > INTERVAL 1 SECOND",
        "date_trunc('day', zoned)",
        "timezone('Europe/Paris', local)",
        "TRY(timezone(word, local))",
        "date_sub('month', date, local + INTERVAL 100 DAY)",
        "round_even(decimal, 1)",
        "hash(int64, text)",
        "json_array(text, float64) ->> '$[*]'",
        """from_json(to_json({'a': [small, 2.5]}), '{"a": ["INTEGER"]}')""",
        "json_keys(json_object('a', small)::VARCHAR)",
        "regexp_extract_all(text, '(.)(e)?', 2) || regexp_extract_all(text, word)",
        "regexp_split_to_array(text, 'r.') || regexp_split_to_array(text, word)",
        "len(generate_series(zoned, zoned + INTERVAL 1 YEAR, to_months(small)))",
        "equi_width_bins(0, small * 100, 3, truth)",
        "json_contains(json_object('a', small), '{}')",
        "json_merge_patch(json_object('a', small), '{\"b\": 1}')",
        "json_array_length(json_array(small), '$' || '')",
        "(json_array(small, text) -> (small % 2)) = to_json(text)",
        "to_json([int64, NULL])",
        "printf('%5d %.2f', small, float64)",
        "to_months(small) + to_hours(int64) - INTERVAL '1 month 2 days'",
        "zoned + age(local, date) * real / 2 * small",
        "CAST(CAST(length AS INTERVAL) AS duration[ms])",
        "CAST(to_days(small)::VARCHAR AS INTERVAL)",
        "hash(md5(text)::UUID::BLOB::UUID)",
        "uuid_extract_timestamp(uuidv7())",
        "uuid_extract_version(uuid())",
        "uuid()::VARCHAR || random() || now()",
        "try_strptime(strftime(zoned, '%c %Z'), '%c %Z')",
        "printf(word || '%d %s', small, text)",
        "decode(bytes, 'replace')",
        "bar(real, 0, 8, 4)",
        "list_reduce([x * i FOR x, i IN items IF x > 1], lambda a, x: a * 10 + x, int64)",
        "list_sort([{'n': small, 'more': items}, NULL, {'n': 2, 'more': []}])::VARCHAR",
        "MAP {'e': [1.5], 'x': NULL}[word], '{a=1}'::MAP(VARCHAR, INTEGER)",
        "list_max(items[2:]), list_mode(items), list_var_pop(flatten([items, items]))",
        "[text, 'a, b']::VARCHAR",
        "list_product(items), list_bit_xor(items), TRY(list_distance(items, list_reverse(items)))",
        "TRY(list_inner_product(items, items)), TRY(list_cosine_similarity(items[:1], [2]))",
        "list_sum(items) & 6, [small, 1, NULL, small]",
        "list_sum(cell), TRY(items::BIGINT[2])",
        "level >= 'mid'",
        "level::VARCHAR >= 'mid'",
    ],
}
TWICE = '#include "two.h"\n__device__ void f(int* out, int x) { *out = two * x; }'


def _up_to(version, parts):
    return [part for since, part in parts.items() if since <= version]


def _primitives(value):
    return {value.primitive}.union(*map(_primitives, value.operands))


def _candidates(columns):
    """Each is whether it is exact, how to make it, and from what."""
    probes = [columns[name] for name in itertools.islice(COLUMNS[1], 12)]
    pairs = sorted(itertools.product(range(len(probes)), repeat=2), key=lambda p: p[0] == p[1])
    for row in jf.operations():
        for count in range(row.min_arguments, min(row.max_arguments, 3) + 1):
            for first, rest in pairs if row.spellings[0] != "cast" else []:
                operands = [probes[first], *[probes[rest]] * 2][:count]
                yield row.is_exact, jf.call, (row.spellings[0], *operands)
    for value, name in itertools.product([*probes, columns["nothing"]], CASTS_TO):
        yield True, value.cast, (COLUMNS[1][name].type,)


def _calls(columns, known):
    """For each primitive and count of operands, the simplest calls, on up to two types."""
    found = defaultdict(dict)
    for is_exact, make, arguments in _candidates(columns):
        try:
            value = make(*arguments)
        except jf.Error:
            continue
        if value.operands and len(used := _primitives(value)) <= 3 and used <= known:
            ways = found[value.primitive, len(value.operands)]
            way = (len(used), not is_exact, value)
            type = str(value.operands[-1].type)
            ways[type] = min(ways.get(type, way), way, key=lambda way: way[0])
    chosen = [
        way for ways in found.values() for way in sorted(ways.values(), key=lambda w: w[0])[:2]
    ]
    return {
        frozen.INEXACT * rough + str(value): jf.call("try", value) for _, rough, value in chosen
    }


def _cells(c):
    """What only the builder spells. Every sum is exact in any order."""
    grid = (c.cell * jf.literal(np.array([1, -0.5], np.float32))).broadcast((32, 2)).T
    elements, scales = jf.quantize_blocks(grid)
    squares = jf.scaled_dot(elements, elements.T, scales, scales.T, None, "float32")
    return {
        "largest": grid.reshape(4, 16).max(1).sum(),
        "dot": c.cell @ jf.dequantize_blocks(elements, scales).sum(1),
        "scaled": squares.reshape(4),
    }


def _tensors(c):
    joined = jf.concatenate([c.cell, -c.cell[::-1], c.real.cast(pa.float32())])
    elements, scales = jf.quantize_blocks(joined[:4], "int8", block=2, rounding="up")
    return {
        "taken": joined[c.small % 5],
        "places": jf.concatenate([joined.argmax(), joined.argmin()]),
        "least": joined.min(),
        "dot": jf.scaled_dot(elements, c.cell[[0, 1, 1, 0]], scales, None, None, "float32"),
    }


class _Opened(jf.Interceptor):
    opens = ("argmax", "quantize_blocks")


def _annotated(c):
    grid = c.cell.broadcast((3, 2)).annotate(
        name="grid", is_weight=True, axes=["copy", ""], user={"layer": "1"}
    )
    return {"grid": grid.T, "x": c.record.annotate(name="whole")["x"], "coded": c.coded.annotate()}


def _programs(version, schema, known):
    def build(select, where=None, **options):
        scalars = dict.fromkeys(frozen.SCALARS, pa.int64())
        return jf.TransformProgram(schema, select, where, scalars=scalars, **options)

    twice = jf.Function(
        "twice", [pa.int32()], pa.int32(), TWICE, headers={"two.h": "constexpr int two = 2;"}
    )
    valid = pa.schema([("row_index", pa.int64()), pa.field("n", pa.int64(), nullable=False)])
    written = itertools.chain.from_iterable(_up_to(version, WRITTEN))
    programs = {
        "calls": build(lambda columns: _calls(columns, known)),
        "written": build(", ".join(written), functions=[twice]),
        "filtered": build("int64 * $k", "float64 > 0", filter="indices", outputs=valid),
    }
    if version >= 2:
        programs["cells"] = build(_cells)
    if version >= 3:
        programs["annotated"] = build(_annotated)
    if version >= 4:
        programs["tensors"] = build(_tensors)
        programs["opened"] = build(_tensors, interceptors=[_Opened()])
    used = set().union(*(frozen.operations_in(p.save(version)) for p in programs.values()))
    examples = [row.example for row in jf.operations() if row.name in known - used and row.example]
    return programs | ({"examples": build(", ".join(examples))} if examples else {})


def freeze(version):
    table = frozen.current_table()
    known = {name for name, since in frozen.first_versions(table).items() if since <= version}
    columns = {name: a for part in _up_to(version, COLUMNS) for name, a in part.items()}
    rows = pa.record_batch(columns | {"nothing": pa.nulls(4)})
    programs = _programs(version, rows.schema, known - frozen.NEVER_STORED)
    saved = {name: program.save(version) for name, program in programs.items()}
    if missing := known.difference(frozen.NEVER_STORED, *map(frozen.operations_in, saved.values())):
        sys.exit(f"no program uses {', '.join(sorted(missing))}. Add a use to WRITTEN")

    folder = frozen.FOLDER / f"v{version}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    lines = [line for line in table.splitlines(keepends=True)[1:] if line.split()[0] in known]
    (folder / "operations.txt").write_text(f"version {version}\n{''.join(lines)}")
    with pa.ipc.new_stream(str(folder / "inputs.arrows"), rows.schema) as stream:
        stream.write(rows)
    for name, program in programs.items():
        (folder / f"{name}.json").write_bytes(saved[name])
        results = frozen.results_of(program, folder)
        (folder / f"{name}.results").write_text("".join(f"{json.dumps(r)}\n" for r in results))


if __name__ == "__main__":
    freeze(int(sys.argv[1]))
