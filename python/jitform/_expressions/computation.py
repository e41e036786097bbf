"""Turns `select` and `where`, as SQL text or as lambdas, into what the library builds from."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeAlias

from jitform import _core
from jitform._errors import Error
from jitform._expressions.expr import (
    Expr,
    Function,
    Operand,
    functions_in_scope,
    to_named_udf,
    to_node,
)

# A `*` that is not plainly a product, or anything that could hide one.
_MAY_SELECT_ALL = re.compile(
    r"(^|[,.(])\s*\*|\*\s*($|[,)]|(exclude|replace|rename)\b)|--|/\*|#|\bcolumns\s*\(", re.I
)


class Columns:
    """What a lambda is given: the inputs, as `c.price` or `c["unit price"]`.

    A scalar is `c.rate` too, or `c["$rate"]` where a column has the same name. Iterating gives
    the names of the columns.
    """

    # There are no public attributes, so that none hides a column.
    def __init__(self, builder: _core.Builder, columns: list[str]) -> None:
        self.__builder = builder
        self.__columns = columns

    def __getitem__(self, name: str) -> Expr:
        return Expr(self.__builder.find(name))

    def __getattr__(self, name: str) -> Expr:
        if name.startswith("__") and name.endswith("__"):
            raise AttributeError(name)
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.__columns)


Select: TypeAlias = str | Callable[[Columns], Mapping[str, Operand]]
Where: TypeAlias = str | Callable[[Columns], Operand]


def to_computation(
    select: Select | None,
    where: Where | None,
    functions: Sequence[Function],
    columns: list[str],
) -> _core.Sql | Callable[[_core.Builder], None]:
    for name, part in [("select", select), ("where", where)]:
        if not (part is None or isinstance(part, str) or callable(part)):
            raise TypeError(f"{name} must be SQL text or a lambda, got {type(part).__name__}")
        if isinstance(part, str) and (found := re.search("[\ud800-\udfff]", part)):
            raise Error(
                f"{name} is not Unicode: it has a lone surrogate at {found.start()}", "syntax"
            )
    if not callable(select) and not callable(where):
        return _core.Sql(select or "", where or "", [to_named_udf(f) for f in functions])
    if isinstance(select, str) or isinstance(where, str):
        raise Error("select and where must both be SQL text, or both be lambdas", "unsupported")

    def trace(builder: _core.Builder) -> None:
        inputs = Columns(builder, columns)
        outer = functions_in_scope.set(functions)
        try:
            if where is not None:
                builder.where(to_node(where(inputs)))
            if select is not None:
                for name, value in _named(select(inputs)).items():
                    builder.output(name, to_node(value))
        finally:
            functions_in_scope.reset(outer)

    return trace


def mentioned_columns(select: str, where: str, names: list[str]) -> list[int]:
    """The positions of the columns that the SQL may use: never too few, and at times too many."""
    if _MAY_SELECT_ALL.search(select):
        return list(range(len(names)))
    text = f"{select} {where}".casefold()
    words = set(re.findall(r"\w+", text))
    return [
        i
        for i, name in enumerate(map(str.casefold, names))
        if '"' in name or name in (words if re.fullmatch(r"\w+", name) else text)
    ]


def _named(outputs: object) -> Mapping[str, Operand]:
    if not isinstance(outputs, Mapping) or not all(isinstance(name, str) for name in outputs):
        raise TypeError(
            'a select lambda must return a dict of names and expressions, like {"c": c.a + c.b}; '
            f"got {outputs!r}"
        )
    return outputs
