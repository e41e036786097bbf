import json
from concurrent.futures import ThreadPoolExecutor

import jitform as jf
import numpy as np
import pyarrow as pa
import pytest
from jitform.interceptors import Trace

ROWS = pa.record_batch({"x": [4.0, 0.0, 9.0]})
BAD = pa.record_batch({"x": [1.0, -4.0]})


class Log(jf.Interceptor):
    def __init__(self, name, log, most_rows=10):
        self.name, self.log, self.most_rows = name, log, most_rows

    def before_run(self, call):
        if call.rows > self.most_rows:
            raise PermissionError("too many rows")
        self.log.append(f"before {self.name}")

    def after_run(self, call, outcome):
        self.log.append(f"after {self.name}")
        self.call, self.outcome = call, outcome

    def on_code(self, event):
        self.event = event


def roots(*interceptors):
    scalars = {"k": pa.float64()}
    return jf.TransformProgram(
        ROWS.schema, "sqrt(x)", "x <> $k", scalars=scalars, interceptors=interceptors
    )


def test_hooks_nest_round_each_run():
    log = []
    program = roots(outer := Log("outer", log), Log("inner", log))
    assert program.run(ROWS, k=0.0).column(0).to_pylist() == [2, 3]
    assert log == ["before outer", "before inner", "after inner", "after outer"]
    call, outcome = outer.call, outer.outcome
    assert (call.program, call.data, call.scalars, call.rows) == (program, ROWS, {"k": 0}, 3)
    assert (outcome.rows, outcome.error) == (2, None)
    assert outcome.seconds > 0

    with pytest.raises(jf.Error, match="at row 1"):
        program.run(BAD, k=0.0)
    assert (outer.outcome.error.code, outer.outcome.error.row) == ("invalid_value", 1)


def test_a_hook_can_refuse_a_run():
    log, trace = [], Trace()
    program = roots(trace, outer := Log("outer", log), Log("inner", log, most_rows=2))
    with pytest.raises(PermissionError) as caught:
        program.run(ROWS, k=0.0)
    assert log == ["before outer", "after outer"]
    assert outer.outcome.error is caught.value
    assert "too many rows" in json.loads(trace.timeline())["traceEvents"][-1]["args"]["error"]


def test_the_hooks_of_a_program_with_fixed_scalars_are_told_of_that_one():
    fixed = roots(hook := Log("only", [])).with_scalars(k=0.0)
    fixed.run(ROWS)
    assert hook.call.program is fixed


def test_direct_calls_on_arrays_are_in_scope_though_their_programs_were_kept():
    x = np.ones((3, 4), np.float32)
    for call in (lambda: jf.scaled_dot(x, x.T), lambda: jf.pow2_round_down(x[:, 0])):
        call()
        with Log("only", log := []) as hook:
            call()
        call()
        assert (log, hook.call.rows) == (["before only", "after only"], 3)


def test_hooks_hear_of_cache_hits():
    programs = [roots(hook := Log("only", [])) for _ in range(2)]
    assert hook.event.origin == "memory"
    assert f"plan for {hook.event.target}:" in programs[0].explain()


def test_trace_counts_on_all_threads_and_bounds_its_timeline():
    program = roots(trace := Trace(most_events=10), Log("with the GIL", []))
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: program.run(ROWS, k=0.0), range(100)))
    wanted = {"runs": 100, "failures": 0, "rows_in": 300, "rows_out": 200, "dropped_events": 91}
    assert wanted.items() <= trace.counters.items()
    assert len(json.loads(trace.timeline())["traceEvents"]) == 10


def test_the_command_writes_a_trace_even_of_a_failure(command, tmp_path):
    def events(text, status):
        (tmp_path / "x.csv").write_text(text)
        done = command("run", "x.csv", "--select", "sqrt(x)", "--trace", "t.json", cwd=tmp_path)
        assert done.returncode == status, done.stderr
        return json.loads((tmp_path / "t.json").read_text())["traceEvents"]

    build, run = events("x\n4.0\n9.0\n", 0)
    assert (build["name"], run["name"], run["ph"]) == ("compile", "run", "X")
    assert run["args"] == {"rows_in": 2, "rows_out": 2}
    assert 0 <= build["ts"] < build["ts"] + build["dur"] <= run["ts"]

    build, run = events("x\n-4.0\n", 1)
    assert build["name"] == "disk hit"
    assert run["args"]["error"].startswith("invalid value in `sqrt(x)`")


def test_a_trace_never_replaces_another_file_of_the_command(run, tmp_path):
    (tmp_path / "x.csv").write_text("x\n1\n")
    done = run("x.csv", "--select", "x", "--trace", "./x.csv")
    assert done.returncode == 2
    assert "--trace would overwrite x.csv" in done.stderr
