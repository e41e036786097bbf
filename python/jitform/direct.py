"""`transform`, the direct call, and the recent programs that it keeps."""

from collections import deque
from typing import Any

import pyarrow as pa

from jitform.arrow import Data
from jitform.computation import Select, Where
from jitform.frames import open_data
from jitform.interception import cached_outside_scopes, in_scope
from jitform.program import TransformProgram
from jitform.values import natural_type

# A lambda may close over values that change, so it is traced each time. Holding the programs
# keeps their code loaded, for the next trace that gives the same graph.
_traced: deque[TransformProgram] = deque(maxlen=64)


def transform(data: Data, select: Select, /, where: Where | None = None, **scalars: object) -> Any:
    """Builds a program for `data` and runs it. Each scalar has the type of its value.

    Repeating a call compiles nothing, but holding a `TransformProgram` is quicker still.
    """
    source, restore = open_data(data)
    types = tuple((name, natural_type(value)) for name, value in scalars.items())
    if isinstance(select, str) and isinstance(where, str | None):
        program = _from_text(_Schema(source.schema), select, where, types)
    else:
        program = TransformProgram(source.schema, select, where, scalars=dict(types))
        if not in_scope.get():
            _traced.append(program)
    return restore(program.run(source, **scalars))


class _Schema:
    """A schema as a key. pyarrow cannot hash extension types that are written in Python."""

    def __init__(self, schema: pa.Schema) -> None:
        self.schema = schema

    def __hash__(self) -> int:
        return len(self.schema)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Schema) and self.schema.equals(other.schema, check_metadata=True)


@cached_outside_scopes
def _from_text(
    key: _Schema, select: str, where: str | None, scalars: tuple[tuple[str, pa.DataType], ...]
) -> TransformProgram:
    return TransformProgram(key.schema, select, where, scalars=dict(scalars))
