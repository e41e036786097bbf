"""A real Spark cluster on loopback: a master, and two executors in processes of their own."""

import os
import sys
from contextlib import contextmanager
from pathlib import Path

import pyspark
import pytest
from pyspark.sql import SparkSession

# These short-lived machines start much sooner without the optimising compiler.
JAVA_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """Starts a session whose executors have the given cache folder. The driver has its own."""
    # Executors work in a folder under SPARK_HOME, which should not be the installed package.
    home = tmp_path_factory.mktemp("spark")
    for name in ["bin", "jars", "python"]:
        (home / name).symlink_to(Path(pyspark.__file__).parent / name)
    os.environ.update(
        JITFORM_CACHE_DIR=str(home / "driver-cache"),
        PYSPARK_PYTHON=sys.executable,
        SPARK_HOME=str(home),
        SPARK_LOCAL_DIRS=str(home / "local"),
        SPARK_LOCAL_HOSTNAME="localhost",
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_SCALA_VERSION="2.13",
    )
    settings = {
        "spark.driver.extraJavaOptions": JAVA_OPTIONS,
        "spark.executor.extraJavaOptions": JAVA_OPTIONS,
        "spark.executorEnv.JITFORM_CACHE_LOCK_WAIT": "120s",
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "300s",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.cores.max": "2",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "100",
        "spark.sql.session.timeZone": "Asia/Tokyo",
        "spark.sql.warehouse.dir": str(home / "warehouse"),
        "spark.task.maxFailures": "1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }

    @contextmanager
    def start(cache):
        builder = SparkSession.Builder().master("local-cluster[2, 1, 1024]").config(map=settings)
        with builder.config(
            "spark.executorEnv.JITFORM_CACHE_DIR", str(cache)
        ).getOrCreate() as spark:
            yield spark

    return start
