"""What a process keeps of ten thousand programs that it has compiled, run and dropped."""

import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import jitform as jf
import pyarrow as pa

from compare import machine
from compare.options import Options
from compare.report import Table, at_most, figure

PROGRAMS = 10_000
WARM_UP = 100
"""Programs before the first look, which page in the compiler and fill the allocator's lists."""
CACHE_MB = 32
"""About half of the default, which these would not fill: room left in it would hide a leak."""
GROWTH_MB = 10

SELECTS = ["x * {0}", "a < {0}", "regexp_matches(s, 'b+{0}')::INT + {0}"]


def _use(batch: pa.RecordBatch, step: int) -> None:
    compiles = jf.stats()["compiles"]
    select = SELECTS[step % len(SELECTS)].format(step + 2)
    jf.TransformProgram(batch.schema, select).run(batch)
    if jf.stats()["compiles"] != compiles + 1:
        raise RuntimeError(f"`{select}` was not compiled")


def _look() -> tuple[int, int]:
    return machine.memory("VmRSS"), len(Path("/proc/self/maps").read_text().splitlines())


def _looks(programs: int) -> dict[int, tuple[int, int]]:
    """Resident bytes and mappings, by the programs made since the first look."""
    batch = pa.record_batch({"a": range(1000), "x": [0.5] * 1000, "s": ["abc"] * 1000})
    for step in range(WARM_UP):
        _use(batch, programs + step)
    looks = {0: _look()}
    for step in range(programs):
        _use(batch, step)
        if (step + 1) % (programs // 4) == 0:
            looks[step + 1] = _look()
    return looks


def _use_cache(folder: str) -> None:
    os.environ.update(JITFORM_CACHE_DIR=folder, JITFORM_CACHE_MAX_MEMORY=str(CACHE_MB * 10**6))


def tables(_: Options, programs: int = PROGRAMS) -> list[Table]:
    spawn = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, spawn, _use_cache, (folder,)) as process,
    ):
        looks = process.submit(_looks, programs).result()
    resident, mappings = looks.pop(0)
    header = ["programs", "MB grown", "past the cache", "required", "", "mappings", "required", ""]
    table = Table("Programs compiled, run and dropped", header)
    for count, (now, mapped) in looks.items():
        grown = (now - resident) / 1e6
        memory = at_most(round(grown - CACHE_MB, 1), GROWTH_MB)
        table.rows.append([f"{count:,}", figure(grown), *memory, *at_most(mapped - mappings, 0)])
    table.notes.append(
        f"After {WARM_UP} programs it had {figure(resident / 1e6)} MB and {mappings} mappings. "
        f"The cache in memory is bounded to {CACHE_MB} MB."
    )
    return [table]
