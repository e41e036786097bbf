"""What a run was asked for."""

import re
from dataclasses import dataclass

from compare.workloads import Workload


@dataclass(frozen=True)
class Options:
    workloads: list[Workload]
    peers: list[str]
    """Those that were asked for and are installed, by module."""
    rounds: int
    verbose: bool
    only: str
    """A regular expression. The everyday set and the sweep run only what it finds by name."""
    rows: int | None
    """For those two parts, in place of their own number."""

    def wants(self, *names: str) -> bool:
        return any(re.search(self.only, name) for name in names)
