"""Conditions that are computed for each entry of a dictionary, and looked up for each row."""

import jitform as jf
import numpy as np
import pyarrow as pa
import pytest

pytestmark = pytest.mark.usefixtures("both_tiers")


@pytest.mark.parametrize("index", [pa.int8(), pa.uint8(), pa.int32(), pa.uint64()], ids=str)
def test_dictionaries_on_each_side_of_a_registers_size(index):
    schema = pa.schema({"c": pa.dictionary(index, pa.string()), "n": pa.int64()})
    select = "c LIKE '%7%' AS has_seven, coalesce(c LIKE '1%', true) AS is_first"
    program = jf.TransformProgram(schema, select, "n > 0 OR c LIKE '%3'", threads=2)
    random = np.random.default_rng(1)
    most = np.iinfo(index.to_pandas_dtype()).max + 1
    for count in [x for x in (1, 32, 33, 128, 255, 256, 257, 30_000) if x <= most]:
        rows = count + 1000
        entries = [None if n % 11 == 5 else str(n) for n in range(count)]
        places = random.permutation(rows) % count
        is_null = random.random(rows) < 0.1
        garbage = np.where(is_null, min(most - 1, 2**40), places)
        indices = pa.array(garbage, index, mask=is_null)
        column = pa.DictionaryArray.from_arrays(indices, pa.array(entries, pa.string()))
        batch = pa.record_batch([column, random.integers(0, 4, rows)], schema=schema)[3:]
        pairs = zip(*batch.to_pydict().values(), strict=True)
        kept = [c for c, n in pairs if n > 0 or (c or "").endswith("3")]
        assert program.run(batch).to_pydict() == {
            "has_seven": [None if c is None else "7" in c for c in kept],
            "is_first": [c is None or c.startswith("1") for c in kept],
        }, count
