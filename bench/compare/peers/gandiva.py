"""Gandiva, which the program in bench/gandiva builds, runs and times from C++."""

import json
import os
import subprocess
import tempfile
import weakref
from collections.abc import Sequence
from datetime import date
from functools import partial
from pathlib import Path

import pyarrow as pa

from compare import BUILT
from compare.entry import Columns, Entries, Entry, table_columns
from compare.inputs import decoded, in_small_batches
from compare.workloads import Workload

PROGRAM = BUILT / "bench_gandiva"

Tree = object
"""As gandiva/trees.hpp describes it."""


def _text(value: str) -> Tree:
    return {"text": value}


def _between(x: Tree, low: Tree, high: Tree) -> Tree:
    return ("and", ("greater_than_or_equal_to", x, low), ("less_than_or_equal_to", x, high))


def _in_1994(day: Tree) -> Tree:
    first = (date(1994, 1, 1) - date(1970, 1, 1)).days
    return _between(day, {"date32": first}, {"date32": first + 364})


def _among(x: Tree, *values: str) -> Tree:
    return ("or", *[("equal", x, _text(value)) for value in values])


def _part(text: Tree, separator: str, place: int) -> Tree:
    return ("split_part", text, _text(separator), {"int32": place})


_REVENUE = ("multiply", "l_extendedprice", ("subtract", {"cents": 100}, "l_discount"))
_QUANTITIES = [_between("l_quantity", {"cents": n}, {"cents": n + 1000}) for n in (100, 1000, 2000)]

TREES: dict[str, list[Tree]] = {
    "charge": [("multiply", ("multiply", "p", ("subtract", 1.0, "d")), ("add", 1.0, "t"))],
    "math": [("add", ("multiply", ("sin", "p"), ("cos", "d")), ("exp", "t"))],
    "case_null": [
        ("case", ("greater_than", "a", "b"), ("subtract", "a", "b"), ("isnotnull", "c"), "c", "b")
    ],
    "predicate": [
        ("and", ("greater_than", "p", 0.3), ("less_than", "d", 0.7), ("less_than", "t", 0.5))
    ],
    "decimal": [("multiply", "p", "d")],
    "year": [("extractYear", ("castDATE", "d"))],
    "strings": [("upper", _part(_part("e", "@", 2), ".", 1))],
    "dictionary": [("like", ("lower", "mode"), _text("%ai%"))],
    "q1": [_REVENUE, ("multiply", _REVENUE, ("add", {"cents": 100}, "l_tax"))],
    "q6": [
        (
            "and",
            _in_1994("l_shipdate"),
            _between("l_discount", {"cents": 5}, {"cents": 7}),
            ("less_than", "l_quantity", {"cents": 2400}),
        )
    ],
    "q12": [
        (
            "and",
            _among("l_shipmode", "MAIL", "SHIP"),
            ("less_than", "l_commitdate", "l_receiptdate"),
            ("less_than", "l_shipdate", "l_commitdate"),
            _in_1994("l_receiptdate"),
        )
    ],
    "q13": [("not", ("like", "o_comment", _text("%special%requests%")))],
    "q19": [
        (
            "and",
            _among("l_shipmode", "AIR", "AIR REG"),
            ("equal", "l_shipinstruct", _text("DELIVER IN PERSON")),
            ("or", *_QUANTITIES),
        )
    ],
}


class Projector:
    """A process that holds these trees and this data, until the object is dropped."""

    def __init__(self, trees: Sequence[Tree], data: pa.Table | pa.RecordBatch) -> None:
        folder = tempfile.TemporaryDirectory(prefix="jitform-bench-")
        self._folder = Path(folder.name)
        (self._folder / "trees.json").write_text(json.dumps(trees))
        with pa.ipc.new_file(self._folder / "input.arrow", data.schema) as writer:
            writer.write(data)
        self._process = subprocess.Popen(
            [PROGRAM],
            cwd=self._folder,
            env={**os.environ, "GLOG_minloglevel": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        weakref.finalize(self, _finish, self._process, folder)

    def seconds(self, request: str) -> float:
        assert self._process.stdout
        print(request, file=self._process.stdin, flush=True)
        if not (answer := self._process.stdout.readline()):
            raise RuntimeError(f"{PROGRAM} ended with status {self._process.wait()}")
        return float(answer)

    def result(self) -> Columns:
        self.seconds("save")
        with pa.OSFile(str(self._folder / "output.arrow")) as file:
            return table_columns(pa.ipc.open_file(file).read_all())

    def entry(self, request: str) -> Entry:
        return Entry(partial(self.seconds, request), self.result)


def _finish(process: subprocess.Popen[str], folder: tempfile.TemporaryDirectory[str]) -> None:
    process.communicate()
    folder.cleanup()


def version() -> str | None:
    if not PROGRAM.exists():
        return None
    return subprocess.check_output([PROGRAM, "--version"], text=True).strip()


def entries(workload: Workload, batch: pa.RecordBatch) -> Entries:
    if (trees := workload.others.get("gandiva", TREES.get(workload.name))) is None:
        return {}
    plain = decoded(batch)
    return {
        "one batch": Projector(trees, plain).entry("run"),
        "small batches": Projector(trees, in_small_batches(plain)).entry("run"),
    }
