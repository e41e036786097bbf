"""NumPy arrays and DLPack tensors as Arrow arrays, and back. What lies compactly is not copied.

NumPy and ml_dtypes are imported only where an array needs them, so both are optional.
"""

import sys
from typing import Any

import pyarrow as pa

from jitform import _core
from jitform._data.arrow import leaves
from jitform._data.numpy_values import from_bits, from_numpy, validity
from jitform._data.objects import from_objects
from jitform._errors import Error
from jitform._types.narrow import NarrowFloat
from jitform._types.tensors import split_cell, tensor

_NUMBERS = {
    pa.type_for_alias(f"{kind}{bits}").id for kind in ("int", "uint") for bits in (8, 16, 32, 64)
} | {pa.float16().id, pa.float32().id, pa.float64().id}


def is_array(value: object) -> bool:
    """Whether it is an array or a scalar of NumPy's, or another library's tensor."""
    numpy = sys.modules.get("numpy")
    if numpy is not None and isinstance(value, numpy.ndarray | numpy.generic):
        return True
    return hasattr(value, "__dlpack__") and not isinstance(value, pa.Array)


def to_arrow(array: Any, like: pa.DataType | None = None) -> pa.Array:
    """A column with a row for each index of the array's first axis. Further axes are the cell's.

    Args:
        array: A NumPy array, or a DLPack tensor in the CPU's memory. Masked rows are null.
        like: A type whose layout to take, if it has the same cells.
    """
    elements, shape = flattened(array)
    if not shape:
        raise Error("an array without axes has no rows", "spec")
    return in_cells(elements, shape, like)


def to_numpy(column: pa.Array | pa.ChunkedArray) -> Any:
    """The rows along the first axis, and a cell's axes after it. Nulls are masked.

    Numbers without any share the column's memory, and are read-only.
    """
    import numpy as np

    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if column.type.id in _NUMBERS and column.null_count == 0:
        return column.to_numpy()
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if isinstance(column.type, pa.FixedShapeTensorType):
        cells = to_numpy(column.storage).reshape(len(column), *column.type.shape)
        order = column.type.permutation
        return cells.transpose(0, *(axis + 1 for axis in order)) if order else cells

    values = _values_of(column)
    if column.null_count == 0:
        return values
    is_null = column.is_null().to_numpy(zero_copy_only=False)
    mask = np.ma.getmaskarray(values) | is_null.reshape(-1, *[1] * (values.ndim - 1))
    return np.ma.masked_array(np.ma.getdata(values), mask)


def needs_objects(column: pa.Array) -> bool:
    """Whether its cells are nested and more than plain numbers, which pyarrow would alter.

    It makes floats of integers beside a null, and drops the zones of times.
    """
    if isinstance(column.type, pa.FixedShapeTensorType):
        column = column.storage
    if not pa.types.is_nested(column.type):
        return isinstance(column.type, pa.UuidType) or pa.types.is_interval(column.type)
    while isinstance(column, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray):
        column = column.values
        if column.null_count:
            return True
    return column.type.id not in _NUMBERS and not pa.types.is_boolean(column.type)


def to_objects(column: pa.Array | pa.ChunkedArray) -> Any:
    """A NumPy array of Python's lists and dicts, in which a null is None."""
    import numpy as np

    check_times(column)
    return np.fromiter(column.to_pylist(), object, len(column))


def check_times(column: pa.Array | pa.ChunkedArray) -> None:
    """A `ValueError` for a time, at any depth, that NumPy, pandas or Python would change."""
    import numpy as np

    for leaf in leaves(column):
        if pa.types.is_time(leaf.type):
            leaf.to_numpy(zero_copy_only=False)  # Unlike `to_pylist`, it refuses to round or wrap.
        elif pa.types.is_timestamp(leaf.type) or pa.types.is_duration(leaf.type):
            not_a_time = np.isnat(leaf.to_numpy(zero_copy_only=False))
            if not_a_time.sum() > leaf.null_count:
                raise ValueError(f"the lowest value of {leaf.type} would become NaT")


def flattened(array: Any) -> tuple[pa.Array, tuple[int, ...]]:
    """All the elements with the last axis densest, whatever the strides, and the array's shape."""
    import numpy as np

    element = None
    if not isinstance(array, np.ndarray | np.generic):
        array, element = _from_dlpack(array)
    mask = np.ma.getmaskarray(array).reshape(-1) if np.ma.is_masked(array) else None
    flat = np.asarray(array).reshape(-1)
    try:
        if element is not None:
            return from_bits(np.ascontiguousarray(flat), element, mask), array.shape
        if flat.dtype.kind != "O":
            return from_numpy(flat, mask), array.shape
        objects = flat if mask is None else np.where(mask, np.array(None), flat)
        return from_objects(objects.tolist()), array.shape
    except (pa.ArrowException, TypeError, ValueError, ArithmeticError) as cause:
        raise Error(str(cause), "spec") from None


def in_cells(elements: pa.Array, shape: tuple[int, ...], like: pa.DataType | None) -> pa.Array:
    """`elements` as `shape[0]` cells. One whose elements are all null is null itself."""
    rows, cell = shape[0], shape[1:]
    if not cell:
        return elements
    if like is None or split_cell(like) != (elements.type, cell):
        like = tensor(elements.type, cell)
    mask = None
    if elements.null_count:
        mask = elements.is_null().to_numpy(zero_copy_only=False).reshape(rows, -1).all(axis=1)
    return _wrapped(elements, like, rows, validity(mask))


def _wrapped(elements: pa.Array, type: pa.DataType, rows: int, bitmap: Any = None) -> pa.Array:
    if isinstance(type, pa.FixedShapeTensorType):
        return type.wrap_array(_wrapped(elements, type.storage_type, rows, bitmap))
    if not isinstance(type, pa.FixedSizeListType):
        return elements
    items = _wrapped(elements, type.value_type, rows * type.list_size)
    return pa.Array.from_buffers(type, rows, [bitmap], children=[items])


def _from_dlpack(producer: Any) -> tuple[Any, pa.DataType | None]:
    """A NumPy view of the tensor, and the type whose bits it holds. Booleans are just that."""
    try:
        try:
            capsule = producer.__dlpack__(max_version=(1, 0))
        except TypeError:  # Before version 1, it takes no such argument.
            capsule = producer.__dlpack__()
    except (BufferError, RuntimeError) as cause:
        name = type(producer).__name__
        raise Error(f"the {name} does not share its memory: {cause}", "spec") from None
    bits, schema = _core.view_dlpack(capsule)
    element = pa.schema(schema).field(0).type
    return (bits != 0, None) if pa.types.is_boolean(element) else (bits, element)


def _values_of(column: pa.Array) -> Any:
    """What a null row holds is arbitrary."""
    import numpy as np

    type = column.type
    if isinstance(type, pa.FixedSizeListType):
        size = type.list_size
        items = to_numpy(column.values.slice(column.offset * size, len(column) * size))
        return items.reshape(len(column), size, *items.shape[1:])
    if isinstance(type, NarrowFloat):
        try:
            import ml_dtypes
        except ImportError:
            raise Error(f"NumPy needs the ml_dtypes package for {type}", "unsupported") from None
        data = np.frombuffer(column.buffers()[1] or b"", np.uint8)
        rows = data[column.offset * type.size :][: len(column) * type.size]
        rows.flags.writeable = False
        return rows.view(getattr(ml_dtypes, type.name))
    if needs_objects(column):
        return to_objects(column)
    if pa.types.is_timestamp(type) or pa.types.is_duration(type):
        check_times(column)
    if column.null_count and (pa.types.is_integer(type) or pa.types.is_boolean(type)):
        column = column.fill_null(pa.scalar(0).cast(type))
    return column.to_numpy(zero_copy_only=False)
