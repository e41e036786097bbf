"""Every operation of the table beside DuckDB, one call at a time."""

import statistics
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import duckdb as duckdb_module
import jitform as jf

from compare import machine
from compare.calls import TOLERANCE, TRIAL_ROWS, Undrawn, Wrong, calls_of
from compare.contest import Outcome, WrongValuesError, measure
from compare.entry import Entries
from compare.options import Options
from compare.peers import duckdb, jitform
from compare.report import VERDICT, Goal, Table, at_least, figure
from compare.workloads import Workload

ROWS = 1 << 17


def _workload(select: str) -> Workload:
    return Workload(select, select, tolerance=TOLERANCE)


def _compiled(row: jf.Operation) -> dict[str | Wrong | Undrawn, Entries]:
    """Its calls, each with programs that lend their code to the ones that are timed."""
    calls: dict[str | Wrong | Undrawn, Entries] = {call: {} for call in calls_of(row)}
    for select in (call for call in calls if isinstance(call, str)):
        workload = _workload(select)
        with suppress(jf.Error):  # It is met again, and reported, when the call is measured.
            calls[select] = jitform.entries(workload, workload.data(TRIAL_ROWS), "cpu")
    return calls


def _measure(select: str, options: Options) -> Outcome | Wrong | Undrawn:
    workload = _workload(select)
    batch = workload.data(options.rows or ROWS)
    try:
        # DuckDB is the oracle, so its own values need no check.
        theirs = {
            way: replace(x, result=None) for way, x in duckdb.entries(workload, batch).items()
        }
        field = {"jitform": jitform.entries(workload, batch, "cpu"), "DuckDB": theirs}
        return measure(workload, batch, field, options)
    except WrongValuesError:
        return Wrong(select)
    except (jf.Error, duckdb_module.Error) as error:
        return Undrawn(select, f"on all rows: {str(error).splitlines()[0]:.80}")


def _speedup(outcome: Outcome) -> float:
    return outcome.times["DuckDB"] / outcome.times["jitform"]


def _calls(title: str, outcomes: list[Outcome], is_in_manual: bool) -> Table:
    table = Table(title, ["call", "jitform", "DuckDB", *VERDICT], is_in_manual=is_in_manual)
    for each in outcomes:
        cells = [each.cell("jitform"), each.cell("DuckDB"), *at_least(_speedup(each), 1)]
        table.rows.append([f"`{each.workload.select:.90}`", *cells])
    return table


def _groups(groups: dict[str, list[Outcome]], rows: int) -> Table:
    header = ["operations", "calls", "geometric mean", "worst", "required", ""]
    table = Table(f"Times DuckDB's speed: {rows:,} rows on one thread", header)
    for name, outcomes in groups.items():
        if ratios := [_speedup(each) for each in outcomes]:
            mean = figure(statistics.geometric_mean(ratios))
            table.rows.append([name, str(len(ratios)), mean, *at_least(min(ratios), 1)])
    return table


def tables(options: Options) -> list[Table]:
    rows = [row for row in jf.operations() if options.wants(row.name, row.group, *row.spellings)]
    groups: dict[str, list[Outcome]] = {}
    undrawn = Table("Not measured", ["signature or call", "why"])
    wrong = Table("Calls whose values are not DuckDB's", ["call", ""])
    seen: set[str | Wrong | Undrawn] = set()
    shared = [row for row in rows if row.in_duckdb]
    # Every core draws and compiles, and all that is over before anything is timed.
    with ThreadPoolExecutor(machine.CORES) as threads:
        drawn = list(threads.map(_compiled, shared))
    for row, calls in zip(shared, drawn, strict=True):
        for call in (call for call in calls if call not in seen):
            seen.add(call)
            result = _measure(call, options) if isinstance(call, str) else call
            if isinstance(result, Wrong):
                wrong.rows.append([f"`{result.select}`", Goal("WRONG")])
            elif isinstance(result, Undrawn):
                undrawn.rows.append([f"`{result.signature:.90}`", result.reason])
            else:
                groups.setdefault(row.group, []).append(result)
    outcomes = [each for group in groups.values() for each in group]
    summary = _groups(groups | {"all": outcomes}, options.rows or ROWS)
    if absent := [row for row in rows if not row.in_duckdb]:
        summary.notes.append(f"DuckDB lacks {len(absent)} more operations.")
    if wrong.rows:
        summary.notes.append(f"{len(wrong.rows)} calls give other values than DuckDB's.")
    slower = [each for each in outcomes if _speedup(each) < 1]
    return [
        _calls("Nanoseconds a row", outcomes, is_in_manual=False),
        summary,
        *([wrong] if wrong.rows else []),
        _calls("Nanoseconds a row, where DuckDB is faster", slower, is_in_manual=True),
        undrawn,
    ]
