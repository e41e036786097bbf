"""The everyday set beside every peer, by workload and by family."""

import statistics
from collections.abc import Iterable
from functools import partial

import jitform as jf
import pyarrow as pa

from compare import machine
from compare.contest import OURS, TWO_THREADS, Outcome, contestants, measure
from compare.entry import entry_of, table_columns
from compare.options import Options
from compare.peers import PEERS, duckdb, jitform
from compare.report import VERDICT, Table, at_least, at_most, figure
from compare.timing import race
from compare.transforms import FAMILIES, PARAMETERS, THREADED
from compare.workloads import Workload

ROWS = 1 << 19
# What is required, as times the fastest peer's speed.
OF_ALL, OF_ALL_ON_AVX2, OF_A_FAMILY, OF_A_WORKLOAD = 2.5, 2, 1.3, 0.9
ON_TWO_THREADS = 1.7
OF_A_PARAMETER = 2
"""Times the literal's time."""


def _measure(workload: Workload, options: Options) -> Outcome:
    batch = workload.data(options.rows or ROWS)
    field = contestants(workload, batch, options.peers)
    if machine.CORES > 1:
        field[TWO_THREADS] = jitform.entries(workload, batch, "cpu", threads=2)
    return measure(workload, batch, field, options)


def _times(outcomes: list[Outcome], options: Options) -> Table:
    everyone = [*OURS, TWO_THREADS, *PEERS.values()]
    names = [x for x in everyone if any(x in {*each.times, *each.differing} for each in outcomes)]
    title = f"Nanoseconds a row: {options.rows or ROWS:,} rows"
    table = Table(title, ["workload", *names, *VERDICT])
    for each in outcomes:
        cells = [each.cell(name, absent="") for name in names]
        table.rows.append([each.workload.name, *cells, *at_least(each.speedup(), OF_A_WORKLOAD)])
    return table


def _behind(outcomes: list[Outcome]) -> Table:
    header = ["workload", "jitform", "fastest peer", "its time", "ratio"]
    table = Table("Nanoseconds a row, where a peer is faster", header)
    for each in outcomes:
        if (peer := each.fastest_peer()) and (ratio := each.speedup()) and ratio < 1:
            cells = [each.cell("jitform"), peer, each.cell(peer), figure(ratio)]
            table.rows.append([each.workload.name, *cells])
    return table


def _mean(ratios: Iterable[float | None]) -> float | None:
    known = [ratio for ratio in ratios if ratio]
    return statistics.geometric_mean(known) if known else None


def _means(name: str, outcomes: list[Outcome], required: dict[str, float]) -> list[str]:
    cells = [name]
    for ours in OURS:
        cells += at_least(_mean(each.speedup(ours) for each in outcomes), required.get(ours))
    worst = min(outcomes, key=lambda each: each.speedup() or 0)
    cells.append(f"{figure(ratio)} ({worst.workload.name})" if (ratio := worst.speedup()) else "")
    threaded = [each.times for each in outcomes if TWO_THREADS in each.times]
    gain = _mean(times["jitform"] / times[TWO_THREADS] for times in threaded)
    return [*cells, *at_least(gain, ON_TWO_THREADS if name in THREADED else None)]


def summary(families: dict[str, list[Outcome]]) -> Table:
    outcomes = [each for measured in families.values() for each in measured]
    means = [cell for ours in OURS for cell in (ours, "required", "")]
    header = ["family, as a geometric mean", *means, "worst", "2 threads over 1", "required", ""]
    table = Table("Times the fastest peer's speed, on one thread", header)
    table.rows = [_means(name, of, {"jitform": OF_A_FAMILY}) for name, of in families.items()]
    if outcomes:
        required = {"jitform": OF_ALL, "x86-64-v3": OF_ALL_ON_AVX2}
        table.rows.append(_means(f"all {len(outcomes)} workloads", outcomes, required))
    for name, of in families.items():
        if bars := {f"{x.workload.name} ({x.fastest_peer()})": y for x in of if (y := x.speedup())}:
            table.bars[name] = bars
    table.headline = _headline(outcomes)
    return table


def _headline(outcomes: list[Outcome]) -> str:
    raced = [(ratio, each) for each in outcomes if (ratio := each.speedup())]
    if not raced:
        return ""
    least, worst = min(raced, key=lambda pair: pair[0])
    mean = statistics.geometric_mean(ratio for ratio, _ in raced)
    peers = ", ".join(x for x in PEERS.values() if any(x in each.times for each in outcomes))
    return (
        f"On {len(raced)} everyday transforms, jitform is **{mean:.1f} times as fast** as the"
        " fastest peer of each, as a geometric mean.\n"
        f"Its worst case is `{worst.workload.name}`, at {least:.2f} times the speed of"
        f" {worst.fastest_peer()}.\n"
        f"The peers are {' and '.join(peers.rsplit(', ', 1))}.\n"
        f"All run on one thread, on {machine.description()}."
    )


def _parameters(options: Options) -> Table:
    header = ["", "a parameter", "a literal", *VERDICT]
    table = Table("Nanoseconds a row with a parameter in place of a literal", header)
    for select, value in PARAMETERS if options.wants("parameters") else []:
        literal = Workload(
            select, select.replace("$p", f"'{value}'" if isinstance(value, str) else str(value))
        )
        batch = literal.data(options.rows or ROWS)
        scalars = {"p": pa.scalar(value).type}
        program = jf.TransformProgram(batch.schema, select, scalars=scalars, threads=1)
        program.wait_until_compiled()
        entries = {
            "a parameter": entry_of(partial(program.run, batch, p=value), table_columns),
            "a literal": jitform.entry(literal, batch),
        }
        duckdb.check(entries, literal.select, batch)
        given, written = race({k: x.clock for k, x in entries.items()}, options.rounds).values()
        cells = [figure(seconds * 1e9 / len(batch)) for seconds in (given, written)]
        table.rows.append([f"`{select}`", *cells, *at_most(given / written, OF_A_PARAMETER)])
    return table


def tables(options: Options) -> list[Table]:
    families = {
        family: measured
        for family, workloads in FAMILIES.items()
        if (measured := [_measure(x, options) for x in workloads if options.wants(x.name, family)])
    }
    outcomes = [each for measured in families.values() for each in measured]
    return [summary(families), _behind(outcomes), _times(outcomes, options), _parameters(options)]
