"""A race: contestants take turns over several rounds, and each one's best time counts."""

import math
import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

Clock: TypeAlias = Callable[[], float]
"""Takes one turn, and gives the seconds that one call took at best."""

Key = TypeVar("Key", bound=Hashable)


@dataclass
class Pace:
    """Each part of the benchmark runs at its own."""

    burst_seconds: float = 0.03
    patience_seconds: float = 3
    """A contestant that has used this much gets no further turn."""
    now: Callable[[], float] = time.perf_counter


PACE = Pace()


def clock_of(call: Callable[[], object]) -> Clock:
    """A turn is a burst of calls, so all but the slowest find their own data in the caches."""

    def clock() -> float:
        best, spent = math.inf, 0.0
        while spent < PACE.burst_seconds:
            start = PACE.now()
            call()
            took = PACE.now() - start
            best, spent = min(best, took), spent + took
        return best

    return clock


def race(clocks: Mapping[Key, Clock], rounds: int) -> dict[Key, float]:
    best = dict.fromkeys(clocks, math.inf)
    spent = dict.fromkeys(clocks, 0.0)
    for _ in range(rounds):
        for key, clock in clocks.items():
            if spent[key] < PACE.patience_seconds:
                took = clock()
                best[key], spent[key] = min(best[key], took), spent[key] + took
    return best
