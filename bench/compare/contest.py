"""One workload among its contestants: their values are checked, and then they race."""

import math
import sys
from dataclasses import dataclass

import pyarrow as pa

from compare import machine, peers
from compare.entry import Entries, equal
from compare.options import Options
from compare.peers import PEERS, duckdb, jitform
from compare.report import figure, ratio
from compare.timing import race
from compare.workloads import Workload

OURS = {"jitform": "cpu"} | ({"x86-64-v3": "cpu:x86-64-v3"} if machine.HAS_AVX2 else {})
"""jitform's targets, by column."""
TWO_THREADS = "2 threads"
LEAST_SHARE = 0.05
"""Of an engine's time that counts. Beyond that, taking off its fixed cost would leave noise."""


class WrongValuesError(Exception):
    """Those of jitform. A peer with other values only drops out."""


@dataclass(frozen=True)
class Outcome:
    workload: Workload
    times: dict[str, float]
    """In nanoseconds a row, by contestant."""
    differing: set[str]

    def fastest_peer(self) -> str | None:
        ran = [name for name in PEERS.values() if name in self.times]
        return min(ran, key=self.times.__getitem__, default=None)

    def speedup(self, ours: str = "jitform") -> float | None:
        return ratio(self.times.get(self.fastest_peer() or ""), self.times[ours])

    def cell(self, name: str, absent: str = "cannot") -> str:
        if name in self.times:
            return figure(self.times[name])
        return "differs" if name in self.differing else absent


def contestants(workload: Workload, batch: pa.RecordBatch, chosen: list[str]) -> dict[str, Entries]:
    return {
        **{name: jitform.entries(workload, batch, target) for name, target in OURS.items()},
        **{PEERS[peer]: peers.load(peer).entries(workload, batch) for peer in chosen},
    }


def measure(
    workload: Workload, batch: pa.RecordBatch, field: dict[str, Entries], options: Options
) -> Outcome:
    wanted = duckdb.expected(workload.select, batch, workload.where)
    clocks, differing = {}, set()
    for name, entries in field.items():
        for way, entry in entries.items():
            if entry.result is None or equal(entry.result(), wanted, workload.tolerance):
                clocks[name, way, "whole"] = entry.clock
                if entry.fixed_cost:
                    clocks[name, way, "fixed"] = entry.fixed_cost
            elif name in (*OURS, TWO_THREADS):
                raise WrongValuesError(
                    f"the values of {name} {way} are not DuckDB's: {workload.name}"
                )
            else:
                differing.add(name)

    best = race(clocks, options.rounds)
    times: dict[str, float] = {}
    for name, way in (key[:2] for key in best if key[2] == "whole"):
        whole, fixed = best[name, way, "whole"], best.get((name, way, "fixed"), 0)
        a_row = max(whole - fixed, whole * LEAST_SHARE) * 1e9 / len(batch)
        times[name] = min(times.get(name, math.inf), a_row)
        if options.verbose:
            print(f"{f'{workload.name}: {name} {way}':52}{a_row:8.2f}", file=sys.stderr)
    return Outcome(workload, times, differing)
