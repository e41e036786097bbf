"""The interceptors that are built in."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from jitform import _core
from jitform.errors import Error
from jitform.interception import Interceptor
from jitform.options import check_choice
from jitform.tensors import DTypeLike, to_element_type

__all__ = ["Calibrate", "CheckFinite", "Quantize", "RemoveTransposes", "Rule", "Trace"]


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
    """"simulate" quantises and dequantises the operand; "rewrite" makes a `dot_general` into
    `quantize_blocks` and `scaled_dot`; "automatic" rewrites where it can, and else simulates."""
    dtype: DTypeLike = None
    """In place of the interceptor's own."""


class Quantize(BuiltIn):
    """Gives operands fewer bits.

    Args:
        dtype: "int8", "float8_e4m3fn" or "float8_e5m2".
        rules: For each operand the first that matches counts. Without any, every dot's match.
        ranges: From `Calibrate`, for static scales. Without them a scale comes from each cell.
    """

    def __init__(
        self,
        dtype: DTypeLike,
        rules: Sequence[Rule] = (),
        *,
        ranges: Mapping[str, tuple[float, float]] | None = None,
    ) -> None:
        if not isinstance(ranges, Mapping | None):
            raise TypeError(
                f"ranges must be a dict, such as a Calibrate's `ranges`; got {ranges!r}"
            )
        self._native = _core.Quantize(
            to_element_type(dtype),
            [_to_rule(rule) for rule in rules],
            None if ranges is None else dict(ranges),
        )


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
        return self._native.counters()

    def timeline(self) -> str:
        """JSON in Chrome's trace format, which Perfetto and chrome://tracing open."""
        return self._native.timeline()


def _to_rule(rule: Rule) -> _core.QuantizeRule:
    if not isinstance(rule, Rule):
        raise TypeError(f"expected a jf.interceptors.Rule, got {rule!r}")
    check_choice("method", rule.method, list(_core.QuantizeMethod.__members__))
    type = None if rule.dtype is None else to_element_type(rule.dtype)
    method = _core.QuantizeMethod[rule.method]
    return _core.QuantizeRule(
        rule.primitive, rule.name, rule.is_weight, dict(rule.user), method, type
    )
