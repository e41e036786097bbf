"""`transform`, the direct call, and the recent programs that it keeps."""

import inspect
import os
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

import pyarrow as pa

from jitform._data.arrow import Data
from jitform._data.frames import Opened, open_data
from jitform._data.values import map_type, natural_type
from jitform._errors import Error
from jitform._expressions.computation import Select, Where
from jitform._interception.interceptor_class import cached_outside_scopes, in_scope
from jitform._programs.options import Compile, Deadline, Limits, OnError, RunOptions, to_limits
from jitform._programs.process import on_release
from jitform._programs.program import TransformProgram

# A lambda may close over values that change, so it is traced each time. Holding the programs
# keeps their code loaded, for the next trace that gives the same graph.
_traced: deque[TransformProgram] = deque(maxlen=64)
on_release(_traced.clear)
_OPTIONS_OF = {
    name: owner.__name__
    for owner in (RunOptions, TransformProgram)
    for name in inspect.signature(owner).parameters
}


def transform(
    data: Data,
    select: Select,
    /,
    where: Where | None = None,
    *,
    limits: Limits | Mapping[str, float] | None = None,
    compile: Compile | None = None,
    timeout: float | None = None,
    on_error: OnError = "raise",
    **scalars: object,
) -> Any:
    """Builds a program for `data` and runs it. Each scalar has the type of its value.

    A dict is a struct if the program takes that, and otherwise a map.

    `limits`, `compile` and `on_error` are those of `TransformProgram`, but the mode is by default
    JITFORM_COMPILE, or "adaptive". `timeout` is for the build and the run together. Repeating a
    call builds nothing, but holding a `TransformProgram` is quicker still.
    """
    deadline = None if timeout is None else Deadline(timeout)
    opened: Any = Opened(*open_data(data))
    source = opened.source
    bounds = None if limits is None else to_limits(limits)
    key = _Key(source.schema, deadline)

    def built(type_of: Callable[[Any], pa.DataType]) -> TransformProgram:
        types = tuple((name, type_of(value)) for name, value in scalars.items())
        if isinstance(select, str) and isinstance(where, str | None):
            return _recent(key, select, where, types, bounds, compile, on_error)
        traced = _build(key, select, where, types, bounds, compile, on_error)
        if not in_scope.get():
            _traced.append(traced)
        return traced

    try:
        program = built(natural_type)
    except Error as as_structs:
        if not (_is_refusal_of_struct(as_structs) and any(map(_is_dict, scalars.values()))):
            raise
        try:
            program = built(lambda x: map_type(x) if _is_dict(x) else natural_type(x))
        except Error as as_maps:
            raise (as_structs if as_maps.code == "type" else as_maps) from None
    if deadline is None:
        return program.run(opened, **scalars)
    left = timeout if isinstance(source, pa.RecordBatchReader) else deadline.seconds_left()
    return program.run(opened, RunOptions(timeout=left), **scalars)


def _is_dict(value: object) -> bool:
    return isinstance(value, Mapping)


def _is_refusal_of_struct(error: Error) -> bool:
    """Whether a map may do instead. It would give null for a misspelt field, so that stands."""
    is_too_wide = error.code == "limit" and error.limit == "columns"
    return is_too_wide or (error.code == "type" and "has no field named" not in str(error))


def direct_mode() -> Compile | None:
    """The compile mode of a direct call that names none. None leaves it to JITFORM_COMPILE."""
    return None if os.environ.get("JITFORM_COMPILE") else "adaptive"


class _Key:
    """A schema as a key. pyarrow cannot hash extension types that are written in Python.

    It brings the deadline along, which makes no difference to the program.
    """

    def __init__(self, schema: pa.Schema, deadline: Deadline | None) -> None:
        self.schema = schema
        self.deadline = deadline

    def __hash__(self) -> int:
        return len(self.schema)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Key) and self.schema.equals(other.schema, check_metadata=True)


def _build(
    key: _Key,
    select: Select,
    where: Where | None,
    scalars: tuple[tuple[str, pa.DataType], ...],
    limits: Limits | None,
    compile: Compile | None,
    on_error: OnError,
) -> TransformProgram:
    program = TransformProgram(
        key.schema,
        select,
        where,
        scalars=dict(scalars),
        limits=limits,
        compile=direct_mode() if compile is None else compile,
        timeout=None if key.deadline is None else key.deadline.seconds_left(),
        on_error=on_error,
    )
    for name, _ in scalars:
        if name in _OPTIONS_OF and all(used.name != name for used in program.used_inputs):
            raise Error(
                f"`{name}` is an option of {_OPTIONS_OF[name]}, and not of transform", "spec"
            )
    return program


_recent = cached_outside_scopes(_build)
