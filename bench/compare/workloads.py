"""What is timed. The SQL is what jitform and DuckDB run; other peers may have their own."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pyarrow as pa
from tpch_expressions import FILTERS, PROJECTIONS

from compare import columns, inputs


@dataclass(frozen=True)
class Workload:
    name: str
    select: str
    source: Callable[[], pa.RecordBatch] | None = None
    """Without one, it reads the columns of columns.py that it names."""
    required: float | None = None
    """Times the fastest peer's speed."""
    required_on_avx2: float | None = None
    """Where that is less than with vectors of 512 bits."""
    within_limit: float | None = None
    """Times the limit's time."""
    tolerance: float = 0
    """The relative difference up to which two floats count as equal."""
    where: str | None = None
    others: Mapping[str, Any] = field(default_factory=dict)
    """How a peer writes it, by module, unless that module knows it by name."""

    def data(self, rows: int = inputs.ROWS) -> pa.RecordBatch:
        if self.source:
            return self.source().slice(0, rows)
        return columns.named_in(f"{self.select} {self.where or ''}", rows)

    def queries(self, table: str, peer: str) -> list[str]:
        """Each way to write it in that peer's SQL. One that has `{table}` is a whole query."""
        written = self.others.get(peer, self.sql)
        ways = [written] if isinstance(written, str) else written or []
        return [
            way.replace("{table}", table)
            if "{table}" in way
            else "SELECT {1} FROM {0}{2}{3}".format(table, *way.partition(" WHERE "))
            for way in ways
        ]

    @property
    def sql(self) -> str:
        return f"{self.select} WHERE {self.where}" if self.where else self.select


def ways_of(workload: Workload, peer: str) -> dict[str, tuple[str, str]]:
    """By a word on each: the query on the table `own`, and on `one`, which has one row."""
    pairs = zip(workload.queries("own", peer), workload.queries("one", peer), strict=True)
    return {f"way {place + 1}" if place else "": pair for place, pair in enumerate(pairs)}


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
        # It would read the constants as floats.
        others={
            "clickhouse": "l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01'"
            " AND l_discount BETWEEN 0.05::Decimal(15, 2) AND 0.07::Decimal(15, 2)"
            " AND l_quantity < 24"
        },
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
        Workload(
            "year", "year(d)", inputs.dates, 6, 3, others={"datafusion": "date_part('year', d)"}
        ),
        Workload(
            "strings",
            "upper(split_part(split_part(e, '@', 2), '.', 1))",
            inputs.addresses,
            4,
            others={"clickhouse": "upper(substringIndex(substringIndex(e, '@', -1), '.', 1))"},
        ),
        Workload("dictionary", "lower(mode) LIKE '%ai%'", inputs.ship_modes, 2),
        *TPCH,
    ]
}
