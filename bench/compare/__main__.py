"""Times jitform beside its peers, and says which requirements are met."""

import argparse
import sys
from collections.abc import Callable

import pyarrow as pa

from compare import peers, throughput
from compare.options import Options
from compare.peers import PEERS
from compare.report import Table
from compare.workloads import TPCH, WORKLOADS

PARTS: dict[str, Callable[[Options], list[Table]]] = {
    "workloads": throughput.tables,
}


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
    parser.add_argument("--rounds", type=int, default=7, help="turns for each contestant")
    parser.add_argument("--verbose", action="store_true", help="show each layout and engine")
    arguments = parser.parse_intermixed_args()
    for given, known in [(arguments.names, names), (arguments.peers, list(PEERS))]:
        if unknown := [name for name in given if name not in known]:
            parser.error(f"unknown name `{unknown[0]}`; choose from {', '.join(known)}")
    if arguments.rounds < 1:
        parser.error(f"--rounds must be at least 1, got {arguments.rounds}")
    return arguments


def main() -> None:
    arguments = parse()
    names = set(arguments.names or PARTS)
    if "tpch" in names:
        names.update(workload.name for workload in TPCH)
    workloads = [each for name, each in WORKLOADS.items() if names & {name, "workloads"}]
    if workloads:
        names.add("workloads")

    pa.set_cpu_count(1)
    versions = {peer: peers.load(peer).version() for peer in PEERS if peer in arguments.peers}
    installed = [peer for peer, version in versions.items() if version]
    options = Options(workloads, installed, arguments.rounds, arguments.verbose)
    for name, part in PARTS.items():
        if name in names:
            print(f"Timing {name}", file=sys.stderr)
            for table in part(options):
                if table.rows:
                    print(table.text(), flush=True)


if __name__ == "__main__":
    main()
