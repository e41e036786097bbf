"""The interceptors that are built in."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, Self, TypeAlias

from jitform import _core
from jitform._errors import Error
from jitform._expressions.expr import to_integer
from jitform._interception.interceptor_class import Interceptor, in_scope
from jitform._programs.options import check_choice
from jitform._types.tensors import DTypeLike, to_element_type

__all__ = ["Calibrate", "CheckFinite", "Quantize", "RemoveTransposes", "Rule", "Trace"]

Scales: TypeAlias = Literal["channel", "tensor"] | int
"""Which elements share a scale: those that a dot sums, all of a tensor's, or blocks of so many."""


class BuiltIn(Interceptor):
    """One whose hooks are in the library, where no method of a subclass could replace them."""

    _native: _core.Interceptor

    def __init_subclass__(cls) -> None:
        if cls.__module__ != __name__:
            raise TypeError("a built-in interceptor cannot be subclassed. Stack another beside it")


class RemoveTransposes(BuiltIn):
    """Cancels transposes, moves them through element-wise operations, and folds them into dots.

    No bit of a result changes, unless a dot now adds in another order.
    """

    kind = "structural"

    def __init__(self) -> None:
        self._native = _core.RemoveTransposes()


@dataclass(frozen=True)
class Rule:
    """Matches a float operand of `primitive` whose metadata has all that is given here."""

    primitive: str = "dot_general"
    _: KW_ONLY
    name: str | None = None
    is_weight: bool | None = None
    user: Mapping[str, str] = field(default_factory=dict)
    method: Literal["automatic", "simulate", "rewrite", "keep"] = "automatic"
    """"simulate" quantises and dequantises the operand; "rewrite" has a `dot_general` multiply
    the quantised elements; "automatic" rewrites where it can, and else simulates."""
    dtype: DTypeLike = None
    """In place of the interceptor's own, and so is `scales`."""
    scales: Scales | None = None


class Quantize(BuiltIn):
    """Gives operands fewer bits.

    A rule that asks for a name, for `user` keys or for weights must match some operand. If it does
    not, the build is an error; or for `with Quantize(...)`, the end of that block is.

    Args:
        dtype: "int8", "float8_e4m3fn", "float8_e5m2" or "bfloat16".
        rules: For each operand the first that matches counts. Without any, every dot's match.
        scales: "channel" gives each output channel of weights and each row of activations a scale.
            "tensor" gives each operand one, and a number each block of that size.
        block_rounding: A block's scale is a power of two. Rounded up, no element saturates.
        ranges: From `Calibrate`. With them, each operand but a tensor of weights has one static
            scale.
    """

    def __init__(
        self,
        dtype: DTypeLike,
        rules: Sequence[Rule] = (),
        *,
        scales: Scales = "channel",
        block_rounding: Literal["up", "down"] = "up",
        ranges: Mapping[str, tuple[float, float]] | None = None,
    ) -> None:
        if not isinstance(ranges, Mapping | None):
            raise TypeError(
                f"ranges must be a dict, such as a Calibrate's `ranges`; got {ranges!r}"
            )
        check_choice("block_rounding", block_rounding, ["up", "down"])
        rounds_up = block_rounding == "up"
        self._native = _core.Quantize(
            to_element_type(dtype),
            [_to_rule(rule, rounds_up) for rule in rules],
            None if ranges is None else dict(ranges),
            _to_scales(scales, rounds_up),
        )

    def __enter__(self) -> Self:
        _Use(self).__enter__()
        return self

    def __exit__(self, *raised: object) -> None:
        uses = [x for x in in_scope.get() if isinstance(x, _Use) and x.origin is self]
        for use in uses[-1:]:
            use.__exit__()
            if not any(raised):
                use._native.end_use()


class _Use(BuiltIn):
    """Stands for an interceptor in one scope, and keeps its state for that."""

    def __init__(self, origin: BuiltIn) -> None:
        self.origin = origin
        self._native = origin._native.begin_use() or origin._native


class Calibrate(BuiltIn):
    """Gathers the range of every float operand, over all the runs of its programs."""

    _native: _core.Calibrate

    def __init__(self) -> None:
        self._native = _core.Calibrate()

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The least and the greatest finite value so far, by a value's name or else by its use."""
        return self._native.ranges()


class CheckFinite(BuiltIn):
    """Fails a run at the first primitive that makes a NaN or an infinity, and its lowest row."""

    def __init__(self) -> None:
        self._native = _core.CheckFinite()


class Trace(BuiltIn):
    """Counts runs, compiles and cache hits, and keeps the first `most_events` as a timeline."""

    _native: _core.Trace

    def __init__(self, most_events: int = 1_000_000) -> None:
        if not 0 <= most_events < 2**63:
            raise Error(f"most_events must be a count, got {most_events}", "spec")
        self._native = _core.Trace(most_events)

    @property
    def counters(self) -> dict[str, int]:
        """The totals so far, such as `runs`, `rows_out` and `compiles`."""
        return self._native.counters()

    def timeline(self) -> str:
        """JSON in Chrome's trace format, which Perfetto and chrome://tracing open."""
        return self._native.timeline()


def _to_scales(scales: Scales, rounds_up: bool) -> _core.QuantizeScales:
    if isinstance(scales, str):
        check_choice("scales", scales, ["channel", "tensor"])
        return _core.QuantizeScales(_core.ScaleScope[scales], 0, rounds_up)
    return _core.QuantizeScales(_core.ScaleScope.block, to_integer(scales, "a block"), rounds_up)


def _to_rule(rule: Rule, rounds_up: bool) -> _core.QuantizeRule:
    if not isinstance(rule, Rule):
        raise TypeError(f"expected a jf.interceptors.Rule, got {rule!r}")
    check_choice("method", rule.method, list(_core.QuantizeMethod.__members__))
    type = None if rule.dtype is None else to_element_type(rule.dtype)
    method = _core.QuantizeMethod[rule.method]
    scales = None if rule.scales is None else _to_scales(rule.scales, rounds_up)
    return _core.QuantizeRule(
        rule.primitive, rule.name, rule.is_weight, dict(rule.user), method, type, scales
    )
