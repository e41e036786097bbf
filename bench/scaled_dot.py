"""Times `scaled_dot` on MXFP8 operands, beside JAX and float32 BLAS on the same cores.

All three take every core that the process may use, so choose them with taskset.
"""

import argparse
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jitform as jf
import ml_dtypes
import numpy as np
from compare.timing import Clock, clock_of, race

BLOCK = 32
# OpenBLAS's threads spin for about a tenth of a second after a call.
SETTLE_SECONDS = 0.2


class Case(NamedTuple):
    m: int
    n: int
    k: int
    over_jax: float
    """The multiple of its speed that is required, or 0."""
    over_blas: float


def cases() -> list[Case]:
    has_bfloat16_dots = "avx512_bf16" in Path("/proc/cpuinfo").read_text()
    return [
        Case(1, 4096, 4096, 30, 2),
        Case(16, 4096, 4096, 8, 2),
        Case(4096, 16, 4096, 6, 2),
        Case(1024, 1024, 1024, *((1, 1) if has_bfloat16_dots else (0, 0.9))),
    ]


def quantized(lines: int, depth: int, seed: int) -> tuple[Any, Any, Any]:
    """Elements and scales in blocks along the last axis, and the float32s that they stand for."""
    blocks = np.random.default_rng(seed).standard_normal((lines, depth // BLOCK, BLOCK), np.float32)
    scales = np.exp2(np.floor(np.log2(np.abs(blocks).max(axis=2, keepdims=True))) - 8)
    elements = np.clip(blocks / scales, -448, 448).astype(ml_dtypes.float8_e4m3fn)
    return (
        elements.reshape(lines, depth),
        scales[..., 0].astype(ml_dtypes.float8_e8m0fnu),
        (elements.astype(np.float32) * scales).reshape(lines, depth),
    )


def contestants(case: Case) -> dict[str, Callable[[], Any]]:
    lhs, lhs_scale, left = quantized(case.m, case.k, seed=0)
    rhs, rhs_scale, right = (np.ascontiguousarray(x.T) for x in quantized(case.n, case.k, seed=1))

    data, weights = {"lhs": lhs, "lhs_scale": lhs_scale}, {"rhs": rhs, "rhs_scale": rhs_scale}
    fixed = jf.TransformProgram(
        data,
        lambda c: {"y": jf.scaled_dot(c.lhs, c.rhs, c.lhs_scale, c.rhs_scale)},
        scalars={name: jf.tensor(x.dtype, x.shape) for name, x in weights.items()},
    ).with_scalars(**weights)
    compiled = jax.jit(jax.lax.scaled_dot)
    resident = jax.device_put(data | weights)
    return {
        "direct": lambda: jf.scaled_dot(lhs, rhs, lhs_scale, rhs_scale),
        "with_scalars": lambda: fixed.run(data)["y"],
        "JAX": lambda: compiled(**resident).block_until_ready(),
        "BLAS": lambda: left @ right,
    }


def on_idle_cores(clock: Clock) -> Clock:
    def turn() -> float:
        time.sleep(SETTLE_SECONDS)
        return clock()

    return turn


def multiple(reached: float, required: float) -> str:
    verdict = f"≥ {required:g} {'met' if reached >= required else 'MISS'}" if required else ""
    return f"{reached:.2f} | {verdict}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_args().rounds

    print(f"Threads: {len(os.sched_getaffinity(0))}. Times are in ms.\n")
    ratios = "direct / with_scalars | required | JAX / direct | required | BLAS / direct | required"
    print(f"| M x N x K | direct | with_scalars | JAX | BLAS | {ratios} |")
    print("|---" * 11 + "|")
    for case in cases():
        calls = contestants(case)
        expected = calls["BLAS"]()
        for name, call in calls.items():
            error = np.abs(np.asarray(call(), np.float32) - expected).max()
            if not error <= 2.0**-7 * np.abs(expected).max():
                raise SystemExit(f"{name} is wrong by {error} on {case}")
        best = race({name: on_idle_cores(clock_of(call)) for name, call in calls.items()}, rounds)
        cells = [
            f"{case.m} x {case.n} x {case.k}",
            *(f"{1e3 * seconds:.2f}" for seconds in best.values()),
            multiple(best["direct"] / best["with_scalars"], 1),
            multiple(best["JAX"] / best["direct"], case.over_jax),
            multiple(best["BLAS"] / best["direct"], case.over_blas),
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
