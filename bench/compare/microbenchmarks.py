"""Runs the Google Benchmark program, which times jitform from C++, in a race with other clocks."""

import json
import math
import subprocess
import sys
from collections.abc import Mapping

from compare import BUILT
from compare.timing import PACE, Clock

_SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1}


def race_with(pattern: str, others: Mapping[str, Clock], rounds: int) -> dict[str, float]:
    """The least seconds a call, of each benchmark that matches and of each of `others`."""
    best: dict[str, float] = {}
    for _ in range(rounds):
        for name, seconds in [
            *_turn(pattern),
            *((name, clock()) for name, clock in others.items()),
        ]:
            best[name] = min(best.get(name, math.inf), seconds)
    return best


def _turn(pattern: str) -> list[tuple[str, float]]:
    flags = {
        "filter": pattern,
        "format": "json",
        "min_time": PACE.burst_seconds,
        "repetitions": 3,
        "enable_random_interleaving": "true",
    }
    words = [f"--benchmark_{flag}={value}" for flag, value in flags.items()]
    report = json.loads(subprocess.check_output([BUILT / "jitform_bench", *words]))
    runs = [run for run in report["benchmarks"] if run["run_type"] == "iteration"]
    for run in runs:
        if run.get("error_occurred"):
            sys.exit(f"{run['name']}: {run['error_message']}")
    return [
        (run["name"], run.get("seconds", run["real_time"] * _SECONDS[run["time_unit"]]))
        for run in runs
    ]
