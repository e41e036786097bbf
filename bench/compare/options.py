"""What a run was asked for."""

from dataclasses import dataclass

from compare.workloads import Workload


@dataclass(frozen=True)
class Options:
    workloads: list[Workload]
    peers: list[str]
    """Those that were asked for and are installed, by module."""
    rounds: int
    verbose: bool
