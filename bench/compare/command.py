"""Times jitform beside its peers, and says which requirements are met."""

import argparse
import time
from collections.abc import Callable
from functools import partial

import jitform as jf
import pyarrow as pa

from compare import (
    ROOT,
    compiling,
    dispatch,
    embedding,
    everyday,
    extension,
    files,
    int8,
    life,
    limits,
    loading,
    machine,
    page,
    peers,
    scale,
    scripts,
    stopping,
    sweep,
    throughput,
    tiers,
)
from compare.options import Options
from compare.peers import PEERS
from compare.report import Table, duration
from compare.timing import PACE, Pace
from compare.workloads import TPCH, WORKLOADS

PARTS: dict[str, Callable[[Options], list[Table]]] = {
    "everyday": everyday.tables,
    "sweep": sweep.tables,
    "workloads": throughput.tables,
    "dispatch": dispatch.from_cpp,
    "python": dispatch.from_python,
    "interpreter": tiers.tables,
    "load": loading.tables,
    "compile": compiling.small,
    "large": compiling.large,
    "scale": scale.tables,
    "embedding": embedding.tables,
    "files": files.tables,
    "duckdb": extension.tables,
    "scaled_dot": partial(scripts.tables, "scaled_dot.py", "scaled_dot on MXFP8"),
    "int8": int8.tables,
    "limits": limits.tables,
    "life": life.tables,
    "stop": stopping.tables,
}
RELIABILITY = {"limits", "life", "stop"}
"""These take minutes and have no peers. They run only by name."""
PACES = {"everyday": Pace(0.015, 0.2), "sweep": Pace(0.004, 0.08)}
"""Shorter turns, for the parts that have many races."""


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/dev bench", description=__doc__)
    names = [*PARTS, *WORKLOADS, "tpch"]
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"run only these, of: {', '.join(names)}"
    )
    parser.add_argument(
        "--peers",
        type=lambda text: [] if text == "none" else text.split(","),
        default=list(PEERS),
        help=f"none, or some of {','.join(PEERS)}",
    )
    parser.add_argument("--rounds", type=int, default=5, help="turns for each contestant")
    parser.add_argument(
        "--only",
        default="",
        metavar="REGEX",
        help="of everyday and sweep, only the workloads, operations or families that this finds",
    )
    parser.add_argument("--rows", type=int, help="the row count of everyday and sweep")
    parser.add_argument(
        "--cpu-time",
        action="store_true",
        help="for a busy machine: count CPU time, in which a second thread gains nothing",
    )
    parser.add_argument("--verbose", action="store_true", help="show each layout and engine")
    parser.add_argument("--write", action="store_true", help="put the figures in the manual")
    arguments = parser.parse_intermixed_args()
    for given, known in [(arguments.names, names), (arguments.peers, list(PEERS))]:
        if unknown := [name for name in given if name not in known]:
            parser.error(f"unknown name `{unknown[0]}`; choose from {', '.join(known)}")
    if arguments.rounds < 1:
        parser.error(f"--rounds must be at least 1, got {arguments.rounds}")
    if arguments.write and not set(arguments.names) <= PARTS.keys():
        parser.error("--write replaces all figures of a part: name `workloads`, and not just some")
    if arguments.write and (arguments.only or arguments.cpu_time):
        parser.error("--write takes whole parts by the wall clock: drop --only and --cpu-time")
    if arguments.write and "life" in arguments.names:
        parser.error("the manual has no figures of `life`: run it without --write")
    if arguments.rows is not None and arguments.rows < 1024:
        parser.error(f"--rows must be at least 1024, got {arguments.rows}")
    return arguments


def origin(versions: dict[str, str | None], runs: str) -> str:
    named = [f"{PEERS[peer]} {version or 'not installed'}" for peer, version in versions.items()]
    return ", ".join([runs, f"on {machine.description()}", *named]) + "."


def main() -> None:
    arguments = parse()
    names = set(arguments.names or PARTS.keys() - RELIABILITY)
    is_race = not names <= RELIABILITY
    if "tpch" in names:
        names.update(workload.name for workload in TPCH)
    workloads = [each for name, each in WORKLOADS.items() if names & {name, "workloads"}]
    if workloads:
        names.add("workloads")

    pa.set_cpu_count(1)
    chosen = [peer for peer in PEERS if is_race and peer in arguments.peers]
    versions = {peer: peers.load(peer).version() for peer in chosen}
    installed = [peer for peer, version in versions.items() if version]
    options = Options(
        workloads, installed, arguments.rounds, arguments.verbose, arguments.only, arguments.rows
    )
    best = f"Best of {options.rounds} rounds" if options.rounds > 1 else "One round"
    print(f"jitform {jf.__version__}. {origin(versions, best)}", end="\n\n", flush=True)
    for name in (name for name in PARTS if name in names):
        pace = PACES.get(name, Pace())
        PACE.burst_seconds, PACE.patience_seconds = pace.burst_seconds, pace.patience_seconds
        PACE.now = time.process_time if arguments.cpu_time else pace.now
        start = time.monotonic()
        tables = [table for table in PARTS[name](options) if table.rows]
        took = f"`{name}` took {duration(time.monotonic() - start)}.\n"
        print(*(table.text() for table in tables), took, sep="\n", flush=True)
        if arguments.write:
            runs = "One run" if name in RELIABILITY and name != "limits" else best
            named = versions if name in ("workloads", "everyday") else {}
            if name == "sweep":
                named = {"duckdb": peers.load("duckdb").version()}
            page.write(ROOT, name, origin(named, runs), tables)
