"""Typed expressions, made with Python's operators and with calls by name."""

from __future__ import annotations

import datetime
import operator
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import KW_ONLY, dataclass, field, replace
from decimal import Decimal
from typing import Any, NoReturn, TypeAlias

import pyarrow as pa

from jitform import _core
from jitform._data.arrow import ArrowSchema, to_type
from jitform._data.values import MAX_DIGITS, natural_type, one_row
from jitform._errors import Error
from jitform._expressions.metadata import Attributes, Metadata, from_metadata, to_metadata
from jitform._expressions.subscripts import Subscript, bounds_of, is_list_type, one_for_each_axis
from jitform._expressions.udfs import UdfLanguage, to_udf
from jitform._types.narrow import NARROW_BY_NAME
from jitform._types.tensors import DTypeLike, split_cell, tensor, to_element_type

Constant: TypeAlias = (
    bool
    | int
    | float
    | str
    | bytes
    | Decimal
    | datetime.date
    | datetime.time
    | datetime.timedelta
    | pa.Scalar
    | list[Any]
    | dict[str, Any]
    | None
)
Operand: TypeAlias = "Expr | Constant"
Axes: TypeAlias = int | Sequence[int] | None
_Reduction: TypeAlias = Callable[[_core.Expr, int, bool], _core.Expr]
_Method: TypeAlias = Callable[["Expr", Operand], "Expr"]

functions_in_scope: ContextVar[Sequence[Function]] = ContextVar("functions", default=())
"""Those of the program that is being traced, which `call` finds by name."""


def _operator(name: str, on_booleans: str | None = None) -> tuple[_Method, _Method]:
    """A binary operator's method, and its reflection."""

    def apply(left: Operand, right: Operand) -> Expr:
        operands = _to_operands([left, right])
        if on_booleans and any(operand._is_boolean() for operand in operands):
            return call(on_booleans, *operands)
        return call(name, *operands)

    return apply, lambda self, other: apply(other, self)


class Expr:
    """A typed value in the program that is being built.

    Operators mean what they do in SQL: `/` gives a float, and `//` and `%` truncate toward zero.
    `&`, `|`, `^` and `~` are logical on booleans and bitwise on integers. They map over the
    elements of a tensor, whose axes count from its own first: the rows are not one of them.
    """

    __slots__ = ("_node",)
    __array_ufunc__ = None  # So that a NumPy scalar on the left defers to our operators.

    def __init__(self, node: _core.Expr) -> None:
        self._node = node

    @property
    def type(self) -> pa.DataType:
        """The Arrow type of the value in each row."""
        return pa.schema(self._node.schema()).field(0).type

    @property
    def primitive(self) -> str:
        """The name of the operation that made the value."""
        return self._node.primitive()

    @property
    def operands(self) -> tuple[Expr, ...]:
        """The values that its primitive was given."""
        return tuple(map(Expr, self._node.operands()))

    @property
    def attributes(self) -> Attributes:
        """What its primitive was given that is fixed at the build, such as axes."""
        return Attributes(_core.attributes_of(self._node))

    @property
    def result_index(self) -> int:
        """Which of its primitive's results it is."""
        return _core.result_index(self._node)

    @property
    def metadata(self) -> Metadata:
        """It flows through casts, reshapes and transposes."""
        return to_metadata(_core.metadata_of(self._node))

    def annotate(self, **changes: Any) -> Expr:
        """The same value with these fields of its `Metadata` set, and the others kept."""
        return Expr(_core.annotate(self._node, from_metadata(replace(self.metadata, **changes))))

    def is_same(self, other: Expr) -> bool:
        """Whether they are one value of one graph. `==` would add a comparison to that."""
        return _core.is_same(self._node, other._node)

    def cast(self, type: DTypeLike, *, saturate: bool = False) -> Expr:
        """With `saturate`, what is out of a narrow float's range gives its nearest finite value."""
        convert = self._node.saturating_cast if saturate else self._node.cast
        return Expr(convert(to_element_type(type)))

    def try_cast(self, type: DTypeLike) -> Expr:
        """Like `cast`, but null where the cast itself fails."""
        return Expr(self._node.try_cast(to_element_type(type)))

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the tensor in each row. Any other value has no axes."""
        return split_cell(self.type)[1]

    @property
    def ndim(self) -> int:
        """The number of axes in `shape`."""
        return len(self.shape)

    @property
    def T(self) -> Expr:
        """The tensor with its axes reversed."""
        return self.transpose()

    def transpose(self, *axes: int | Sequence[int] | None) -> Expr:
        """Axis `i` of the result is axis `axes[i]`. By default the axes are reversed."""
        given = [axis for axis in axes if axis is not None]  # `np.transpose` passes None.
        order = _numbers(given) if given else range(self.ndim)[::-1]
        return Expr(_core.permute(self._node, list(order)))

    permute = transpose

    def swapaxes(self, axis1: int, axis2: int) -> Expr:
        """The tensor with two of its axes exchanged."""
        return Expr(_core.swapaxes(self._node, to_integer(axis1), to_integer(axis2)))

    def moveaxis(self, source: int, destination: int) -> Expr:
        """The tensor with one axis moved, and the others in their order."""
        return Expr(_core.moveaxis(self._node, to_integer(source), to_integer(destination)))

    def reshape(self, *shape: int | Sequence[int]) -> Expr:
        """The same elements in the same order. One extent may be -1, for whatever is left."""
        return Expr(_core.reshape(self._node, _numbers(shape)))

    def broadcast(self, shape: int | Sequence[int], axes: Sequence[int] | None = None) -> Expr:
        """Repeats the value to fill `shape`. Its axes become `axes`, or by default the last."""
        places = None if axes is None else _numbers([axes])
        return Expr(_core.broadcast(self._node, _numbers([shape]), places))

    def sum(self, axis: Axes = None, *, keepdims: bool = False) -> Expr:
        """Over some axes, or by default over the whole tensor. `keepdims` leaves each as a 1."""
        return self._reduce(_core.reduce_sum, axis, keepdims)

    def mean(self, axis: Axes = None, *, keepdims: bool = False) -> Expr:
        """The average over some axes, or by default over the whole tensor."""
        return self._reduce(_core.reduce_mean, axis, keepdims)

    def max(self, axis: Axes = None, *, keepdims: bool = False) -> Expr:
        """NaN if an element is."""
        return self._reduce(_core.reduce_max, axis, keepdims)

    def min(self, axis: Axes = None, *, keepdims: bool = False) -> Expr:
        """NaN if an element is."""
        return self._reduce(_core.reduce_min, axis, keepdims)

    def argmax(self, axis: int | None = None, *, keepdims: bool = False) -> Expr:
        """The index of the first element that equals `max`, by default in the flattened tensor."""
        return self._reduce(_core.argmax, None if axis is None else to_integer(axis), keepdims)

    def argmin(self, axis: int | None = None, *, keepdims: bool = False) -> Expr:
        """The index of the first element that equals `min`, by default in the flattened tensor."""
        return self._reduce(_core.argmin, None if axis is None else to_integer(axis), keepdims)

    def take(self, index: Expr | int | Sequence[int], axis: int = 0) -> Expr:
        """The entries at `index`, whose axes take the place of `axis`."""
        if isinstance(index, Sequence):
            kind = tensor("int64", len(index))
            index = literal(pa.scalar([to_integer(i, "an index") for i in index], kind), kind)
        chosen = index if isinstance(index, Expr) else to_integer(index, "an index")
        return Expr(_core.take(self._node, to_node(chosen), to_integer(axis)))

    def __matmul__(self, other: Operand) -> Expr:
        return Expr(_core.dot_general(self._node, to_node(other), None, None))

    def __rmatmul__(self, other: Operand) -> Expr:
        return _to_expr(other) @ self

    def __getitem__(self, key: str | Subscript | tuple[Subscript, ...]) -> Expr:
        """A struct's field, a map's value, or part of a list or a tensor.

        As in Python and NumPy, indices count from 0. An index may be an Expr.
        """
        if pa.types.is_map(self.type):
            return call("map_extract_value", self, key)
        if not self.shape and is_list_type(self.type):
            return self._part_of_list(key)
        if isinstance(key, str):
            return call("struct_extract", self, key)
        if not self.shape and key is not None:
            raise TypeError(f"a subscript of `{self}` must be the name of a field, got {key!r}")
        result, axis = self, 0
        for item in one_for_each_axis(key, self.shape):
            if item is None:
                result = result.reshape(*result.shape[:axis], 1, *result.shape[axis:])
                axis += 1
            elif isinstance(item, slice):
                result = Expr(_core.slice(result._node, axis, *bounds_of(item)))
                axis += 1
            else:
                rank, result = result.ndim, result.take(item, axis)
                axis += result.ndim - rank + 1
        return result

    __iter__ = None  # Or Python would iterate by subscripts, until one is an error.

    __add__, __radd__ = _operator("+")
    __sub__, __rsub__ = _operator("-")
    __mul__, __rmul__ = _operator("*")
    __truediv__, __rtruediv__ = _operator("/")
    __floordiv__, __rfloordiv__ = _operator("//")
    __mod__, __rmod__ = _operator("%")
    __pow__, __rpow__ = _operator("pow")
    __lshift__, __rlshift__ = _operator("<<")
    __rshift__, __rrshift__ = _operator(">>")
    __and__, __rand__ = _operator("&", on_booleans="and")
    __or__, __ror__ = _operator("|", on_booleans="or")
    __xor__, __rxor__ = _operator("xor", on_booleans="<>")

    def __eq__(self, other: Operand) -> Expr:  # type: ignore[override]
        return call("=", self, other)

    def __ne__(self, other: Operand) -> Expr:  # type: ignore[override]
        return call("<>", self, other)

    def __lt__(self, other: Operand) -> Expr:
        return call("<", self, other)

    def __le__(self, other: Operand) -> Expr:
        return call("<=", self, other)

    def __gt__(self, other: Operand) -> Expr:
        return call(">", self, other)

    def __ge__(self, other: Operand) -> Expr:
        return call(">=", self, other)

    def __neg__(self) -> Expr:
        return call("-", self)

    def __pos__(self) -> Expr:
        return self

    def __invert__(self) -> Expr:
        return call("not" if self._is_boolean() else "~", self)

    def __abs__(self) -> Expr:
        return call("abs", self)

    def __round__(self, digits: int | None = None) -> Expr:
        return call("round", self) if digits is None else call("round", self, digits)

    def __bool__(self) -> NoReturn:
        raise TypeError(
            f"`{self}` has a value for each row, so Python cannot branch on it. Write &, | and ~ "
            "for and, or and not; (a < b) & (b < c) for a < b < c; and "
            'jf.call("if", condition, then, otherwise) for if'
        )

    def __str__(self) -> str:
        return str(self._node)

    def __repr__(self) -> str:
        return f"<jitform.Expr {self}: {self.type}>"

    def _part_of_list(self, key: Any) -> Expr:
        if isinstance(key, Expr):
            return call(
                "list_extract",
                self,
                call("if", key < 0, key, call("wrapping_add", key.cast("int64"), 1)),
            )
        if not isinstance(key, slice):
            index = to_integer(key, "an index")
            return call("list_extract", self, index + (index >= 0))
        start, stop, step = bounds_of(key)
        if step < 1:
            raise Error("a slice of a list steps forward. Use `list_reverse` first", "type")
        first = (start or 0) + ((start or 0) >= 0)
        last = -1 if stop is None else stop - (stop < 0)
        return call("list_slice", self, first, last, *([step] if step > 1 else []))

    def _is_boolean(self) -> bool:
        return bool(pa.types.is_boolean(split_cell(self.type)[0]))

    def _reduce(self, reduction: _Reduction, axis: Axes, keepdims: bool) -> Expr:
        shape = self.shape
        given = list(range(len(shape))) or [0] if axis is None else _numbers([axis])
        if len(given) == 1:
            return Expr(reduction(self._node, given[0], bool(keepdims)))
        # Several axes are first made into one.
        axes = [each + len(shape) if each < 0 else each for each in given]
        if len(set(axes) & set(range(len(shape)))) < len(axes):
            raise Error(f"{given} repeats an axis, or has one that {list(shape)} lacks", "type")
        kept = [each for each in range(len(shape)) if each not in axes]
        joined = self.permute(kept + axes).reshape([shape[each] for each in kept], -1)
        result = Expr(reduction(joined._node, -1, False))
        ones = [1 if each in axes else extent for each, extent in enumerate(shape)]
        return result.reshape(ones) if keepdims else result


@dataclass(frozen=True)
class Function:
    """A UDF with a signature. SQL calls it by `name`; a lambda may call the object itself."""

    name: str
    parameters: Sequence[ArrowSchema]
    result: ArrowSchema
    source: str | bytes
    _: KW_ONLY
    language: UdfLanguage = "cpp"
    entry: str = ""
    null_aware: bool = False
    has_user_data: bool = False
    headers: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, *arguments: Operand) -> Expr:
        return Expr(to_named_udf(self).call([to_node(argument) for argument in arguments]))


def literal(value: Constant, type: DTypeLike = None) -> Expr:
    """A constant, of exactly `type` if that is given.

    Without one, an int and a str adapt to the other operand as SQL's literals do, a float is a
    float64, and a Decimal is a decimal of the digits written. A list makes a list and a dict a
    struct, and their members may be expressions.
    """
    if isinstance(value, list | dict) and (
        type is None or not split_cell(to_element_type(type))[1]
    ):
        made = (
            call("list_value", *value) if isinstance(value, list) else call("struct_pack", **value)
        )
        return made if type is None else made.cast(type)
    if type is not None:
        arrow_type = to_element_type(type)
    elif value is None:
        return Expr(_core.Expr.null())
    elif isinstance(value, str):
        return Expr(_core.Expr.text(value))
    elif isinstance(value, int) and not isinstance(value, bool):
        if abs(value) >= 10**MAX_DIGITS:
            raise Error(f"an integer literal has at most {MAX_DIGITS} digits", "overflow")
        return Expr(_core.Expr.integer(*divmod(value, 2**64)))
    else:
        arrow_type = natural_type(value)
    return Expr(_core.Expr.constant(one_row(value, arrow_type, "literal")))


def call(name: str, /, *arguments: Operand, **fields: Operand) -> Expr:
    """Calls a function or an operator by any name in the reference, such as "exp" or "//".

    `fields` are for `struct_pack`, `struct_insert` and `struct_update`.
    """
    if fields:
        if name.lower() not in {"struct_pack", "struct_insert", "struct_update"}:
            raise TypeError(f"`{name}` takes no fields, got {', '.join(fields)}")
        nodes = [to_node(value) for value in (*arguments, *fields.values())]
        return Expr(_core.call_with_names(name, nodes, list(fields)))
    for function in functions_in_scope.get():
        if function.name.lower() == name.lower():
            return function(*arguments)
    return Expr(_core.call(name, [operand._node for operand in _to_operands(arguments)]))


def concatenate(parts: Sequence[Operand], axis: int = 0) -> Expr:
    """Joins tensors along an axis. A value without axes counts as a vector of one."""
    nodes = [part._node for part in _to_operands(list(parts))]
    return Expr(_core.concatenate(nodes, to_integer(axis)))


def to_node(value: Operand) -> _core.Expr:
    return _to_expr(value)._node


def to_integer(value: Any, role: str = "an axis") -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise Error(f"{role} must be one integer, got {value!r}", "type") from None
    if not -(2**31) <= number < 2**31:
        raise Error(f"{number} is too large for {role}", "type")
    return number


def to_named_udf(function: Function) -> _core.NamedUdf:
    code = to_udf(
        function.source,
        language=function.language,
        entry=function.entry,
        null_aware=function.null_aware,
        has_user_data=function.has_user_data,
        headers=function.headers,
    )
    parameters = [to_type(parameter) for parameter in function.parameters]
    return _core.NamedUdf(function.name, parameters, to_type(function.result), code)


def _numbers(given: Sequence[int | Sequence[int]]) -> list[int]:
    """Those of `f(2, 3)` or of `f((2, 3))`."""
    items = (item if isinstance(item, Sequence) else [item] for item in given)
    return [to_integer(n, "an axis or an extent") for item in items for n in item]


def _to_operands(values: Sequence[Operand]) -> list[Expr]:
    """As in JAX, a Python float does not widen narrower floats that come from a tensor."""
    if float in map(type, values):
        typed = [(x, split_cell(x.type)[0]) for x in values if isinstance(x, Expr)]
        narrow = (x for x, kind in typed if kind == pa.float32() or kind in NARROW_BY_NAME.values())
        has_doubles = any(kind == pa.float64() for _, kind in typed)
        if not has_doubles and any(_core.comes_from_tensor(x._node) for x in narrow):
            values = [pa.scalar(x, pa.float32()) if type(x) is float else x for x in values]
    return [_to_expr(value) for value in values]


def _to_expr(value: Operand) -> Expr:
    return value if isinstance(value, Expr) else literal(value)
