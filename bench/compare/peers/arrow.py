"""Arrow compute: its kernels on whole columns, and the same as an Acero plan over small batches."""

from collections.abc import Callable, Mapping
from datetime import date
from decimal import Decimal
from functools import reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import acero

from compare.entry import Entries, entry_of, table_columns
from compare.inputs import in_small_batches
from compare.workloads import Workload

Names = Mapping[str, Any]
"""Arrays, or the expressions that stand for them: the kernels take both."""


def _money(text: str) -> pa.Scalar:
    return pa.scalar(Decimal(text), pa.decimal128(15, 2))


def _minus(constant: Any, x: Any) -> Any:
    """A kernel's first operand decides whether it computes or builds an expression."""
    return pc.subtract(pc.scalar(constant) if isinstance(x, pc.Expression) else constant, x)


def _all(*conditions: Any) -> Any:
    return reduce(pc.and_kleene, conditions)


def _between(x: Any, low: pa.Scalar, high: pa.Scalar) -> Any:
    return _all(pc.greater_equal(x, low), pc.less_equal(x, high))


def _in_1994(day: Any) -> Any:
    return _between(day, pa.scalar(date(1994, 1, 1)), pa.scalar(date(1994, 12, 31)))


def _part(text: Any, separator: str, index: int) -> Any:
    return pc.list_element(pc.split_pattern(text, separator, max_splits=index + 1), index)


def _q1(c: Names) -> list[Any]:
    revenue = pc.multiply(c["l_extendedprice"], _minus(_money("1"), c["l_discount"]))
    # Arrow refuses a product whose type would have more than 38 digits.
    narrowed = revenue.cast(pa.decimal128(21, 4), safe=False)
    return [revenue, pc.multiply(narrowed, pc.add(c["l_tax"], _money("1")))]


def _q19(c: Names) -> list[Any]:
    quantities = [
        _between(c["l_quantity"], _money(f"{least}"), _money(f"{least + 10}"))
        for least in (1, 10, 20)
    ]
    by_air = pc.is_in(c["l_shipmode"], pa.array(["AIR", "AIR REG"]))
    in_person = pc.equal(c["l_shipinstruct"], "DELIVER IN PERSON")
    return [_all(reduce(pc.or_kleene, quantities), by_air, in_person)]


def _dictionary(c: Names) -> list[Any]:
    """The text kernels take no dictionary, so they run on its values."""
    mode = c["mode"]
    return [pc.match_like(pc.utf8_lower(mode.dictionary), "%ai%").take(mode.indices)]


EXPRESSIONS: dict[str, Callable[[Names], list[Any]]] = {
    "charge": lambda c: [
        pc.multiply(pc.multiply(c["p"], _minus(1.0, c["d"])), pc.add(c["t"], 1.0))
    ],
    "math": lambda c: [pc.add(pc.multiply(pc.sin(c["p"]), pc.cos(c["d"])), pc.exp(c["t"]))],
    "case_null": lambda c: [
        pc.if_else(
            pc.coalesce(pc.greater(c["a"], c["b"]), False),
            pc.subtract(c["a"], c["b"]),
            pc.coalesce(c["c"], c["b"]),
        )
    ],
    "predicate": lambda c: [
        _all(pc.greater(c["p"], 0.3), pc.less(c["d"], 0.7), pc.less(c["t"], 0.5))
    ],
    "decimal": lambda c: [pc.multiply(c["p"], c["d"])],
    "year": lambda c: [pc.year(c["d"])],
    "strings": lambda c: [pc.utf8_upper(_part(_part(c["e"], "@", 1), ".", 0))],
    "dictionary": _dictionary,
    "q1": _q1,
    "q6": lambda c: [
        _all(
            _in_1994(c["l_shipdate"]),
            _between(c["l_discount"], _money("0.05"), _money("0.07")),
            pc.less(c["l_quantity"], _money("24")),
        )
    ],
    "q12": lambda c: [
        _all(
            pc.is_in(c["l_shipmode"], pa.array(["MAIL", "SHIP"])),
            pc.less(c["l_commitdate"], c["l_receiptdate"]),
            pc.less(c["l_shipdate"], c["l_commitdate"]),
            _in_1994(c["l_receiptdate"]),
        )
    ],
    "q13": lambda c: [pc.invert(pc.match_like(c["o_comment"], "%special%requests%"))],
    "q19": _q19,
}


def version() -> str:
    return str(pa.__version__)


def entries(workload: Workload, batch: pa.RecordBatch) -> Entries:
    if (compute := workload.others.get("arrow", EXPRESSIONS.get(workload.name))) is None:
        return {}
    arrays = dict(zip(batch.schema.names, batch.columns, strict=True))
    found = {"kernels": entry_of(lambda: compute(arrays), list)}
    if compute is not _dictionary:
        source = acero.TableSourceNodeOptions(in_small_batches(batch))
        project = acero.ProjectNodeOptions(compute({name: pc.field(name) for name in arrays}))
        plan = acero.Declaration.from_sequence(
            [acero.Declaration("table_source", source), acero.Declaration("project", project)]
        )
        found["Acero"] = entry_of(lambda: plan.to_table(use_threads=False), table_columns)
    return found
