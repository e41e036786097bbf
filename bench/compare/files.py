"""`jitform run` beside DuckDB, from a clean CSV file to Parquet: CPU time and peak memory."""

import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from compare.options import Options
from compare.report import COMPARISON, VERDICT, Table, at_most, compared, figure

MEGABYTES = (100, 400)
TIMES_DUCKDB = 2
FLAT = 1.25
_DUCKDB = """
import duckdb, sys
duckdb.connect(config={"threads": 1}).read_csv(sys.argv[1]).write_parquet(sys.argv[2])
"""
# A child inherits the peak of the process that started it, so a small one stands between.
_METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * 1024)
"""


def _orders(draw: np.random.Generator, first: int, rows: int) -> pa.Table:
    seconds = draw.integers(1_500_000_000, 1_800_000_000, rows)
    cities = pa.array(["Oslo", "Zürich", "Bath, UK", "São Paulo", "New York"])
    return pa.table(
        {
            "id": np.arange(first, first + rows),
            "placed": pa.array(seconds, pa.timestamp("s")),
            "due": pa.array((seconds // 86_400 + 30).astype(np.int32), pa.date32()),
            "city": cities.take(draw.integers(0, len(cities), rows)),
            "product": [f"item {number:x}" for number in draw.integers(0, 100_000, rows)],
            "quantity": draw.integers(1, 50, rows),
            "price": draw.integers(100, 100_000, rows) / 100,
            "discount": pa.array(draw.integers(1, 30, rows) / 100, mask=draw.random(rows) < 0.3),
            "paid": draw.random(rows) < 0.9,
        }
    )


def _write_csv(path: Path, megabytes: int) -> None:
    draw, rows, step = np.random.default_rng(1), 0, 10_000
    with path.open("wb") as file:
        while file.tell() < megabytes * 10**6:
            options = pa.csv.WriteOptions(include_header=rows == 0)
            pa.csv.write_csv(_orders(draw, rows, step), file, options)
            rows += step


def _cost(*words: str | Path) -> tuple[float, int]:
    """The CPU seconds and the peak of resident bytes of a whole process, with its start."""
    one_thread = os.environ | {"JITFORM_THREADS": "1"}
    printed = subprocess.check_output([sys.executable, "-c", _METER, *words], env=one_thread)
    seconds, peak = printed.split()
    return float(seconds), int(peak)


def _jitform(source: Path, result: Path) -> tuple[float, int]:
    return _cost(sys.executable, "-m", "_jitform_run", source, "--select", "*", "-o", result)


def tables(options: Options) -> list[Table]:
    with tempfile.TemporaryDirectory(prefix="jitform-bench-") as folder:
        source, ours, theirs = (Path(folder, name) for name in ("a.csv", "b.parquet", "c.parquet"))
        _write_csv(source, MEGABYTES[0])
        best, peer, peaks = math.inf, None, []
        for _ in range(options.rounds):
            seconds, peak = _jitform(source, ours)
            best = min(best, seconds)
            peaks.append(peak)
            if "duckdb" in options.peers:
                peer = min(
                    peer or math.inf, _cost(sys.executable, "-c", _DUCKDB, source, theirs)[0]
                )
        if peer is not None and pq.read_table(ours) != pq.read_table(theirs):
            raise SystemExit("jitform and DuckDB wrote different tables")
        _write_csv(source, MEGABYTES[1])
        small, large = max(peaks), _jitform(source, ours)[1]

    speed = Table("CPU time from CSV to Parquet, by `jitform run`", COMPARISON)
    speed.rows.append(compared(f"{MEGABYTES[0]} MB", best, "DuckDB", peer, TIMES_DUCKDB))
    header = ["", *(f"{size} MB" for size in MEGABYTES), *VERDICT]
    memory = Table("MiB of peak memory from CSV to Parquet", header)
    cells = ["jitform", figure(small / 2**20), figure(large / 2**20)]
    memory.rows.append([*cells, *at_most(large / small, FLAT)])
    return [speed, memory]
