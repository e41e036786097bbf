"""What is timed. The SQL is what jitform and DuckDB run; each other peer has its own by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pyarrow as pa
from tpch_expressions import FILTERS, PROJECTIONS

from compare import inputs


@dataclass(frozen=True)
class Workload:
    name: str
    select: str
    data: Callable[[], pa.RecordBatch]
    required: float | None = None
    """Times the fastest peer's speed."""
    required_on_avx2: float | None = None
    """Where that is less than with vectors of 512 bits."""
    within_limit: float | None = None
    """Times the limit's time."""
    tolerance: float = 0
    """The relative difference up to which two floats count as equal."""


_LINEITEM = partial(inputs.tpch, "lineitem")

TPCH = [
    Workload(
        "q1",
        f"{PROJECTIONS['lineitem']['revenue']} AS x, {PROJECTIONS['lineitem']['q1 charge']} AS y",
        partial(_LINEITEM, "l_extendedprice", "l_discount", "l_tax"),
    ),
    Workload(
        "q6",
        FILTERS["lineitem"]["q6"],
        partial(_LINEITEM, "l_shipdate", "l_discount", "l_quantity"),
    ),
    Workload(
        "q12",
        FILTERS["lineitem"]["q12"],
        partial(_LINEITEM, "l_shipmode", "l_shipdate", "l_commitdate", "l_receiptdate"),
    ),
    Workload("q13", FILTERS["orders"]["q13"], partial(inputs.tpch, "orders", "o_comment")),
    Workload(
        "q19",
        FILTERS["lineitem"]["q19"],
        partial(_LINEITEM, "l_quantity", "l_shipmode", "l_shipinstruct"),
    ),
]
TPCH_REQUIRED = 2
"""Of their geometric mean."""

WORKLOADS = {
    workload.name: workload
    for workload in [
        Workload("charge", "p * (1 - d) * (1 + t)", inputs.doubles, 0.95, within_limit=1.15),
        Workload("math", "sin(p) * cos(d) + exp(t)", inputs.doubles, 6, 3, tolerance=1e-14),
        Workload(
            "case_null",
            "CASE WHEN a > b THEN a - b ELSE coalesce(c, b) END",
            inputs.integers_with_nulls,
            4,
        ),
        Workload("predicate", "p > 0.3 AND d < 0.7 AND t < 0.5", inputs.doubles, 1.2),
        Workload("decimal", "p * d", inputs.decimals, 1.2),
        Workload("year", "year(d)", inputs.dates, 6, 3),
        Workload(
            "strings", "upper(split_part(split_part(e, '@', 2), '.', 1))", inputs.addresses, 4
        ),
        Workload("dictionary", "lower(mode) LIKE '%ai%'", inputs.ship_modes, 2),
        *TPCH,
    ]
}
