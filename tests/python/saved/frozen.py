"""The files in tests/serde/frozen/vN, which releases of that version wrote.

Each folder has the operation table as `operations.txt`, the rows in `inputs.arrows`, and programs
as `NAME.json`, with what they gave in `NAME.results`.
"""

import json
import math
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import jitform as jf
import pyarrow as pa

FOLDER = Path(__file__).resolve().parents[2] / "serde" / "frozen"
SCALARS = {"k": 2}
OPTIONS = jf.RunOptions(now=datetime(2024, 2, 3, 4, 5, 6, tzinfo=UTC), seed=1)
# Leads the name of an output that is only within 1 ULP, so that machines may differ by 2.
INEXACT = "~"
# These live only while a graph is built or planned. The last two are in versions 1 to 3 alone.
NEVER_STORED = {"is_key", "key_number", "list_find_between", "md5_number", "numbered_item"}
NEVER_STORED |= {"named_results", "with_months"}


def current_table():
    command = ["jitform", "functions", "--stored"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def version_of(table):
    return int(table.split()[1])


def first_versions(table):
    rows = [line.split() for line in table.splitlines()[1:]]
    return {name: int(since.removeprefix("since=")) for name, since, *_ in rows}


def operations_in(saved):
    return {node["op"].removeprefix("jitform.") for node in json.loads(saved)["nodes"]}


def results_of(program, folder):
    """A line for each output: its name, its type and its values."""
    rows = pa.ipc.open_stream((folder / "inputs.arrows").read_bytes()).read_next_batch()
    result = program.run(rows, OPTIONS, **SCALARS)
    return [
        [field.name, str(field.type), [_plain(value) for value in _counts(column).to_pylist()]]
        for field, column in zip(result.schema, result.columns, strict=True)
    ]


def differences(found, wanted):
    return [(a, b) for a, b in zip(found, wanted, strict=True) if a != b and not _is_near(a, b)]


def _counts(column):
    is_time = pa.types.is_temporal(column.type) and not pa.types.is_interval(column.type)
    return column.view(pa.type_for_alias(f"int{column.type.bit_width}")) if is_time else column


def _plain(value):
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, bytes):
        return value.hex()
    return value if value is None or isinstance(value, int) else str(value)


def _is_near(found, wanted):
    def near(a, b):
        return a == b or (a and b and abs(float(a) - float(b)) <= 2 * math.ulp(float(b)))

    return (
        found[0].startswith(INEXACT)
        and found[:2] == wanted[:2]
        and all(map(near, found[2], wanted[2]))
    )
