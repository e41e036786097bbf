"""One way in which one contestant computes a workload, and whether it gives the right values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from compare.timing import Clock, clock_of

Columns: TypeAlias = Sequence[pa.Array | pa.ChunkedArray]


@dataclass(frozen=True)
class Entry:
    clock: Clock
    result: Callable[[], Columns] | None
    """Runs it, and converts what it gives to Arrow. It is not timed. The limit has none."""


Entries: TypeAlias = dict[str, Entry]
"""By a word on the layout or the engine, if there are several. The fastest counts. A contestant
that cannot express the workload has none."""


def entry_of(call: Callable[[], Any], columns: Callable[[Any], Columns]) -> Entry:
    return Entry(clock_of(call), lambda: columns(call()))


def table_columns(table: Any) -> Columns:
    return list(pa.table(table).columns)


def one_array(array: Any) -> Columns:
    return [pa.array(array)]


def equal(got: Columns, wanted: Columns, tolerance: float = 0) -> bool:
    """Whether the values and the nulls are the same. Types may differ."""
    return len(got) == len(wanted) and all(
        _equal(pa.chunked_array(a), pa.chunked_array(b), tolerance)
        for a, b in zip(got, wanted, strict=True)
    )


def _equal(got: pa.ChunkedArray, wanted: pa.ChunkedArray, tolerance: float) -> bool:
    if tolerance:
        return np.allclose(got.to_numpy(), wanted.to_numpy(), rtol=tolerance, atol=0)
    try:
        return bool(got.cast(wanted.type).equals(wanted))
    except pa.ArrowInvalid:  # A value does not fit the other's type.
        return False
