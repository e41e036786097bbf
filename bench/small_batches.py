"""Times one call from Python on a small batch, beside the same expression in Polars."""

import timeit
from functools import partial

import jitform as jf
import numpy as np
import polars as pl

ROWS = 1024
CALLS = 10


def main() -> None:
    arrays = dict(zip("pdt", np.random.default_rng(0).random((3, ROWS)), strict=True))
    frame = pl.DataFrame(arrays)
    table = frame.to_arrow()
    program = jf.TransformProgram(table.schema, "p * (1 - d) * (1 + t) AS x")
    expression = (pl.col("p") * (1 - pl.col("d")) * (1 + pl.col("t"))).alias("x")
    calls = {
        "Polars select": partial(frame.select, expression),
        "run, Polars frame": partial(program.run, frame),
        "run, dict of arrays": partial(program.run, arrays),
        "run, pyarrow table": partial(program.run, table),
        "run, pyarrow batch": partial(program.run, table.to_batches()[0]),
    }
    for name, call in calls.items():
        seconds = min(timeit.repeat(call, number=CALLS, repeat=200)) / CALLS
        print(f"{name:20} {1e6 * seconds:6.1f} µs")


if __name__ == "__main__":
    main()
