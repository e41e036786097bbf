"""Times the same expressions on Spark through jitform, a pandas UDF and Spark SQL."""

import argparse
import math
import os
import sys
import time
from collections.abc import Callable

import jitform as jf
import numpy as np
import pandas as pd
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.functions import pandas_udf

Kernel = Callable[[pd.Series, pd.Series, pd.Series], pd.Series]

# Each text means the same in both dialects.
WORKLOADS: dict[str, Kernel] = {
    "p * (1 - d) * (1 + t)": lambda p, d, t: p * (1 - d) * (1 + t),
    "sin(p) * cos(d) + exp(t)": lambda p, d, t: np.sin(p) * np.cos(d) + np.exp(t),
}


def timed(result: DataFrame, repeats: int) -> tuple[float, float]:
    """The sum of `x`, and the least seconds that it took after one run to warm up."""
    seconds = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        [(total,)] = result.selectExpr("sum(x)").collect()
        seconds.append(time.perf_counter() - start)
    return total, min(seconds[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--cores", type=int, default=os.cpu_count())
    options = parser.parse_args()

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    quiet = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    spark = SparkSession.builder.master(f"local[{options.cores}]").config(map=quiet).getOrCreate()
    df = spark.range(options.rows, numPartitions=options.cores).selectExpr(
        "id % 100003 / 100 AS p", "id % 11 / 100 AS d", "id % 9 / 100 AS t"
    )
    print(f"{options.rows:,} rows on {options.cores} cores, in seconds")
    for text, kernel in WORKLOADS.items():
        ways = {
            "jitform": jf.spark.transform(df, f"{text} AS x"),
            "pandas UDF": df.select(pandas_udf(kernel, "double")("p", "d", "t").alias("x")),
            "Spark SQL": df.selectExpr(f"{text} AS x"),
        }
        results = {name: timed(result, options.repeats) for name, result in ways.items()}
        if not all(math.isclose(total, results["Spark SQL"][0]) for total, _ in results.values()):
            sys.exit(f"the sums of {text} differ: {results}")
        print(
            f"{text:26}", *(f"{name} {took:.2f}" for name, (_, took) in results.items()), sep="  "
        )


if __name__ == "__main__":
    main()
