"""Transcendental functions against the true value, at the extremes of both float types."""

import functools
import itertools
import math
import random
from fractions import Fraction

import jitform as jf
import numpy as np
import pyarrow as pa
import pytest

from oracle.departures.gamma import mp, true_gamma
from oracle.values import nearest_float


def _pow(x, y):
    if x < 0 and y != mp.floor(y):
        return mp.nan
    # Far outside every float, the digits do not matter and would take long.
    size = y * mp.log(abs(x), 2)
    sign = -1 if x < 0 and mp.fmod(y, 2) else 1
    return sign * (
        mp.power(abs(x), y) if abs(size) < 1200 else mp.ldexp(1, 1200 * int(mp.sign(size)))
    )


def _bounded(function):
    return lambda x: function(max(min(x, 1000), -1000))


TRUE_VALUES = {
    "cbrt": lambda x: mp.sign(x) * mp.cbrt(abs(x)),
    "pow": _pow,
    "log2": lambda x: mp.log(x, 2),
    "log_base": lambda base, x: mp.log(x, base) if base > 0 and x > 0 and base != 1 else mp.nan,
    **{name: _bounded(getattr(mp, name)) for name in ["exp", "sinh", "cosh", "tanh", "erf"]},
}
# These round twice, as DuckDB's do.
COMPOUND_ULPS = {"cot": 2, "log_base": 3}
# These give a float64 for any operand, and have a test of their own.
GAMMAS = ("gamma", "lgamma")
INEXACT = [row for row in jf.operations() if not row.is_exact and row.name not in GAMMAS]


def arguments(kind):
    """Finite and not zero: around each point where a result overflows, underflows or cancels."""
    limits, draw = np.finfo(kind), random.Random(1)
    largest, least, normal = map(float, (limits.max, limits.smallest_subnormal, limits.tiny))
    points = [least, 5 * least, normal, 2 * normal, normal**0.5, float(limits.eps), 0.5, 1, 2, 10]
    points += [3.1057862e-08, 7.433935e-08, 2.0**-13, 2.0**-27]  # Where f(x) rounds to x.
    points += [largest, largest / 2, largest**0.5, largest ** (1 / 3), 1e22, 2.0**limits.nmant]
    points += [math.log(largest) + shift for shift in (-1, -0.5, -1e-6, 0, 0.3, math.log(2))]
    points += [-math.log(normal), -math.log(least), math.log(2) - math.log(least)]
    points += [math.pi / 2 * turns for turns in (1, 2, 3, 29, 10**6, 10**15)]
    points += [2.0 ** draw.uniform(math.log2(least), limits.maxexp - 1) for _ in range(40)]
    points += [draw.uniform(0, size) for size in (1, 30) for _ in range(10)]
    with np.errstate(over="ignore"):
        points = np.array(points, kind)
        near = np.concatenate([points, *(np.nextafter(points, kind(to)) for to in (0, np.inf))])
    near = np.unique(near[np.isfinite(near) & (near > 0)]).tolist()
    return near + [-x for x in near]


def pairs(kind):
    draw, singles, limits = random.Random(2), arguments(kind), np.finfo(kind)
    extremes = [
        float(x) for x in (limits.max, limits.smallest_subnormal, limits.tiny, 1, 2, 3, 0.5)
    ]
    found = list(itertools.product(extremes + [-x for x in extremes], repeat=2))
    found += [(draw.choice(singles), draw.choice(singles)) for _ in range(300)]
    # Powers that land just inside and outside the finite floats.
    for base in (2, 10, 1.0001, 0.999, 1 + float(limits.eps)):
        base = float(kind(base))
        for edge, share in itertools.product(extremes[:3], (0.999, 1 - 1e-7, 1 - 1e-15, 1, 1.001)):
            found.append((base, float(kind(share * math.log(edge) / math.log(base)))))
    return found


@functools.cache
def program(type):
    calls = [f"{row.spellings[0]}({', '.join('xy'[: row.min_arguments])})" for row in INEXACT]
    select = ", ".join(
        f"TRY({call}) AS {row.name}" for call, row in zip(calls, INEXACT, strict=True)
    )
    return jf.TransformProgram({"x": type, "y": type}, select)


def error_in_ulps(ours, true, type):
    """None stands for a failure, which like NaN is right only where there is no real value."""
    if not isinstance(true, mp.mpf) or not mp.isfinite(true):
        return 0 if ours is None or not math.isfinite(ours) else math.inf
    if ours is None or math.isnan(ours):
        return math.inf
    true = int(mp.sign(true)) * Fraction(int(true.man)) * Fraction(2) ** int(true.exp)
    nearest = nearest_float(true, type)
    if math.isinf(ours) or math.isinf(nearest):
        return 0 if ours == nearest else math.inf
    if true and math.copysign(1, ours) != (1 if true > 0 else -1):
        return math.inf
    limits = np.finfo(type.to_pandas_dtype())
    exponent = max(math.frexp(nearest)[1] - 1, limits.minexp) if nearest else limits.minexp
    return float(min(abs(Fraction(ours) - true) / Fraction(2) ** (exponent - limits.nmant), 10**9))


@pytest.mark.parametrize("type", [pa.float32(), pa.float64()], ids=str)
@pytest.mark.parametrize("row", INEXACT, ids=lambda row: row.name)
def test_within_one_ulp_of_the_true_value(row, type):
    kind = type.to_pandas_dtype()
    operands = pairs(kind) if row.min_arguments == 2 else [(x, x) for x in arguments(kind)]
    batch = pa.record_batch(
        [pa.array(side, type) for side in zip(*operands, strict=True)], ["x", "y"]
    )
    results = program(type).run(batch)[row.name].to_pylist()

    function = TRUE_VALUES.get(row.name) or getattr(mp, row.name)
    wrong = []
    for pair, ours in zip(operands, results, strict=True):
        true = function(*map(mp.mpf, pair[: row.min_arguments]))
        if (error := error_in_ulps(ours, true, type)) > COMPOUND_ULPS.get(row.name, 1):
            wrong.append(
                f"{pair[: row.min_arguments]}: {ours} for {mp.nstr(true, 18)}, {error} ULP"
            )
    assert not wrong, f"{len(wrong)} are off:\n" + "\n".join(wrong[:: len(wrong) // 8 + 1])

    # The bits are the same whatever the neighbours, and whichever loop a row falls in.
    for start in (1, len(operands) - 3):
        assert repr(program(type).run(batch[start:])[row.name].to_pylist()) == repr(results[start:])


@pytest.mark.parametrize("name", GAMMAS)
def test_the_gamma_functions_are_within_one_ulp_of_the_true_value(name):
    points = [*arguments(np.float64), 171.6, 171.7, -170.5, -178.5, -201.5, 2.5e305, 2.6e305]
    points += [*map(float, range(-3, 173)), -2.457, -2.7476]
    points = [x for x in points if x != 0]
    results = jf.transform(pa.table({"x": points}), f"{name}(x)")[0].to_pylist()
    for x, ours in zip(points, results, strict=True):
        true = true_gamma(name, x)
        is_near_a_zero = name == "lgamma" and x < -2 and abs(ours - true) < 1e-16
        assert is_near_a_zero or error_in_ulps(ours, true, pa.float64()) <= 1, (x, ours)
        assert name == "lgamma" or x % 1 or not 0 < x < 24 or ours == math.factorial(int(x) - 1)
