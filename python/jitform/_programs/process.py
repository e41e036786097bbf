"""What all programs in a process share: the operations, the log, counters and idle memory."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from jitform import _core
from jitform._programs.options import check_count

duckdb_extension = str(Path(_core.__file__).with_name("jitform.duckdb_extension"))
"""The file for DuckDB to load. A build without DuckDB's headers does not have it."""

_forgetters: list[Callable[[], None]] = []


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
    signatures: tuple[str, ...]
    """Like `length(text: string) -> int64`."""


def operations() -> list[Operation]:
    """Every operation, in the order of the reference."""
    return [Operation(**row) for row in _core.operations()]


def stats() -> dict[str, int]:
    """This process's `compiles`, `disk_hits`, `memory_hits` and `cache_faults` so far."""
    return _core.stats()


def idle_memory() -> int:
    """The bytes of dropped results and scratch memory that are kept for the next run."""
    return _core.idle_memory()


def idle_memory_limit() -> int:
    """The most that `idle_memory()` can be."""
    return _core.idle_memory_limit()


def set_idle_memory_limit(bytes: int | None) -> None:
    """0 keeps nothing. None is the default: an eighth of the memory at hand, and at most 1 GiB."""
    check_count("the limit on idle memory", bytes)
    _core.set_idle_memory_limit(bytes)


def release_memory() -> None:
    """Gives back now what is kept only for speed: idle memory, and recent programs and patterns."""
    for forget in _forgetters:
        forget()
    _core.release_memory()


def on_release(forget: Callable[[], None]) -> None:
    """Has `release_memory` empty one of this package's caches."""
    _forgetters.append(forget)


def set_log_level(level: str) -> None:
    """Sets what is written to standard error: "debug", "info", "warn", "error" or "off"."""
    _core.set_log_level(level)
