"""What is fixed about a value when its program is built: its metadata and its attributes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from jitform import _core


@dataclass(frozen=True, kw_only=True)
class Metadata:
    """What a program's author says about a value, for interceptors to go by."""

    name: str = ""
    """An input has its own from the start."""
    is_weight: bool = False
    axes: tuple[str, ...] = ()
    """The role of each axis of a cell, with "" for none. Empty if none has one."""
    user: Mapping[str, str] = field(default_factory=dict)


def to_metadata(about: _core.Metadata) -> Metadata:
    return Metadata(
        name=about.name, is_weight=about.is_weight, axes=tuple(about.axes), user=about.user
    )


def from_metadata(about: Metadata) -> _core.Metadata:
    texts = [about.name, *about.axes, *about.user, *about.user.values()]
    if isinstance(about.axes, str) or not all(isinstance(text, str) for text in texts):
        raise TypeError(
            f"metadata has a name, a list of roles and user keys, all text; got {about}"
        )
    return _core.Metadata(about.name, bool(about.is_weight), list(about.axes), dict(about.user))


class Attributes(Mapping[str, Any]):
    """The parts of a call that are not operands, like the `axes` of a transpose.

    Each is a bool, an int, a str, an Arrow type or scalar, a tuple of ints, types or scalars, or an
    opaque UDF. `attributes | {"axis": 0}` gives a changed copy.
    """

    def __init__(self, held: _core.Attributes) -> None:
        self._held = held

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return _from_core(self._held.get(name))

    def __contains__(self, name: object) -> bool:
        return name in self._held.names()

    def __iter__(self) -> Iterator[str]:
        return iter(self._held.names())

    def __len__(self) -> int:
        return len(self._held.names())

    def __or__(self, changes: Mapping[str, object]) -> "Attributes":
        held = _core.Attributes(self._held)
        for name, value in changes.items():
            _set(held, name, value)
        return Attributes(held)

    def __repr__(self) -> str:
        return repr(dict(self))


def to_attributes(given: Mapping[str, object]) -> _core.Attributes:
    whole = given if isinstance(given, Attributes) else Attributes(_core.Attributes()) | given
    return whole._held


def _from_core(value: object) -> Any:
    if isinstance(value, list):
        return tuple(map(_from_core, value))
    if isinstance(value, _core.Schema):
        return pa.schema(value).field(0).type
    return pa.record_batch(value).column(0)[0] if isinstance(value, _core.Batch) else value


def _set(held: _core.Attributes, name: str, value: Any) -> None:
    def holds(kind: type) -> bool:
        return isinstance(value, Sequence) and all(isinstance(item, kind) for item in value)

    if isinstance(value, bool):
        held.set_flag(name, value)
    elif isinstance(value, int):
        held.set_integer(name, value)
    elif isinstance(value, str):
        held.set_text(name, value)
    elif isinstance(value, _core.Udf):
        held.set_udf(name, value)
    elif isinstance(value, pa.DataType):
        held.set_type(name, value)
    elif isinstance(value, pa.Scalar):
        held.set_scalar(name, pa.repeat(value, 1))
    elif holds(int) and name != "parameters":  # A UDF may have none.
        held.set_integers(name, list(value))
    elif holds(pa.DataType):
        held.set_types(name, list(value))
    elif holds(pa.Scalar):
        held.set_scalars(name, [pa.repeat(item, 1) for item in value])
    else:
        raise TypeError(
            f"the attribute `{name}` must be a bool, an int, a str, an Arrow type or scalar, or a "
            f"list of ints, types or scalars; got {value!r}"
        )
