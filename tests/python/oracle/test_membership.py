"""Long IN lists, which become hash tables, against Python's sets."""

import math
from random import Random

import jitform as jf
import pyarrow as pa

from oracle import layouts, samples
from oracle.values import read, to_array

TYPES = [type for type in samples.FLAT if type not in (pa.null(), pa.bool_())]


def key(value):
    return "nan" if isinstance(value, float) and math.isnan(value) else value


def test_a_long_list_of_every_type():
    random = Random(1)
    columns = [samples.column(random, type) for type in TYPES]
    lists = [random.sample([x for x in column if x is not None], 40) for column in columns]
    for items in lists[::2]:
        items.append(None)
    arrays = [
        layouts.build(random, column, layouts.random_layout(random, type), offset=3)
        for column, type in zip(columns, TYPES, strict=True)
    ]
    names = [f"x{i}" for i in range(len(TYPES))]

    def select(inputs):
        return {
            name: jf.call("in", inputs[name], *to_array(items, type))
            for name, items, type in zip(names, lists, TYPES, strict=True)
        }

    batch = pa.record_batch(arrays, names)
    program = jf.TransformProgram(batch.schema, select)
    assert program.explain().count("in_set(") >= len(TYPES)
    results = program.run(batch).columns
    for type, column, items, ours in zip(TYPES, columns, lists, results, strict=True):
        present, absent = set(map(key, items)), None if None in items else False
        assert read(ours) == [None if x is None else key(x) in present or absent for x in column], (
            type
        )
