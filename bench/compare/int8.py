"""int8 dots and a quantised encoder block, beside float32 and JAX on the same cores.

All take every core that the process may use, so choose them with taskset.
"""

import multiprocessing
import runpy
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeAlias

import jitform as jf
import numpy as np

from compare import ROOT, machine
from compare.options import Options
from compare.report import SPEEDUP, Table, at_least, duration
from compare.timing import clock_of, race

DOTS = [(4096, 1536, 384), (1024, 1024, 1024), (16, 4096, 4096)]
"""M, N and K."""
TOKENS = 4096

Calls: TypeAlias = dict[str, Callable[[], Any]]


def check(calls: Calls, expected: Any, tolerance: float) -> None:
    for name, call in calls.items():
        error = np.linalg.norm(np.asarray(call()) - expected) / np.linalg.norm(expected)
        if not error <= (tolerance if "int8" in name else 1e-5):
            raise SystemExit(f"{name} is wrong by {error:.2%}")


def dots(m: int, n: int, k: int) -> Calls:
    import jax

    random = np.random.default_rng(0)
    x, w = (random.integers(-128, 128, shape, np.int8) for shape in [(m, k), (k, n)])

    def ours(dtype: str, result: str) -> Callable[[], Any]:
        data = {"x": x.astype(dtype)}
        program = jf.TransformProgram(
            data,
            lambda c: {"y": jf.dot_general(c.x, c.w, None, result)},
            scalars={"w": jf.tensor(dtype, w.shape)},
        ).with_scalars(w=w.astype(dtype))
        return lambda: program.run(data)["y"]

    compiled = jax.jit(lambda a, b: jax.lax.dot(a, b, preferred_element_type=np.int32))
    resident = jax.device_put((x, w))
    calls = {
        "int8": ours("int8", "int32"),
        "float32": ours("float32", "float32"),
        "JAX int8": lambda: compiled(*resident).block_until_ready(),
    }
    check(calls, x.astype(np.float64) @ w, 0)
    return calls


def blocks() -> Calls:
    import jax

    def in_jax(x: Any, w1: Any, b1: Any, w2: Any, b2: Any, gain: Any, bias: Any) -> Any:
        summed = jax.nn.gelu(x @ w1 + b1, approximate=False) @ w2 + b2 + x
        return jax.nn.standardize(summed, epsilon=1e-12) * gain + bias

    example = runpy.run_path(str(ROOT / "examples/encoder_block.py"))
    weights = example["random_weights"]()
    data = {"x": np.random.default_rng(1).standard_normal((TOKENS, example["WIDTH"]), np.float32)}
    exact = example["build"](weights)
    quantized = example["build"](weights, jf.interceptors.Quantize("int8"))
    compiled = jax.jit(in_jax)
    # JAX gets its matrices as (inputs, outputs), so that it has nothing to transpose.
    resident = jax.device_put(data | {n: np.ascontiguousarray(w.T) for n, w in weights.items()})
    calls = {
        "int8": lambda: quantized.run(data)["y"],
        "float32": lambda: exact.run(data)["y"],
        "JAX float32": lambda: compiled(**resident).block_until_ready(),
    }
    check(calls, np.asarray(calls["JAX float32"]()), 0.03)
    return calls


def compared(label: str, calls: Calls, over_jax: float, rounds: int) -> Iterator[list[str]]:
    best = race({name: clock_of(call) for name, call in calls.items()}, rounds)
    ours = best.pop("int8")
    over_floats = 2 if machine.HAS_VNNI else None
    for name, theirs in best.items():
        required = over_floats if name == "float32" else over_jax
        yield [label, duration(ours), name, duration(theirs), *at_least(theirs / ours, required)]


def measured(rounds: int) -> Table:
    table = Table("int8 dots (M x N x K), and a quantised encoder block", SPEEDUP)
    for m, n, k in DOTS:
        table.rows += compared(f"dot, {m} x {n} x {k}", dots(m, n, k), 1, rounds)
    table.rows += compared(f"encoder block, {TOKENS} tokens", blocks(), 1.5, rounds)
    table.notes.append(
        f"Threads: {machine.CORES}. jitform's weights are fixed with `with_scalars`."
    )
    return table


def tables(options: Options) -> list[Table]:
    # In a process of its own, so that JAX's threads are gone before the next part.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return [process.submit(measured, options.rounds).result()]
