"""A program's inputs, and the options for building and for running it."""

import ctypes
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, timedelta
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple, TypeAlias

import pyarrow as pa

from jitform import _core
from jitform._data.arrow import ArrowArray
from jitform._errors import Error

Filter: TypeAlias = Literal["rows", "indices", "mask"]
Lowering: TypeAlias = Literal["library", "native", "fallback"]
Compile: TypeAlias = Literal["eager", "adaptive", "never"]
OnError: TypeAlias = Literal["raise", "report"]
Layouts: TypeAlias = Literal["exact", "any"]


class Input(NamedTuple):
    """One argument of every run."""

    name: str
    type: pa.DataType
    is_scalar: bool
    nullable: bool


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Bounds on what a program may ask for. None keeps the library's default."""

    nesting: int | None = None
    """Of SQL text."""
    nodes: int | None = None
    """In the graph: operations and distinct constants."""
    columns: int | None = None
    """Inputs in use, and outputs."""
    text_bytes: int | None = None
    """Of SQL text. Constants may expand to 64 times this."""
    saved_bytes: int | None = None
    """Of a saved program."""
    run_bytes: int | None = None
    """That one run may allocate, and one build for constant cells. By default it is 1 GiB, and 16
    times the size of the arguments besides."""
    compile_seconds: float | None = None
    """The compiler process is ended when one compile takes longer."""
    compile_bytes: int | None = None
    """The compiler process is ended when one compile takes more memory."""

    def __post_init__(self) -> None:
        for name, bound in asdict(self).items():
            check = check_seconds if name == "compile_seconds" else check_count
            check(f"limits.{name}", bound)


@dataclass
class RunUsage:
    """The host memory that runs have taken for their outputs and their work.

    Each batch that is run with it adds to it, so use a new one to measure one call.
    """

    peak_bytes: int = 0
    """The most that one batch held at once."""
    result_bytes: int = 0
    """What all their results held."""


@dataclass(frozen=True)
class RunOptions:
    """What one call of `TransformProgram.run` takes besides its data and scalars."""

    rows: int | None = None
    """The number of rows, for a program that has no column among its inputs."""
    user_data: object = None
    """For a UDF with `has_user_data`: an address as an int, or a buffer such as a NumPy array."""
    string_offsets: Sequence[ArrowArray] = ()
    """For each output in `supplied_offsets`, in order: an Arrow array of rows + 1 offsets."""
    validation: Literal["specs", "contents"] = "specs"
    """With "contents", offsets, views, dictionary indices and UTF-8 are checked too."""
    stream: object = None
    """On a GPU, where the work is queued: a stream of PyTorch or CuPy, or a handle as an int. It
    must outlive results that stay on the GPU."""
    timeout: float | None = None
    """Seconds after which the run ends with a `cancelled` error. They are for a whole table, and
    for each batch of a stream."""
    usage: RunUsage | None = None
    """It is told what the run used."""
    now: datetime | None = None
    """What `now()` and `current_date` give, with a time zone. By default, when `run` is called."""
    seed: int | None = None
    """With one, `random()` and `uuid()` give the same rows in every run."""
    first_row: int = 0
    """The number of rows before this data. Random values count on from there."""

    def __post_init__(self) -> None:
        check_seconds("timeout", self.timeout)
        check_count("first_row", self.first_row)
        if not (self.now is None or (isinstance(self.now, datetime) and self.now.tzinfo)):
            raise Error(f"now must be a datetime with a time zone, got {self.now!r}", "spec")
        if not (self.seed is None or (isinstance(self.seed, Integral) and 0 <= self.seed < 2**64)):
            raise Error(
                f"seed must be a whole number from 0 to 2^64 - 1, got {self.seed!r}", "spec"
            )
        check_choice("validation", self.validation, ["specs", "contents"])
        if not all(hasattr(array, "__arrow_c_array__") for array in self.string_offsets):
            raise TypeError("string_offsets must be a list of Arrow arrays, one for each output")


def microseconds_of(now: datetime | None) -> int:
    """Since 1970. None is the system's time."""
    if now is None:
        return time.time_ns() // 1000
    return (now - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1)


def with_one_time(options: RunOptions) -> RunOptions:
    """For batches that are run by several calls."""
    return replace(options, now=options.now or datetime.now(UTC))


class Deadline:
    """A timeout that several calls of the library share."""

    def __init__(self, timeout: float) -> None:
        check_seconds("timeout", timeout)
        self._end = time.monotonic() + timeout

    def seconds_left(self) -> float:
        return max(self._end - time.monotonic(), 0.0)


def program_options(
    interceptors: Sequence[_core.Interceptor] = (),
    *,
    target: str = "cpu",
    device: int = 0,
    threads: int | None = None,
    filter: Filter = "rows",
    lowering: Lowering = "library",
    limits: Limits | Mapping[str, float] | None = None,
    compile_only: bool = False,
    compile: Compile | None = None,
    timeout: float | None = None,
    on_error: OnError = "raise",
    layouts: Layouts = "any",
    host_functions: Mapping[str, object] | None = None,
) -> _core.ProgramOptions:
    check_choice("on_error", on_error, ["raise", "report"])
    check_choice("layouts", layouts, list(_core.Layouts.__members__))
    check_choice("filter", filter, list(_core.Filter.__members__))
    check_choice("lowering", lowering, list(_core.Lowering.__members__))
    if threads is not None and not 0 <= threads < 2**31:
        raise Error(f"threads must be a count, or None for every core, got {threads}", "spec")
    if not 0 <= device < 2**31:
        raise Error(f"device must be a GPU's index, from 0, got {device}", "spec")
    options = _core.ProgramOptions()
    options.target = target
    options.device = device
    options.interceptors = list(interceptors)
    options.threads = threads or 0
    options.filter = _core.Filter[filter]
    options.lowering = _core.Lowering[lowering]
    options.compile_only = compile_only
    options.on_error = _core.OnError.report if on_error == "report" else _core.OnError.raise_
    options.layouts = _core.Layouts[layouts]
    for name, function in (host_functions or {}).items():
        options.set_host_function(name, _address_of(name, function))
    if compile is not None:
        check_choice("compile", compile, list(_core.CompileMode.__members__))
        options.compile = _core.CompileMode[compile]
    if timeout is not None:
        check_seconds("timeout", timeout)
        options.set_timeout(timeout)
    if limits is not None:
        for name, bound in asdict(to_limits(limits)).items():
            if bound is not None:
                setattr(options.limits, name, bound)
    return options


def _address_of(name: str, function: Any) -> int:
    if isinstance(function, ctypes._CFuncPtr):  # type: ignore[attr-defined, unused-ignore]
        return ctypes.cast(function, ctypes.c_void_p).value or 0
    address = getattr(function, "address", function)  # As Numba's `cfunc` has it.
    if type(address) is not int or not 0 <= address < 2**64:
        raise TypeError(
            f"the host function `{name}` must be a ctypes function, a Numba cfunc or an address, "
            f"got {type(function).__name__}"
        )
    return address


def to_limits(limits: Limits | Mapping[str, float] | None) -> Limits:
    bounds: Any = limits or {}
    return bounds if isinstance(bounds, Limits) else Limits(**bounds)


def check_count(name: str, value: object) -> None:
    if value is not None and not (isinstance(value, Integral) and 0 <= int(value) < 2**63):
        raise Error(f"{name} must be a whole number from 0 to 2^63 - 1, got {value!r}", "spec")


def check_seconds(name: str, value: object) -> None:
    if value is not None and not (isinstance(value, Real) and float(value) >= 0):
        raise Error(f"{name} must be a number of seconds, 0 or more, got {value!r}", "spec")


def check_choice(name: str, value: str, choices: list[str]) -> None:
    if value not in choices:
        raise Error(f"{name} must be one of {', '.join(choices)}, got {value!r}", "spec")
