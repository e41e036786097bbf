"""One column of a pandas frame or of a dict as Arrow data, with the same values or not at all."""

import contextlib
import sys
from collections.abc import Iterable, Mapping, Set
from typing import Any, TypeAlias

import pyarrow as pa

from jitform._data.arrays import is_array, to_arrow
from jitform._data.nested_values import has_members
from jitform._data.numpy_values import from_numpy
from jitform._data.objects import from_objects
from jitform._data.polars_frames import from_series
from jitform._data.values import nested_rows
from jitform._errors import Error

Column: TypeAlias = pa.Array | pa.ChunkedArray

REFUSALS = (pa.ArrowException, TypeError, ValueError, ArithmeticError, RecursionError, Error)
"""What a conversion raises for a value that it cannot keep."""


def check_is_column(name: str, values: Any) -> None:
    """A string can be iterated too, and would give a row for each character."""
    is_value = isinstance(values, str | bytes | bytearray | Mapping | Set | pa.Scalar)
    has_rows = isinstance(values, Iterable) or any(hasattr(values, x) for x in _COLUMN_METHODS)
    if is_value or not has_rows or getattr(values, "ndim", None) == 0:
        raise Error(
            f"column `{name}` is a single {type(values).__name__}, not a sequence of rows. To pass "
            f"one record, put each value in a list: {{name: [value] for name, value in "
            "record.items()}",
            "spec",
        )


_COLUMN_METHODS = (
    "__arrow_array__",
    "__arrow_c_array__",
    "__arrow_c_stream__",
    "__array__",
    "__dlpack__",
)


def to_column(values: Any, wanted: pa.DataType | None) -> Column:
    """`wanted` is the program's type, which Python's objects take where no value changes."""
    if isinstance(values, Column):
        return values
    if wanted is not None and has_members(wanted) and _holds_objects(values):
        return _nested_column(values, wanted)
    column = _converted(values, wanted)
    if wanted is None or column.type == wanted or not _holds_objects(values):
        return column
    return column.cast(wanted) if _may_be(column.type, wanted) else column


def _nested_column(values: Any, wanted: pa.DataType) -> Column:
    with contextlib.suppress(*REFUSALS):  # This is quicker, where the objects show the type.
        if (column := _converted(values, wanted)).type == wanted:
            return column
    is_pandas = type(values).__module__.startswith("pandas")
    return nested_rows(list(values), wanted, "in a row", nan_is_null=is_pandas)


def _holds_objects(values: Any) -> bool:
    return isinstance(values, list | tuple) or str(getattr(values, "dtype", "")) == "object"


def _may_be(found: pa.DataType, wanted: pa.DataType) -> bool:
    """Objects have only the type that their values show, which varies from batch to batch."""
    if pa.types.is_timestamp(found):
        return bool(pa.types.is_timestamp(wanted) and found.tz == wanted.tz)
    kinds = (pa.types.is_decimal, pa.types.is_duration)
    return pa.types.is_null(found) or any(is_kind(found) and is_kind(wanted) for is_kind in kinds)


def _converted(values: Any, wanted: pa.DataType | None) -> Column:
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if isinstance(values, list | tuple):
        return from_objects(values)
    if pandas and isinstance(
        values, (pandas.Series, pandas.Index, pandas.api.extensions.ExtensionArray)
    ):
        return _from_pandas(values)
    if polars and isinstance(values, polars.Series):
        return from_series(values)
    if hasattr(values, "__arrow_array__") or hasattr(values, "__arrow_c_array__"):
        return pa.array(values)
    if hasattr(values, "__arrow_c_stream__"):
        return pa.chunked_array(values)
    if is_array(values):
        return to_arrow(values, wanted)
    if hasattr(values, "__array__"):
        return to_arrow(values.__array__(), wanted)
    return from_objects(list(values))


def _from_pandas(values: Any) -> Column:
    """There, NaN is null."""
    pandas, numpy = sys.modules["pandas"], sys.modules["numpy"]
    dtype = values.dtype
    if isinstance(dtype, pandas.CategoricalDtype):
        codes = getattr(values, "array", values).codes
        categories = _from_pandas(dtype.categories)
        if isinstance(categories, pa.ChunkedArray):
            categories = categories.combine_chunks()
        indices = pa.array(codes, mask=codes < 0)
        return pa.DictionaryArray.from_arrays(indices, categories, ordered=bool(dtype.ordered))
    is_numpy = isinstance(dtype, numpy.dtype | pandas.SparseDtype)
    if not is_numpy and not isinstance(values, pandas.arrays.NumpyExtensionArray):
        return pa.array(values)
    if isinstance(values, pandas.arrays.StringArray):
        return pa.array(values)
    # Sparse integers with gaps would be rounded to floats.
    has_gaps = isinstance(dtype, pandas.SparseDtype) and pandas.isna(dtype.fill_value)
    flat = values.to_numpy(object if has_gaps and dtype.kind in "iub" else None)
    if flat.dtype.kind == "O":
        return from_objects(flat, nan_is_null=True)
    is_nan = flat != flat if flat.dtype.kind in "fV" else None
    return from_numpy(flat, is_nan if is_nan is not None and is_nan.any() else None)
