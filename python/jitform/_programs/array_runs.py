"""A dict of NumPy tensors straight into a program, and its outputs straight back.

The way through pyarrow takes as long as a small matrix product. This one can only decline.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import pyarrow as pa

from jitform import _core
from jitform._data.arrays import to_numpy
from jitform._data.results import to_arrays
from jitform._errors import Error
from jitform._types.narrow import NarrowFloat
from jitform._types.tensors import split_cell


class _Layout(NamedTuple):
    dtype: Any
    shape: tuple[int, ...]


@dataclass(frozen=True)
class ArrayRuns:
    program: _core.Program
    columns: pa.Schema
    inputs: dict[str, _Layout]
    outputs: dict[str, _Layout]

    @classmethod
    def of(cls, program: _core.Program, columns: pa.Schema, outputs: pa.Schema) -> Self | None:
        """For a program without scalars. None unless it reads tensors, and has only numbers."""
        if not any(split_cell(type)[1] for type in columns.types) or program.passes_an_input():
            return None
        given, made = _layouts(columns), _layouts(outputs)
        return cls(program, columns, given, made) if given and made else None

    def run(self, data: dict[str, Any]) -> dict[str, Any] | None:
        """`data` holds only `np.ndarray`s. None unless they are just what the program reads."""
        if data.keys() != self.inputs.keys():
            return None
        arrays = [data[name] for name in self.inputs]
        rows = arrays[0].shape[:1]
        for array, (dtype, shape) in zip(arrays, self.inputs.values(), strict=True):
            is_same = array.dtype == dtype and array.ndim and array.shape == rows + shape
            if not (is_same and array.size and array.flags.c_contiguous):
                return None
        sizes = [layout.dtype.itemsize for layout in self.outputs.values()]
        made = self.program.run_arrays([x.view("u1") for x in arrays], rows[0], sizes, self.columns)
        if not isinstance(made, list):
            return to_arrays(pa.record_batch(made), ())
        return {
            name: raw.view(dtype).reshape(-1, *shape)
            for raw, (name, (dtype, shape)) in zip(made, self.outputs.items(), strict=True)
        }


def _layouts(schema: pa.Schema) -> dict[str, _Layout] | None:
    layouts = {}
    for field in schema:
        element, shape = split_cell(field.type)
        is_number = pa.types.is_integer(element) or pa.types.is_floating(element)
        if field.name in layouts or not (is_number or isinstance(element, NarrowFloat)):
            return None
        try:
            layouts[field.name] = _Layout(to_numpy(pa.array([], element)).dtype, shape)
        except Error:  # ml_dtypes is not installed.
            return None
    return layouts
