"""What `tools/dev bench` concludes from its times. Nothing here is timed."""

import sys
from decimal import Decimal
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

import jitform as jf
import pyarrow as pa
import pytest

with mock.patch.object(sys, "path", [str(Path(__file__).parents[2] / "bench"), *sys.path]):
    from compare import calls, contest, entry, everyday, page, report, sweep, timing
    from compare.contest import OURS
    from compare.options import Options
    from compare.workloads import Workload


@pytest.mark.parametrize(
    ("got", "wanted", "tolerance", "verdict"),
    [
        ([pa.array([1, None], pa.int32())], [pa.chunked_array([[1], [None]], pa.int64())], 0, True),
        ([pa.array([1, 0])], [pa.array([1, None])], 0, False),
        ([pa.array([1])], [pa.array([1]), pa.array([1])], 0, False),
        ([pa.array([Decimal("1.23")])], [pa.array([Decimal("1.2321")])], 0, False),
        ([pa.array([Decimal("1.2321")])], [pa.array([Decimal("1.23")])], 0, False),
        ([pa.array([1 + 2**-52])], [pa.array([1.0])], 0, False),
        ([pa.array([1 + 2**-52])], [pa.array([1.0])], 1e-14, True),
        ([pa.array([1 + 1e-9])], [pa.array([1.0])], 1e-14, False),
    ],
)
def test_results_are_equal_by_values_and_nulls(got, wanted, tolerance, verdict):
    assert entry.equal(got, wanted, tolerance) == verdict


def test_a_race_takes_each_best_and_gives_up_on_the_slowest():
    clocks = {"quick": iter([0.3, 0.1, 0.2]).__next__, "slow": iter([9.0, 1.0]).__next__}
    assert timing.race(clocks, 3) == {"quick": 0.1, "slow": 9.0}


def test_a_verdict_goes_by_the_unrounded_ratio_and_needs_both_times():
    assert report.at_least(2.9999, 3) == ["3.00", "≥ 3", "MISS"]
    assert report.at_least(3, 3) == ["3.00", "≥ 3", "met"]
    assert report.compared("x", 2e-3, "peer", 4e-3, 0.25)[-3:] == ["0.500", "≤ 0.25", "MISS"]
    assert report.compared("x", 2e-3, "peer", None, 0.25)[-4:] == ["not run", "", "≤ 0.25", ""]


def test_writing_replaces_one_parts_figures_without_their_verdicts(root, tmp_path):
    (tmp_path / "docs").mkdir()
    (copy := tmp_path / page.PAGE).write_text(manual := (root / page.PAGE).read_text())
    for value in 1.11, 2.22:
        rows = [["x", *report.at_least(value, 2)]]
        table = report.Table("Speed", ["a", *report.VERDICT], rows)
        page.write(tmp_path, "dispatch", "The machine.", [table])
    before, _, rest = manual.partition(page.begin("dispatch"))
    after = rest.partition(page.END)[2]
    written = copy.read_text()
    assert written.startswith(before)
    assert written.endswith(after)
    figures = written.removeprefix(before).removesuffix(after)
    assert "| a | ratio |\n| --- | --: |\n| x | 2.22 |\n" in figures
    assert "1.11" not in figures


def test_the_readme_gets_the_mean_the_worst_case_and_a_bar_for_each_workload(root, tmp_path):
    (tmp_path / "docs").mkdir()
    for name in page.PAGE, page.README:
        (tmp_path / name).write_text((root / name).read_text())
    times = {"x < y": {"Polars": 0.5, "DuckDB": 9}, "z": {"Polars": 20, "DuckDB": 18}}
    families = {
        f"of {name}": [contest.Outcome(Workload(name, ""), peers | dict.fromkeys(OURS, 1), set())]
        for name, peers in times.items()
    }
    page.write(tmp_path, "everyday", "The machine.", [everyday.summary(families)])
    readme = (tmp_path / page.README).read_text()
    assert "**3.0 times as fast**" in readme
    assert "The peers are Polars and DuckDB." in readme
    assert "worst case is `x < y`, at 0.50 times the speed of Polars" in readme
    labels = set(ElementTree.parse(tmp_path / page.CHART).getroot().itertext())
    assert {"x < y (Polars)", "0.500", "of z", "z (DuckDB)", "18.0"} <= labels


def _calls(name):
    return calls.calls_of(next(row for row in jf.operations() if row.name == name))


def test_the_sweep_draws_each_type_with_a_column_and_with_a_constant():
    wanted = ["amount % quantity", "amount % 7", "weight % score", "weight % 2.5e0"]
    assert _calls("remainder") == wanted


def test_the_sweep_prefers_operands_whose_result_varies():
    assert _calls("like")[:2] == ["title LIKE like_pattern", "title LIKE '%error%'"]


def test_the_sweep_draws_lists_lambdas_and_named_fields():
    assert _calls("list_filter") == [
        "list_filter(numbers, lambda v: v > 50)",
        "list_filter(tags, lambda v: v > 'm')",
    ]
    assert _calls("struct_pack")[0] == "struct_pack(a := stock)"


def test_the_sweep_reports_what_it_cannot_draw():
    assert [each.reason for each in _calls("pi")] == ["it takes no column"]


def test_a_wrong_value_stands_out_even_if_other_operands_agree(monkeypatch):
    def expected(select, batch):
        right = sweep.duckdb.expected(select, batch)
        return [pa.repeat(-1, len(batch))] if select == "amount % quantity" else right

    monkeypatch.setattr(calls, "expected", expected)
    drawn = _calls("remainder")
    assert drawn[0] == calls.Wrong("amount % quantity")
    assert drawn[1] == "quantity % amount"
    monkeypatch.setattr(sweep, "calls_of", lambda _: drawn[:1])
    _, summary, wrong, _, undrawn = sweep.tables(Options([], [], 1, False, "^remainder$", None))
    assert wrong.rows == [["`amount % quantity`", "WRONG"]]
    assert "other values than DuckDB's" in summary.notes[-1]
    assert undrawn.rows == []


def test_a_peer_may_have_several_ways_to_write_a_workload():
    others = {"duckdb": ["b WHERE c", "FROM {table} LIMIT 9"], "clickhouse": None}
    workload = Workload("", "a", others=others)
    assert workload.queries("t", "duckdb") == ["SELECT b FROM t WHERE c", "FROM t LIMIT 9"]
    assert workload.queries("t", "datafusion") == ["SELECT a FROM t"]
    assert workload.queries("t", "clickhouse") == []
