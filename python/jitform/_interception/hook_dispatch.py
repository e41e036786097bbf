"""Hands a program's interceptors to the library, and the library's calls to their hooks."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, TypeAlias

import pyarrow as pa

from jitform import _core
from jitform._errors import Error
from jitform._expressions.expr import Expr
from jitform._expressions.metadata import Attributes
from jitform._gpu.devices import DeviceBatch
from jitform._interception.interceptor_class import (
    Binder,
    CodeEvent,
    Evaluation,
    Interceptor,
    RunCall,
    RunOutcome,
    in_scope,
)
from jitform._programs.options import program_options
from jitform.interceptors import BuiltIn

_Columns: TypeAlias = list[tuple[_core.Batch, bool]]

_running: ContextVar[tuple[Any, Any, Mapping[str, object]]] = ContextVar("running")
"""The program, the batch and the scalars as Python has them, which the library does not."""


class Stack:
    """A program's interceptors. The library only borrows their hooks, so the program keeps this."""

    def __init__(self, interceptors: Iterable[Interceptor] | None, *, scoped: bool = True) -> None:
        if isinstance(interceptors, Interceptor):
            raise TypeError("interceptors must be a list, even of one")
        given = [*(in_scope.get() if scoped else ()), *(interceptors or ())]
        self._hooks = [x if isinstance(x, BuiltIn) else _Hooks(x) for x in given]
        self.natives = [hooks._native for hooks in self._hooks]
        self.watches_runs = any(isinstance(x, _Hooks) and x.watches_runs for x in self._hooks)


def announcing(
    call: Callable[[Any, int], Any], program: object, scalars: Mapping[str, object]
) -> Callable[[Any, int], Any]:
    """`call`, which runs one batch, made so that dispatch hooks can tell what it runs."""

    def announced(batch: Any, first_row: int) -> Any:
        data = DeviceBatch(batch) if isinstance(batch, _core.Resident) else batch
        outer = _running.set((program, data, scalars))
        try:
            return call(batch, first_row)
        finally:
            _running.reset(outer)

    return announced


def call_in_scope(direct: Callable[..., Any], *arguments: object) -> Any:
    """Makes one of the library's direct calls, whose last argument is its options or None."""
    if not in_scope.get():
        return direct(*arguments, None)
    stack = Stack(())
    options = program_options(stack.natives)
    return announcing(lambda *_: direct(*arguments, options), None, {})(None, 0)


class _Hooks:
    """The methods that the library calls, for one interceptor of one program."""

    def __init__(self, interceptor: Interceptor) -> None:
        if not isinstance(interceptor, Interceptor):
            raise TypeError(f"expected an instance of jf.Interceptor, got {interceptor!r}")
        self._interceptor = interceptor
        self._name = type(interceptor).__name__
        if interceptor.kind not in {"structural", "numerical"}:
            raise Error(
                f"{self._name}.kind must be structural or numerical, got {interceptor.kind!r}",
                "spec",
            )
        if isinstance(interceptor.opens, str):
            raise TypeError(f"{self._name}.opens must be a list of names, even of one")
        self.watches_runs = any(map(self._has, ["before_run", "after_run", "on_code"]))
        self._native = _core.PythonInterceptor(
            self,
            self._name,
            is_structural=interceptor.kind == "structural",
            opens=list(interceptor.opens),
            binds=self._has("bind"),
            needs_values=self._has("observe"),
            hooks_dispatch=self.watches_runs,
        )

    def bind(
        self,
        primitive: str,
        operands: list[_core.Expr],
        attributes: _core.Attributes,
        next: _core.Binder,
    ) -> list[_core.Expr]:
        given = self._call(
            "bind", primitive, _exprs(operands), Attributes(attributes), Binder(next)
        )
        results = given if isinstance(given, Sequence) else [given]
        if not all(isinstance(result, Expr) for result in results):
            raise TypeError(
                f"{self._name}.bind must return an Expr for each result of `{primitive}`, as "
                f"next(primitive, operands, attributes) does; got {given!r}"
            )
        return [result._node for result in results]

    def observe(
        self,
        primitive: str,
        occurrence: int,
        operands: list[_core.Expr],
        results: list[_core.Expr],
        inputs: _Columns,
        outputs: _Columns,
        counts: _core.Batch,
    ) -> None:
        made = _exprs(operands), _exprs(results)
        values = _values(inputs), _values(outputs)
        self._call("observe", Evaluation(primitive, occurrence, *made, *values, _array(counts)))

    def before_run(self, rows: int) -> None:
        self._call("before_run", RunCall(*_running.get(), rows))

    def after_run(
        self, rows: int, rows_out: int, seconds: float, error: BaseException | None
    ) -> None:
        self._call(
            "after_run", RunCall(*_running.get(), rows), RunOutcome(rows_out, seconds, error)
        )

    def on_code(self, origin: Any, target: str, key: str, seconds: float) -> None:
        self._call("on_code", CodeEvent(origin, target, key, seconds))

    def _has(self, hook: str) -> bool:
        method = getattr(self._interceptor, hook)
        return getattr(method, "__func__", None) is not getattr(Interceptor, hook)

    def _call(self, hook: str, *arguments: object) -> Any:
        # A program that the hook builds for its own ends must not call it again.
        outer = in_scope.set(())
        try:
            return getattr(self._interceptor, hook)(*arguments)
        finally:
            in_scope.reset(outer)


def _exprs(nodes: list[_core.Expr]) -> tuple[Expr, ...]:
    return tuple(map(Expr, nodes))


def _array(batch: _core.Batch) -> pa.Array:
    return pa.record_batch(batch).column(0)


def _values(columns: _Columns) -> tuple[pa.Array | pa.Scalar, ...]:
    return tuple(_array(batch)[0] if is_scalar else _array(batch) for batch, is_scalar in columns)
