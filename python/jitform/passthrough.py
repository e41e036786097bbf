"""Gives an output that is an input column that field's metadata, which the library does not carry.

It is taken from the data of each run: Polars keeps an Enum's categories there, so two frames of
one Arrow type may differ in it.
"""

from types import SimpleNamespace

import pyarrow as pa

from jitform import _core
from jitform.arrow import ArrowArray


class PassThrough:
    def __init__(self, program: _core.Program, columns: pa.Schema) -> None:
        self._bare = pa.schema(program.outputs())
        # A value keeps its input's name only through casts and changes of shape.
        names = (program.output_metadata(i).name for i in range(len(self._bare)))
        inputs = set(columns.names)
        self._origins = {i: name for i, name in enumerate(names) if name in inputs}
        self._latest = pa.schema([]), self._bare

    def schema(self, source: pa.Schema) -> pa.Schema:
        """That of the result for data of the schema `source`."""
        seen, result = self._latest
        if not self._origins or source.equals(seen, check_metadata=True):
            return result
        fields = list(self._bare)
        for i, name in self._origins.items():
            place = source.get_field_index(name)
            if place >= 0 and (field := source.field(place)).type == fields[i].type:
                fields[i] = field.with_name(fields[i].name).with_nullable(fields[i].nullable)
        result = pa.schema(fields)
        if result.equals(self._bare, check_metadata=True):
            result = self._bare
        self._latest = source, result
        return result

    def batch(self, result: ArrowArray, source: pa.RecordBatch) -> pa.RecordBatch:
        if not self._origins or (schema := self.schema(source.schema)) is self._bare:
            return pa.record_batch(result)
        capsules = schema.__arrow_c_schema__(), result.__arrow_c_array__()[1]
        return pa.record_batch(SimpleNamespace(__arrow_c_array__=lambda _=None: capsules))
