"""The functions on lists that take a lambda. It is called once, while the program is built."""

from __future__ import annotations

import inspect
from collections.abc import Callable

from jitform import _core
from jitform._expressions.expr import Expr, Operand, to_node

_NOTHING = object()


def list_transform(list: Operand, function: Callable[..., Operand]) -> Expr:
    """The list of `function(item)`, or of `function(item, place)`, where places count from 1."""
    return Expr(_core.list_transform(to_node(list), _on_nodes(function, 1)))


def list_filter(list: Operand, condition: Callable[..., Operand]) -> Expr:
    """The items for which `condition(item)`, or `condition(item, place)`, is true."""
    return Expr(_core.list_filter(to_node(list), _on_nodes(condition, 1)))


def list_reduce(
    list: Operand, function: Callable[..., Operand], initial: Operand | object = _NOTHING
) -> Expr:
    """Folds the items from the left with `function(so_far, item)`, which may also take the place.

    Without `initial` it starts from the first item, and an empty list is an `invalid_value`.
    """
    start = [] if initial is _NOTHING else [to_node(initial)]
    return Expr(_core.list_reduce(to_node(list), _on_nodes(function, 2), start))


def _on_nodes(function: Callable[..., Operand], fewest: int) -> Callable[..., _core.Expr]:
    """The place is passed only to a function that cannot do without it."""
    try:
        inspect.signature(function).bind(*[None] * fewest)
        count = fewest
    except TypeError:
        count = fewest + 1
    return lambda *nodes: to_node(function(*map(Expr, nodes[:count])))
