"""Runs a program on a Spark DataFrame, through `mapInArrow`. Executors need this package too."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import pyarrow as pa

from jitform._data.spark_types import SparkTypes
from jitform._data.values import natural_type
from jitform._errors import Error, at_row
from jitform._expressions.computation import Select, Where
from jitform._programs.options import RunOptions, with_one_time
from jitform._programs.program import TransformProgram, load_trusted

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

__all__ = ["error_in", "transform"]

# Of a worker's exception, only the text of its traceback reaches the driver.
_REPORT = re.compile(r"^jitform\.Error: \[(\w+)(?:, row (\d+))?\] (.*)", re.MULTILINE)


def transform(
    df: "DataFrame",
    select: Select | TransformProgram,
    /,
    where: Where | None = None,
    **scalars: object,
) -> "DataFrame":
    """`jitform.transform` for Spark. It checks the program and starts no job.

    A `TransformProgram` in the place of `select` brings its own filter, UDFs and scalar types, and
    can take an array column as a vector.
    """
    types = SparkTypes(df)
    columns = types.input_schema()
    if isinstance(select, TransformProgram):
        if where is not None:
            raise Error("a TransformProgram has its own where", "spec")
        columns = _with_tensors(columns, select)
        select.run(pa.Table.from_batches([], columns), **scalars)  # Refuses a mismatch here.
        program = select
    else:
        given = {name: natural_type(value) for name, value in scalars.items()}
        program = TransformProgram(columns, select, where, scalars=given, compile_only=True)

    program = program._without_unused_columns()
    names = {given.name for given in program.inputs if not given.is_scalar}
    used = [i for i, name in enumerate(columns.names) if name in names]
    inputs = pa.schema(columns.field(i) for i in used)
    result = types.result_type(program._schema_for(inputs))
    options = with_one_time(RunOptions())
    task = _Task(program.save(), options, scalars, inputs, types.arrow_schema(result))
    # Spark sends the workers every column that it is given, and reads a dot in a name as a path.
    numbered = df.toDF(*(f"c{i}" for i in range(len(columns))))
    # A batch without columns would not carry its row count.
    sent = numbered.selectExpr(*([f"c{i}" for i in used] or ["true AS c"]))
    return sent.mapInArrow(task.run, result)


def error_in(failure: BaseException) -> Error | None:
    """The failure of a program that made a Spark job fail. Its `row` counts within a partition."""
    found = _REPORT.search(str(failure))
    if found is None:
        return None
    code, row, message = found.groups()
    return Error(message, code, None if row is None else int(row))


def _with_tensors(columns: pa.Schema, program: TransformProgram) -> pa.Schema:
    """Spark has no arrays of a fixed size, so each is taken to have the program's."""
    wanted = {given.name: given.type for given in program.inputs if not given.is_scalar}

    def fitted(field: pa.Field) -> pa.Field:
        type = wanted.get(field.name)
        if not (isinstance(type, pa.FixedSizeListType) and pa.types.is_list(field.type)):
            return field
        return field.with_type(type) if type.value_type == field.type.value_type else field

    return pa.schema(map(fitted, columns))


@dataclass(frozen=True)
class _Task:
    """What travels to the workers. It holds no machine code, so their CPUs may differ."""

    saved: bytes
    options: RunOptions
    scalars: dict[str, object]
    inputs: pa.Schema
    outputs: pa.Schema
    """As Spark lays them out."""

    def run(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        from pyspark import TaskContext

        context = TaskContext.get()
        rows_before = 0
        try:
            program = _handle(self.saved, context.cpus())
            for batch in batches:
                named = self._named(batch) if self.inputs else batch
                result = program.run(named, self.options, **self.scalars)
                yield pa.record_batch(result.columns, schema=self.outputs)
                rows_before += batch.num_rows
        except Error as error:
            if error.row is None:
                raise Error(f"[{error.code}] {error}", error.code) from None
            row = rows_before + error.row
            placed = at_row(error, row, f" of partition {context.partitionId()}")
            raise Error(f"[{error.code}, row {row}] {placed}", error.code, row) from None

    def _named(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        for column, field in zip(batch.columns, self.inputs, strict=True):
            if isinstance(field.type, pa.FixedSizeListType):
                _check_lengths(column, field)
        return pa.record_batch(batch.columns, schema=self.inputs)


def _check_lengths(arrays: pa.Array, vector: pa.Field) -> None:
    import pyarrow.compute as pc

    size, lengths = vector.type.list_size, arrays.value_lengths()
    if (row := pc.index(pc.not_equal(lengths, size), True).as_py()) >= 0:
        message = f"the program expects {size} elements, got {lengths[row]} at row {row}"
        raise Error(f"column `{vector.name}`: {message}", "spec", row)


@lru_cache(64)
def _handle(saved: bytes, threads: int) -> TransformProgram:
    """A worker outlives its task, and keeps its programs for the next."""
    return load_trusted(saved, threads=threads)
