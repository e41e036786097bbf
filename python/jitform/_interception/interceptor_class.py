"""`Interceptor`, to subclass; what its hooks are given; and the scopes that `with` opens."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal, ParamSpec, Self, TypeVar

import pyarrow as pa

from jitform import _core
from jitform._expressions.expr import Expr, Operand, to_node
from jitform._expressions.metadata import Attributes, to_attributes
from jitform._programs.options import Input
from jitform._programs.process import on_release

if TYPE_CHECKING:
    from jitform._programs.program import TransformProgram

_Result = TypeVar("_Result")
_Parameters = ParamSpec("_Parameters")

in_scope: ContextVar[tuple[Interceptor, ...]] = ContextVar("interceptors", default=())
"""Outermost first. Each thread, and each asyncio task, has its own."""


class Binder:
    """The `next` of `Interceptor.bind`. It lasts for that call."""

    def __init__(self, held: _core.Binder) -> None:
        self._held = held

    def __call__(
        self,
        primitive: str,
        operands: Sequence[Operand],
        attributes: Mapping[str, object] | None = None,
    ) -> tuple[Expr, ...]:
        """Adds a node, as operators and `jf.call` do too. This interceptor does not see it."""
        nodes = [to_node(operand) for operand in operands]
        return tuple(map(Expr, self._held.bind(primitive, nodes, to_attributes(attributes or {}))))

    @property
    def inputs(self) -> tuple[Input, ...]:
        """Those of the program, by the `index` of the primitive `input`."""
        return tuple(
            Input(name, pa.schema(schema).field(0).type, is_scalar, nullable)
            for name, schema, is_scalar, nullable in self._held.inputs()
        )

    @property
    def occurrence(self) -> int:
        """How many calls of this primitive came before this one."""
        return self._held.occurrence()

    def is_shared(self, value: Expr) -> bool:
        """Whether the call that made `value` has several uses, direct or through a transpose."""
        return self._held.is_shared(to_node(value))


@dataclass(frozen=True, eq=False)
class Evaluation:
    """One primitive of one run."""

    primitive: str
    occurrence: int
    operands: tuple[Expr, ...]
    results: tuple[Expr, ...]
    inputs: tuple[pa.Array | pa.Scalar, ...]
    """The operands' values. What is the same in every row is a scalar."""
    outputs: tuple[pa.Array | pa.Scalar, ...]
    counts: pa.BooleanArray
    """False where the filter or a branch leaves the call out, and where it has failed."""


@dataclass(frozen=True, eq=False)
class RunCall:
    """One batch on its way into a program."""

    program: TransformProgram | None
    """None in `scaled_dot` of whole arrays, and so is `data`."""
    data: Any
    """A `pa.RecordBatch`, or a `DeviceBatch`."""
    scalars: Mapping[str, object]
    rows: int


@dataclass(frozen=True)
class RunOutcome:
    """How one batch's run ended."""

    rows: int
    """Of the result."""
    seconds: float
    error: BaseException | None


@dataclass(frozen=True)
class CodeEvent:
    """A build has got some of its machine code."""

    origin: Literal["compiled", "disk", "memory"]
    target: str
    key: str
    seconds: float


class Interceptor:
    """Changes or watches programs. A subclass overrides the hooks that it wants.

    Pass it as `interceptors=[...]`, or build programs inside `with interceptor:`. Hooks run on the
    thread that builds or runs the program, and what they raise reaches that caller.
    """

    kind: Literal["structural", "numerical"] = "numerical"
    """Structural interceptors act before numerical ones. Within a kind, order is as given."""
    opens: Sequence[str] = ()
    """Composites, like "scaled_dot", that become the primitives that define them before `bind`."""

    def bind(
        self, primitive: str, operands: tuple[Expr, ...], attributes: Attributes, next: Binder
    ) -> Expr | Sequence[Expr]:
        """Called once for each node, operands first. It gives what stands for its results."""
        return next(primitive, operands, attributes)

    def observe(self, step: Evaluation) -> None:
        """Called in each run for each node that some row uses. To override it ends fusion."""

    def before_run(self, call: RunCall) -> None:
        """Called for each batch. It refuses the run by raising."""

    def after_run(self, call: RunCall, outcome: RunOutcome) -> None:
        """Called once for each `before_run` that returned, last first."""

    def on_code(self, event: CodeEvent) -> None:
        """Called for each compile and each cache hit."""

    def __enter__(self) -> Self:
        in_scope.set((*in_scope.get(), self))
        return self

    def __exit__(self, *_: object) -> None:
        # Generators can leave their scopes in any order.
        stack = in_scope.get()
        last = max((i for i, other in enumerate(stack) if other is self), default=len(stack))
        in_scope.set(stack[:last] + stack[last + 1 :])


def cached_outside_scopes(build: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Keeps recent programs, but none built under an interceptor, which may since have changed."""
    cached: Any = lru_cache(64)(build)
    on_release(cached.cache_clear)

    def find(*arguments: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
        return (build if in_scope.get() else cached)(*arguments, **keywords)

    return find
