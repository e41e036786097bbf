"""Polars, on a frame of its own: the eager call, and a lazy query on each of its two engines."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from functools import partial, reduce

import polars as pl
import pyarrow as pa
from polars import col as c

from compare.entry import Entries, Entry, entry_of, table_columns
from compare.inputs import is_one_dictionary
from compare.workloads import Workload


def _in_1994(day: pl.Expr) -> pl.Expr:
    return day.is_between(date(1994, 1, 1), date(1995, 1, 1), closed="left")


def _product(a: pl.Expr, b: pl.Expr, scale: int) -> pl.Expr:
    """Polars rounds a product of decimals to the larger scale, so one operand is widened."""
    return a.cast(pl.Decimal(38, scale)) * b


_REVENUE = _product(c.l_extendedprice, 1 - c.l_discount, 4)

EXPRESSIONS: dict[str, list[pl.Expr]] = {
    "charge": [c.p * (1 - c.d) * (1 + c.t)],
    "math": [c.p.sin() * c.d.cos() + c.t.exp()],
    "case_null": [pl.when(c.a > c.b).then(c.a - c.b).otherwise(pl.coalesce(c.c, c.b))],
    "predicate": [(c.p > 0.3) & (c.d < 0.7) & (c.t < 0.5)],
    "decimal": [_product(c.p, c.d, 4)],
    "year": [c.d.dt.year()],
    "strings": [
        c.e.str.split_exact("@", 1).struct[1].str.split_exact(".", 0).struct[0].str.to_uppercase()
    ],
    "dictionary": [c.mode.cast(pl.String).str.to_lowercase().str.contains("ai", literal=True)],
    "q1": [_REVENUE.alias("x"), _product(_REVENUE, 1 + c.l_tax, 6).alias("y")],
    "q6": [
        _in_1994(c.l_shipdate)
        & c.l_discount.is_between(Decimal("0.05"), Decimal("0.07"))
        & (c.l_quantity < Decimal("24.00"))
    ],
    "q12": [
        ((c.l_shipmode == "MAIL") | (c.l_shipmode == "SHIP"))
        & (c.l_commitdate < c.l_receiptdate)
        & (c.l_shipdate < c.l_commitdate)
        & _in_1994(c.l_receiptdate)
    ],
    "q13": [~c.o_comment.str.contains("special.*requests")],
    "q19": [
        pl.any_horizontal(
            c.l_quantity.is_between(Decimal(f"{least}.00"), Decimal(f"{least + 10}.00"))
            & ((c.l_shipmode == "AIR") | (c.l_shipmode == "AIR REG"))
            & (c.l_shipinstruct == "DELIVER IN PERSON")
            for least in (1, 10, 20)
        )
    ],
}


def version() -> str:
    return pl.__version__


def _on_the_dictionary(column: pa.Array, name: str, outputs: list[pl.Expr]) -> Entry:
    values, indices = pl.DataFrame({name: column.dictionary}), pl.Series(column.indices)
    indices = indices.cast(pl.get_index_type())
    return entry_of(lambda: values.select(outputs)[indices], table_columns)


def _on_each_engine(eager: Callable[[], pl.DataFrame], query: pl.LazyFrame) -> Entries:
    return {
        "eager": entry_of(eager, table_columns),
        "in memory": entry_of(partial(query.collect, engine="in-memory"), table_columns),
        "streaming": entry_of(partial(query.collect, engine="streaming"), table_columns),
    }


def entries(workload: Workload, batch: pa.RecordBatch) -> Entries:
    if (written := workload.others.get("polars", EXPRESSIONS.get(workload.name))) is None:
        return {}
    frame = pl.DataFrame(batch)
    if callable(written):
        return _on_each_engine(lambda: written(frame), written(frame.lazy()))
    outputs, *conditions = written if isinstance(written, tuple) else [written]
    if isinstance(outputs, list):
        outputs = [output.alias(f"output {place}") for place, output in enumerate(outputs)]
    found = _on_each_engine(
        # One filter after another, so that each sees only the rows that are left.
        lambda: reduce(pl.DataFrame.filter, conditions, frame).select(outputs),
        (frame.lazy().filter(conditions) if conditions else frame.lazy()).select(outputs),
    )
    if is_one_dictionary(batch):
        found["on the dictionary"] = _on_the_dictionary(batch[0], batch.schema.names[0], outputs)
    return found
