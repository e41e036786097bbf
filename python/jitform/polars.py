"""Puts a program into a Polars query, as an element-wise expression."""

from typing import TYPE_CHECKING

from jitform._data.results import to_polars
from jitform._errors import Error
from jitform._programs.batch_by_batch import empty_batch
from jitform._programs.program import TransformProgram

if TYPE_CHECKING:
    import polars as pl

__all__ = ["expr"]


def expr(program: TransformProgram, /, *columns: "str | pl.Expr", **scalars: object) -> "pl.Expr":
    """The program's output, or a struct of its outputs if it has several.

    Args:
        columns: One for each of the program's columns, in order. By default, those that it uses
            are found by name.
    """
    import polars as pl

    program._refuse_where("a Polars expression")
    names = [given.name for given in program.inputs if not given.is_scalar]
    if columns and len(columns) != len(names):
        raise Error(f"the program has the columns ({', '.join(names)}), got {len(columns)}", "spec")
    sources = dict(zip(names, columns or names, strict=True))
    program, kept = program._without_unused_columns(), program._scalars_for_later(scalars)

    used = []
    for name in (given.name for given in program.inputs if not given.is_scalar):
        source = sources[name]
        # `pl.col` would take some names for patterns.
        column = pl.selectors.by_name(source).as_expr() if isinstance(source, str) else source
        used.append(column.alias(name))
    if not used:  # Polars would compute one row, and repeat its random values.
        used.append(pl.int_range(pl.len()).alias("__jitform_row__"))

    def one_column(result: pl.DataFrame) -> pl.Series:
        return result.to_series() if result.width == 1 else result.to_struct(result.columns[0])

    def compute(batch: pl.Series) -> pl.Series:
        try:
            return one_column(program.run(batch.struct.unnest(), **kept))
        except Error as error:
            raise _with_fields_in_its_class(error) from None

    # Polars takes a Python function never to fail, and would also call it on the rows that an
    # earlier filter drops. It does not do so where a part is known to be able to fail, as `get` is.
    fallible = pl.lit([True]).list.get(0).alias("__jitform_fallible__")
    packed = pl.struct(*used, fallible)  # It repeats a literal to the length of the other columns.
    sample = one_column(to_polars(empty_batch(program.output_schema)))
    return packed.map_batches(compute, sample.dtype, is_elementwise=True).alias(sample.name)


def _with_fields_in_its_class(error: Error) -> Error:
    """Polars makes the exception again, from its class and a longer message alone."""

    class ExpressionError(Error):
        def __init__(self, message: str) -> None:
            super().__init__(message)
            vars(self).update(vars(error))

        def __reduce__(self) -> tuple[object, ...]:
            return Error, self.args, vars(self)

    return ExpressionError(str(error))
