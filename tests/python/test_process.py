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
    program = jf.TransformProgram(batch.schema, f"a - {step}")
    assert program.wait_until_compiled() and program.run(batch)[0][0].as_py() == -step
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

# With no call of exit(), the child ends when its last thread does.
FORKS_IN_A_THREAD = """
import signal
def fork():
    if (child := os.fork()) == 0:
        signal.alarm(60)
        run_old()
    else:
        assert os.waitpid(child, 0)[1] == 0
thread = threading.Thread(target=fork)
thread.start()
thread.join()
"""

BLOCKS_SIGNALS = """
import signal
from pathlib import Path
keep_doing(run_old)
for task in Path("/proc/self/task").iterdir():
    status = dict(line.split(":", 1) for line in (task / "status").read_text().splitlines())
    if status["Name"].strip() == "jitform":
        blocked = int(status["SigBlk"], 16)
        assert [blocked >> (s - 1) & 1 for s in (signal.SIGTERM, signal.SIGSEGV)] == [1, 0]
        break
else:
    assert len(os.sched_getaffinity(0)) == 1
"""

# The worker has allocated nothing and thrown nothing when the last of the memory is taken.
RUNS_OUT = """
import ctypes, resource
numbers = pa.record_batch({"a": pa.array(range(2_000_000))})
plain = jf.TransformProgram(numbers.schema, "a * 19", threads=2)
wide = jf.TransformProgram(batch.schema, "length(replace(repeat(s, 9000000), 'x', s))", threads=2)
plain.run(numbers)
with open("/proc/self/statm") as sizes:
    in_use = int(sizes.read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use, resource.RLIM_INFINITY))
for _ in range(20):
    try:
        wide.run(batch)
        raise AssertionError("it found memory")
    except jf.Error as error:
        assert error.code == "limit"
os._exit(0)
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

READS_STREAMS = """
sink = pa.BufferOutputStream()
with pa.ipc.new_stream(sink, batch.schema) as writer:
    for _ in range(100):
        writer.write_batch(batch.slice(0, 1000))
buffer = sink.getvalue()
keep_doing(lambda: old.run(pa.ipc.open_stream(buffer)).read_all())
keep_doing(lambda: list(old.run(pa.ipc.open_stream(buffer))))
keep_doing(lambda: pa.table(old.run(pa.ipc.open_stream(buffer))))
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
    [FORKS_IN_A_THREAD, BLOCKS_SIGNALS, RUNS_OUT],
    ids=["end when idle", "leave signals to the host", "survive a lack of memory"],
)
def test_workers(script):
    ends_cleanly(script)


@pytest.mark.parametrize(
    "script",
    ["keep_doing(run_old); keep_doing(compile_new)", CALLBACKS, READS_STREAMS],
    ids=["running and compiling", "called back", "reading streams"],
)
def test_the_interpreter_ends_with_daemon_threads_at_work(script):
    ends_cleanly(script + SLOW_SHUTDOWN)
