"""A race: contestants take turns over several rounds, and each one's best time counts."""

import math
import time
from collections.abc import Callable, Hashable, Mapping
from typing import TypeAlias, TypeVar

Clock: TypeAlias = Callable[[], float]
"""Takes one turn, and gives the seconds that one call took at best."""

Key = TypeVar("Key", bound=Hashable)

BURST_SECONDS = 0.03
PATIENCE_SECONDS = 3
"""A contestant that has used this much gets no further turn."""


def clock_of(call: Callable[[], object]) -> Clock:
    """A turn is a burst of calls, so all but the slowest find their own data in the caches."""

    def clock() -> float:
        best, spent = math.inf, 0.0
        while spent < BURST_SECONDS:
            start = time.perf_counter()
            call()
            took = time.perf_counter() - start
            best, spent = min(best, took), spent + took
        return best

    return clock


def race(clocks: Mapping[Key, Clock], rounds: int) -> dict[Key, float]:
    best = dict.fromkeys(clocks, math.inf)
    spent = dict.fromkeys(clocks, 0.0)
    for _ in range(rounds):
        for key, clock in clocks.items():
            if spent[key] < PATIENCE_SECONDS:
                took = clock()
                best[key], spent[key] = min(best[key], took), spent[key] + took
    return best
