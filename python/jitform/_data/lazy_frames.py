"""A program as one more step of a Polars LazyFrame."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from jitform._data.arrow import Batches
from jitform._data.results import to_polars
from jitform._errors import Error, at_row

_ROW_NUMBER = "__jitform_row_number__"


@dataclass(frozen=True)
class LazyResults:
    """What restores a LazyFrame's kind. Its data is opened as an empty frame of its schema."""

    frame: Any

    def __call__(self, empty_result: Batches) -> Any:
        return to_polars(empty_result)

    def then(
        self, run: Callable[[Any, int], Any], used: Collection[str], *, needs_all_rows: bool
    ) -> Any:
        """The query, followed by `run(batch, first_row)`. It reads only the `used` columns."""
        import polars as pl

        def step(batch: pl.DataFrame) -> Any:
            try:
                return run(batch, batch[_ROW_NUMBER][0] if batch.height else 0)
            except Error as error:
                if error.row is None:
                    raise
                raise at_row(error, batch[_ROW_NUMBER][error.row]) from None

        numbered = self.frame.with_row_index(_ROW_NUMBER)
        narrow = numbered.select(pl.selectors.by_name(_ROW_NUMBER, *used, require_all=False))
        # This also refuses a wrong schema now, and not when the query is collected.
        schema = run(pl.DataFrame(schema=narrow.collect_schema()), 0).schema
        # Later steps speak of the outputs, so none of them may move before this one.
        return narrow.map_batches(
            step,
            predicate_pushdown=False,
            projection_pushdown=False,
            slice_pushdown=False,
            schema=schema,
            streamable=not needs_all_rows,
        )
