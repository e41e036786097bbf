"""What all programs in a process share: the operations, the log and the cache's counters."""

from typing import NamedTuple

from jitform import _core


class Operation(NamedTuple):
    """One entry of the function reference."""

    name: str
    spellings: tuple[str, ...]
    """Its names in SQL and for `call`."""
    form: str
    """SQL with `{}` for each operand; empty for `f(...)`."""
    min_arguments: int
    max_arguments: int
    group: str
    takes: str
    doc: str
    example: str
    """SQL that is true."""
    is_sugar: bool
    """It expands to other operations."""
    is_exact: bool
    """If false, results are within 1 ULP of the true value."""
    in_duckdb: bool
    needs_cpu: bool
    """A program for a GPU refuses it."""


def operations() -> list[Operation]:
    """Every operation, in the order of the reference."""
    return [Operation(**row) for row in _core.operations()]


def stats() -> dict[str, int]:
    """This process's `compiles`, `disk_hits`, `memory_hits` and `cache_faults` so far."""
    return _core.stats()


def set_log_level(level: str) -> None:
    """Sets what is written to standard error: "debug", "info", "warn", "error" or "off"."""
    _core.set_log_level(level)
