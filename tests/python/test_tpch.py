"""The row-wise work of TPC-H, on generated data, against DuckDB."""

import subprocess
import sys

import jitform as jf
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from oracle import duck
from tpch_expressions import FILTERS, PROJECTIONS, UNCAPPED_DIGITS

JOINED = """
    SELECT l_quantity, l_extendedprice, l_discount, l_shipmode, l_shipinstruct,
           p_brand, p_container, p_size, p_type, ps_supplycost, n_name
    FROM lineitem
    JOIN part ON p_partkey = l_partkey
    JOIN partsupp ON ps_partkey = l_partkey AND ps_suppkey = l_suppkey
    JOIN supplier ON s_suppkey = l_suppkey
    JOIN nation ON n_nationkey = s_nationkey"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("tpch")
    # Fewer parts and suppliers would hold no row for the rarest conditions.
    for scale, names in [
        ("0.01", "lineitem,orders,partsupp,customer,nation,region"),
        ("0.25", "part,supplier"),
    ]:
        words = ["parquet", "--scale-factor", scale, "--tables", names, "--output-dir", path]
        subprocess.run(["tpchgen-cli", *words], check=True, timeout=300)
    return path


@pytest.fixture(scope="module")
def tables(folder):
    found = {path.stem: pq.read_table(path) for path in folder.glob("*.parquet")}
    with duck.connection().cursor() as cursor:
        for name, table in found.items():
            cursor.register(name, table.__arrow_c_stream__())
        found["joined"] = cursor.execute(JOINED).to_arrow_table()
    return found


@pytest.mark.parametrize("name", PROJECTIONS)
def test_projections_have_duckdbs_values_and_types(tables, name):
    select = ", ".join(f'{text} AS "{label}"' for label, text in PROJECTIONS[name].items())
    ours, wanted = jf.transform(tables[name], select), duck.query(tables[name], select)
    for label in PROJECTIONS[name]:
        column = wanted[label]
        if digits := UNCAPPED_DIGITS.get((name, label)):
            assert column.type.precision == 18
            column = column.cast(pa.decimal128(digits, column.type.scale))
        assert ours[label].type == column.type, label
        assert ours[label].equals(column), label


@pytest.mark.parametrize(("name", "query"), [(n, query) for n in FILTERS for query in FILTERS[n]])
def test_a_filter_keeps_duckdbs_rows(tables, name, query):
    table, where = tables[name], FILTERS[name][query]
    wanted = duck.query(table, "*", where=where)
    assert 0 < wanted.num_rows < table.num_rows
    ours = jf.transform(table, "*", where=where)
    assert ours.schema == table.schema
    assert ours.cast(wanted.schema).equals(wanted)


def test_the_example_prints_the_answer_to_q1(root, folder, tables):
    printed = subprocess.check_output(
        [sys.executable, root / "examples/tpch_q1.py", folder / "lineitem.parquet"],
        text=True,
        timeout=300,
    )
    wanted = duck.query(
        tables["lineitem"],
        """l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice),
           sum(l_extendedprice * (1 - l_discount)),
           sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)), count(*)""",
        where=FILTERS["lineitem"]["q1"] + " GROUP BY ALL ORDER BY ALL",
    )
    rows = [[str(value) for value in row.values()] for row in wanted.to_pylist()]
    assert len(rows) == 4
    assert [line.split() for line in printed.splitlines()] == rows
