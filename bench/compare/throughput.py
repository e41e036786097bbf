"""The tuned workloads: nanoseconds a row on one thread, and times the fastest peer's speed."""

import statistics

from compare import machine
from compare.contest import OURS, Outcome, contestants, measure
from compare.inputs import ROWS
from compare.options import Options
from compare.peers import PEERS, limit
from compare.report import VERDICT, Table, at_least, at_most, figure
from compare.workloads import TPCH, TPCH_REQUIRED, WORKLOADS, Workload

OF_ALL = 2
"""Times the fastest peer's speed, even with AVX2 alone."""
FIRST_RELEASE = {
    "charge": 0.573,
    "math": 3.59,
    "case_null": 1.20,
    "predicate": 0.947,
    "decimal": 1.37,
    "year": 0.231,
    "strings": 10.6,
    "dictionary": 0.568,
    "q1": 2.95,
    "q6": 0.989,
    "q12": 2.05,
    "q13": 10.8,
    "q19": 4.81,
}
"""The nanoseconds a row that its manual gave, from a Zen 5."""


def _required(workload: Workload, ours: str) -> float | None:
    wide = machine.HAS_AVX512 and OURS[ours] == "cpu"
    return (None if wide else workload.required_on_avx2) or workload.required


def _measure(workload: Workload, options: Options) -> Outcome:
    batch = workload.data()
    field = contestants(workload, batch, options.peers) | {"limit": limit.entries(workload, batch)}
    return measure(workload, batch, field, options)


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
            cell
            for ours in OURS
            for cell in at_least(each.speedup(ours), _required(each.workload, ours))
        ]
        table.rows.append([each.workload.name, each.fastest_peer() or "", *cells])

    tpch = [each for each in outcomes if each.workload in TPCH and each.fastest_peer()]
    if len(tpch) == len(TPCH):
        means = [statistics.geometric_mean(q.speedup(ours) or 0 for q in tpch) for ours in OURS]
        cells = [cell for mean in means for cell in at_least(mean, TPCH_REQUIRED)]
        table.rows.append(["TPC-H, geometric mean", "", *cells])
    if len(outcomes) == len(WORKLOADS) and all(each.fastest_peer() for each in outcomes):
        means = [statistics.geometric_mean(x.speedup(ours) or 0 for x in outcomes) for ours in OURS]
        cells = [cell for mean in means for cell in at_least(mean, OF_ALL)]
        table.rows.append(["all, geometric mean", "", *cells])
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


def _since_the_first_release(outcomes: list[Outcome]) -> Table:
    title = "Nanoseconds a row beside the first release's, which holds only on a Zen 5"
    table = Table(title, ["workload", "now", "then", *VERDICT], is_in_manual=False)
    for each in outcomes:
        if then := FIRST_RELEASE.get(each.workload.name):
            cells = at_most(each.times["jitform"] / then, 1)
            table.rows.append([each.workload.name, each.cell("jitform"), figure(then), *cells])
    return table


def tables(options: Options) -> list[Table]:
    outcomes = [_measure(workload, options) for workload in options.workloads]
    speedups = [_speedups(outcomes)] if options.peers else []
    history = _since_the_first_release(outcomes)
    return [_times(outcomes, options), *speedups, _limits(outcomes), history]
