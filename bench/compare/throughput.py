"""The workloads: nanoseconds a row on one thread, and times the fastest peer's speed."""

import math
import statistics
import sys
from dataclasses import dataclass

from compare import machine, peers
from compare.entry import Entries, equal
from compare.inputs import ROWS
from compare.options import Options
from compare.peers import PEERS, duckdb, jitform, limit
from compare.report import VERDICT, Table, at_least, at_most, figure, ratio
from compare.timing import race
from compare.workloads import TPCH, TPCH_REQUIRED, Workload

OURS = {"jitform": "cpu"} | ({"x86-64-v3": "cpu:x86-64-v3"} if machine.HAS_AVX2 else {})
"""jitform's targets, by column."""


@dataclass(frozen=True)
class Outcome:
    workload: Workload
    times: dict[str, float]
    """In nanoseconds a row, by contestant."""
    differing: set[str]

    def fastest_peer(self) -> str | None:
        ran = [name for name in PEERS.values() if name in self.times]
        return min(ran, key=self.times.__getitem__, default=None)

    def speedup(self, ours: str) -> float | None:
        return ratio(self.times.get(self.fastest_peer() or ""), self.times[ours])

    def required(self, ours: str) -> float | None:
        wide = machine.HAS_AVX512 and OURS[ours] == "cpu"
        return (None if wide else self.workload.required_on_avx2) or self.workload.required

    def cell(self, name: str) -> str:
        if name in self.times:
            return figure(self.times[name])
        return "differs" if name in self.differing else "cannot"


def measure(workload: Workload, options: Options) -> Outcome:
    batch = workload.data()
    field: dict[str, Entries] = {
        **{name: jitform.entries(workload, batch, target) for name, target in OURS.items()},
        "limit": limit.entries(workload, batch),
        **{PEERS[peer]: peers.load(peer).entries(workload, batch) for peer in options.peers},
    }
    wanted = duckdb.expected(workload.select, batch)
    clocks, differing = {}, set()
    for name, entries in field.items():
        for way, entry in entries.items():
            if entry.result is None or equal(entry.result(), wanted, workload.tolerance):
                clocks[name, way] = entry.clock
            elif name in OURS:
                sys.exit(f"{workload.name}: the values of {name} {way} are not DuckDB's")
            else:
                differing.add(name)

    times: dict[str, float] = {}
    for (name, way), seconds in race(clocks, options.rounds).items():
        times[name] = min(times.get(name, math.inf), seconds * 1e9 / ROWS)
        if options.verbose:
            label = f"{workload.name}: {name} {way}"
            print(f"{label:44}{seconds * 1e9 / ROWS:8.2f}", file=sys.stderr)
    return Outcome(workload, times, differing)


def _times(outcomes: list[Outcome], options: Options) -> Table:
    names = [*OURS, "limit", *(PEERS[peer] for peer in options.peers)]
    table = Table(f"Nanoseconds a row: {ROWS:,} rows on one thread", ["workload", *names])
    table.rows = [[each.workload.name, *map(each.cell, names)] for each in outcomes]
    if absent := [name for name in PEERS.values() if name not in names]:
        table.notes.append(f"Not run: {', '.join(absent)}.")
    return table


def _speedups(outcomes: list[Outcome]) -> Table:
    header = [cell for ours in OURS for cell in (ours, "required", "")]
    table = Table("Times the fastest peer's speed", ["workload", "fastest peer", *header])
    for each in outcomes:
        cells = [
            cell for ours in OURS for cell in at_least(each.speedup(ours), each.required(ours))
        ]
        table.rows.append([each.workload.name, each.fastest_peer() or "", *cells])
        if speedup := each.speedup("jitform"):
            table.bars[f"{each.workload.name} ({each.fastest_peer()})"] = speedup

    tpch = [each for each in outcomes if each.workload in TPCH and each.fastest_peer()]
    if len(tpch) == len(TPCH):
        means = [statistics.geometric_mean(q.speedup(ours) or 0 for q in tpch) for ours in OURS]
        cells = [cell for mean in means for cell in at_least(mean, TPCH_REQUIRED)]
        table.rows.append(["TPC-H, geometric mean", "", *cells])
    return table


def _limits(outcomes: list[Outcome]) -> Table:
    """The requirements that do not name the fastest peer."""
    table = Table("Against the limit and NumPy", ["", *VERDICT])
    for each in outcomes:
        name, times = each.workload.name, each.times
        if bound := each.workload.within_limit:
            cells = at_most(times["jitform"] / times["limit"], bound)
            table.rows.append([f"{name}, times the limit's time", *cells])
        if name == "math" and "NumPy" in times:
            cells = at_least(times["NumPy"] / times["jitform"], 3)
            table.rows.append([f"{name}, times NumPy's speed", *cells])
    return table


def tables(options: Options) -> list[Table]:
    outcomes = [measure(workload, options) for workload in options.workloads]
    speedups = [_speedups(outcomes)] if options.peers else []
    return [_times(outcomes, options), *speedups, _limits(outcomes)]
