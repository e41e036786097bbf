"""Forks and the interpreter's shutdown, while threads are inside jitform."""

import os
import subprocess
import sys

import pytest

PRELUDE = """
import itertools, os, threading, time
import jitform as jf, pyarrow as pa

batch = pa.record_batch({"a": pa.array(range(200_000)), "s": pa.array(["x@ab.org"] * 200_000)})
old = jf.TransformProgram(batch.schema, "a + 1, regexp_extract(s, '@([a-z]+)', 1)", threads=2)
steps = itertools.count(os.getpid() * 1000)

def run_old():
    assert [column[-1].as_py() for column in old.run(batch).columns] == [200_000, "ab"]

def compile_new():
    step, before = next(steps), jf.stats()["compiles"]
    assert jf.TransformProgram(batch.schema, f"a - {step}").run(batch)[0][0].as_py() == -step
    assert jf.stats()["compiles"] > before

def keep_doing(work):
    began = threading.Event()
    def loop():
        while True:
            work()
            began.set()
    threading.Thread(target=loop, daemon=True).start()
    assert began.wait(60)

def carry_on(_=None):
    run_old()
    compile_new()
    return "carried on"
"""

FORKS = """
import multiprocessing, signal
for _ in range(2):
    if (child := os.fork()) == 0:
        signal.alarm(60)
        steps = itertools.count(os.getpid() * 1000)
        carry_on()
        raise SystemExit(0)
    assert os.waitpid(child, 0)[1] == 0
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map(carry_on, range(2)) == ["carried on"] * 2
"""

# Each thread waits in Python, where the shutdown finds it, with jitform's frames below.
CALLBACKS = """
def nap(*_):
    time.sleep(0.005)

class Hooked(jf.Interceptor):
    before_run = nap

class Producer:
    def __arrow_c_array__(self, requested_schema=None):
        nap()
        return batch.slice(0, 1).__arrow_c_array__()

def builder(columns):
    nap()
    return {"b": columns["a"] + 1}

hooked = jf.TransformProgram(batch.schema, "a + 1", interceptors=[Hooked()])
keep_doing(lambda: hooked.run(batch))
keep_doing(lambda: hooked.run(Producer()))
keep_doing(lambda: jf.TransformProgram(batch.schema, builder))
"""

# Its finaliser drops the GIL, so that every daemon thread gets to ask for it during the shutdown.
SLOW_SHUTDOWN = """
import sys
class Slow:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)
sys.modules["slow"] = Slow()
"""


def ends_cleanly(script):
    ended = subprocess.run(
        [sys.executable, "-W", "ignore::DeprecationWarning", "-c", PRELUDE + script],
        env=os.environ | {"JITFORM_CACHE_DIR": "off"},
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert (ended.returncode, ended.stderr) == (0, "")


@pytest.mark.parametrize(
    "before",
    ["run_old(); time.sleep(0.1)", "keep_doing(run_old); keep_doing(compile_new)"],
    ids=["idle", "busy"],
)
def test_a_forked_child_runs_old_programs_and_builds_new_ones(before):
    ends_cleanly(before + FORKS)


@pytest.mark.parametrize(
    "script",
    ["keep_doing(run_old); keep_doing(compile_new)", CALLBACKS],
    ids=["running and compiling", "called back"],
)
def test_the_interpreter_ends_with_daemon_threads_at_work(script):
    ends_cleanly(script + SLOW_SHUTDOWN)
