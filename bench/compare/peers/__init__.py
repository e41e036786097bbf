"""The contestants, one a module."""

from importlib import import_module
from typing import Protocol, cast

import pyarrow as pa

from compare.entry import Entries
from compare.workloads import Workload

PEERS = {
    "gandiva": "Gandiva",
    "numba": "Numba",
    "numexpr": "numexpr",
    "numpy": "NumPy",
    "arrow": "Arrow",
    "polars": "Polars",
    "duckdb": "DuckDB",
    "datafusion": "DataFusion",
    "clickhouse": "ClickHouse",
}
"""Each one's module, and its name in a table."""


class Peer(Protocol):
    def version(self) -> str | None:
        """None if it is not installed."""

    def entries(self, workload: Workload, batch: pa.RecordBatch) -> Entries:
        """Converts the inputs, and prepares all that the peer lets one prepare."""


def load(name: str) -> Peer:
    return cast(Peer, import_module(f"{__name__}.{name}"))
