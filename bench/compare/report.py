"""Tables of figures, and the requirements that they meet or miss."""

import math
from dataclasses import dataclass, field


class Goal(str):
    """A cell about a requirement. The benchmark prints it, and the manual leaves it out."""


@dataclass
class Table:
    title: str
    header: list[str]
    rows: list[list[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    bars: dict[str, dict[str, float]] = field(default_factory=dict)
    """For the README's chart: times the fastest peer's speed, by family and workload."""
    headline: str = ""
    """What the README says over that chart."""
    is_in_manual: bool = True

    def text(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        aligned = [
            "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
            for first, *rest in lines
        ]
        return "\n".join([self.title, *aligned, *self.notes, ""])

    def markdown(self) -> str:
        rule = ["---", *["--:"] * (len(self.header) - 1)]
        columns = zip(self.header, rule, *self.rows, strict=True)
        shown = [column for column in columns if not any(isinstance(x, Goal) for x in column)]
        lines = [f"| {' | '.join(map(_escaped, row))} |" for row in zip(*shown, strict=True)]
        return "\n\n".join([f"**{self.title}**", "\n".join(lines), *self.notes]) + "\n"


def _escaped(cell: str) -> str:
    return cell.replace("|", r"\|")


VERDICT = ["ratio", "required", ""]
"""The header over the cells of `at_least` and `at_most`."""
COMPARISON = ["case", "jitform", "compared with", "its time", "ratio of times", *VERDICT[1:]]
"""The header over the rows of `compared`."""
SPEEDUP = [*COMPARISON[:4], "times as fast", *VERDICT[1:]]
"""The same, where the ratio is the other way round."""


def figure(value: float) -> str:
    """With three significant digits, and no exponent."""
    digits = 2 - math.floor(math.log10(abs(value))) if value else 0
    return f"{value:,.{max(digits, 0)}f}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "not run"
    for unit, size in [("s", 1), ("ms", 1e-3), ("µs", 1e-6)]:
        if seconds >= size:
            return f"{figure(seconds / size)} {unit}"
    return f"{figure(seconds * 1e9)} ns"


def ratio(top: float | None, bottom: float | None) -> float | None:
    return None if top is None or bottom is None else top / bottom


def at_least(value: float | None, bound: float | None) -> list[str]:
    return _verdict(value, "≥", bound)


def at_most(value: float | None, bound: float | None) -> list[str]:
    return _verdict(value, "≤", bound)


def compared(label: str, ours: float, other: str, theirs: float | None, bound: float) -> list[str]:
    """A row for two times in seconds, of which ours may be at most `bound` times theirs."""
    return [label, duration(ours), other, duration(theirs), *at_most(ratio(ours, theirs), bound)]


def _verdict(value: float | None, sign: str, bound: float | None) -> list[str]:
    shown = "" if value is None else figure(value)
    goal = Goal("" if bound is None else f"{sign} {bound:.3g}")
    if value is None or bound is None:
        return [shown, goal, Goal()]
    is_met = value >= bound if sign == "≥" else value <= bound
    return [shown, goal, Goal("met" if is_met else "MISS")]
