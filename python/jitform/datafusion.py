"""Puts a program into DataFusion, as a scalar UDF."""

from typing import TYPE_CHECKING

import pyarrow as pa

from jitform._errors import Error
from jitform._programs.program import TransformProgram

if TYPE_CHECKING:
    from datafusion import ScalarUDF

__all__ = ["udf"]


def udf(program: TransformProgram, name: str, /, **scalars: object) -> "ScalarUDF":
    """A function of the program's columns, in order. Several outputs make a struct.

    Call it on DataFusion's expressions, or give it to `SessionContext.register_udf` for SQL.
    """
    from datafusion import ScalarUDF

    program._refuse_where("a DataFusion UDF")
    kept = program._scalars_for_later(scalars)
    parameters = pa.schema((x.name, x.type) for x in program.inputs if not x.is_scalar)
    if not parameters:
        raise Error("a DataFusion UDF learns the number of rows from a column: give one", "spec")
    outputs = program.output_schema
    is_struct = len(outputs) > 1

    def compute(*columns: pa.Array) -> pa.Array:
        result = program.run(pa.RecordBatch.from_arrays(list(columns), parameters.names), **kept)
        return result.to_struct_array() if is_struct else result.column(0)

    returned = pa.field(name, pa.struct(outputs)) if is_struct else outputs.field(0)
    # A program may call `random()`, whose rows DataFusion must not compute just once.
    return ScalarUDF(name, compute, list(parameters), returned, "volatile")
