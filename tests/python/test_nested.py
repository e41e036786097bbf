"""Columns that are not flat: carried through filters, read by field, or looked up by index."""

from decimal import Decimal
from random import Random

import jitform as jf
import pyarrow as pa
import pytest
from oracle.layouts import INDEX_TYPES

ROWS = 150
PAIRS = pa.map_(pa.string(), pa.int32())
SAMPLES = {
    "list": (pa.list_(pa.int64()), [[1], [], [4, None], [5, 6, 7]]),
    "large list": (pa.large_list(pa.string_view()), [["a"], [], ["longer than a view", None]]),
    "fixed list": (pa.list_(pa.int8(), 2), [[1, 2], [3, 4], [5, 6]]),
    "list view": (pa.list_view(pa.int32()), [[1], [], [4, None]]),
    "map": (PAIRS, [[("a", 1)], [], [("b", 2), ("c", None)]]),
    "list of maps": (pa.list_(PAIRS), [[[("a", 1)], None], [], [[("b", 2)], [("c", 3)]]]),
    "struct": (
        pa.struct({"a": pa.bool_(), "m": PAIRS}),
        [{"a": True, "m": [("x", 1)]}, {"a": None, "m": None}, {"a": False, "m": [("y", 2)]}],
    ),
    "dictionary": (pa.dictionary(pa.int8(), pa.string(), ordered=True), ["low", "high"]),
    "fixed binary": (pa.binary(2), [b"ab", b"cd"]),
    "decimal256": (pa.decimal256(50, 2), [Decimal("1.25"), Decimal(10**40)]),
    "null": (pa.null(), []),
}
MASKS = {
    "none": lambda row: False,
    "all": lambda row: True,
    "some": lambda row: None if row % 7 == 0 else row % 3 != 0,
}


@pytest.fixture(scope="module")
def carried():
    random = Random(1)
    columns = {
        name: pa.array(random.choices([None, *values], k=ROWS + 5), type)
        for name, (type, values) in SAMPLES.items()
    }
    return pa.record_batch(columns).slice(5)


def kept(batch, mask, **options):
    """The rows that a filter keeps, as dicts."""
    batch = batch.append_column("keep", pa.array(mask, pa.bool_()))
    program = jf.TransformProgram(batch.schema, "* EXCLUDE (keep)", "keep", **options)
    result = program.run(batch)
    result.validate(full=True)
    return result.to_pylist()


@pytest.mark.parametrize("keeps", MASKS.values(), ids=MASKS)
def test_a_filter_carries_every_kind_of_column(carried, keeps):
    mask = [keeps(row) for row in range(ROWS)]
    wanted = {index: row for index, row in enumerate(carried.to_pylist()) if mask[index]}
    assert kept(carried, mask) == list(wanted.values())
    numbered = [{"row_index": index, **row} for index, row in wanted.items()]
    assert kept(carried, mask, filter="indices") == numbered


def test_a_sliced_map_keeps_its_entries_where_only_empty_rows_are_dropped():
    maps = pa.array([[("a", 1)], [], [("b", 2), ("c", None)]], PAIRS)
    batch = pa.record_batch({"m": maps}).slice(1)
    assert kept(batch, [False, True]) == [{"m": [("b", 2), ("c", None)]}]


@pytest.mark.parametrize("where", [None, "n % 3 <> 0"])
def test_a_field_of_any_type_is_null_where_a_struct_above_it_is(carried, where):
    def wrapped(columns, names, every):
        mask = pa.array([row % every == 0 for row in range(ROWS)])
        return pa.StructArray.from_arrays(columns, names, mask=mask)

    names = [name for name in SAMPLES if name != "null"]
    inner = wrapped(carried.select(names).columns, names, every=4)
    batch = pa.record_batch({"s": wrapped([inner], ["t"], every=5), "n": range(ROWS)}).slice(3)
    result = jf.transform(batch, ", ".join(f's.t."{name}"' for name in names), where=where)
    result.validate(full=True)

    rows = [row["s"] for row in batch.to_pylist() if not where or row["n"] % 3]
    nothing = dict.fromkeys(names)
    assert result.to_pylist() == [(row and row["t"]) or nothing for row in rows]


def test_a_lambda_reads_a_field_by_subscript():
    table = pa.table({"s": [{"a": {"b": "x"}}, {"a": None}, None]})
    result = jf.transform(table, lambda c: {"b": jf.call("upper", c.s["a"]["b"])})
    assert result.to_pydict() == {"b": ["X", None, None]}
    with pytest.raises(TypeError, match="must be the name of a field, got 0"):
        jf.transform(table, lambda c: {"b": c.s[0]})


def test_a_column_of_the_null_type_goes_where_any_value_does():
    table = pa.table({"n": pa.nulls(1), "s": ["x"]})
    select = "n + 1, upper(n), n || s, n::DATE, n IS NULL, coalesce(n, 3), concat(n, s)"
    values = [column[0].as_py() for column in jf.transform(table, select).columns]
    assert values == [None, None, None, None, True, 3, "x"]
    times = "year(n), epoch(n), date_trunc('day', n), last_day(n), strftime(n, '%Y'), dayname(n)"
    assert [column.null_count for column in jf.transform(table, times).columns] == [1] * 6
    assert jf.transform(table, "s", where="n").num_rows == 0


@pytest.mark.parametrize("index_type", INDEX_TYPES, ids=str)
def test_a_dictionary_may_change_with_every_batch_of_a_stream(index_type):
    def batch(indices, entries):
        column = pa.DictionaryArray.from_arrays(pa.array(indices, index_type), entries)
        return pa.record_batch({"d": column})

    batches = [
        batch([0, 1, 0], ["1", "2"]),
        batch([0, None, 2, 3], ["30", "unused, and no number", None, "1"]),
        batch([None], pa.array([], pa.string())),
        batch([127], [str(n) for n in range(128)]),
    ]
    stream = pa.RecordBatchReader.from_batches(batches[0].schema, batches)
    result = jf.transform(stream, "d, d::INTEGER + 1 AS n", where="d IS DISTINCT FROM '2'")
    assert result.read_all().to_pydict() == {
        "d": ["1", "1", "30", None, None, "1", None, "127"],
        "n": [2, 2, 31, None, None, 2, None, 128],
    }
