"""The float types, values worth trying, and what casts and `pow2_decompose` should give."""

from functools import cache

import ml_dtypes
import numpy as np

NARROW = ["float16", "bfloat16", "float8_e4m3fn", "float8_e5m2", "float8_e8m0fnu"]
FLOATS = ["float64", "float32", *NARROW]
SCALE = "float8_e8m0fnu"


def dtype(name):
    return np.dtype(getattr(ml_dtypes, name, name))


def converted(values, name):
    with np.errstate(all="ignore"):
        return values.astype(dtype(name))


def has_infinity(name):
    return bool(np.isinf(converted(np.float32(np.inf), name)))


def every_pattern(name):
    size = dtype(name).itemsize
    return np.arange(256**size, dtype=f"u{size}").view(dtype(name))


@cache
def ladder(name):
    """A narrow type's finite magnitudes in the order of their bits, and then one step more."""
    values = converted(every_pattern(name), "float64")
    finite = values[np.isfinite(values) & ~np.signbit(values)]
    return np.append(finite, 2 * finite[-1] if name == SCALE else 2 * finite[-1] - finite[-2])


def ties(name):
    return (ladder(name)[:-1] + ladder(name)[1:]) / 2


def some_ties():
    """Of each narrow type, the first and last ones and a seeded choice of the rest."""
    random = np.random.default_rng(7)
    parts = [[t[:40], t[-40:], random.choice(t, 150)] for t in map(ties, NARROW)]
    return np.unique(np.concatenate([part for three in parts for part in three]))


@cache
def samples(name):
    """Every pattern of a narrow type. Of a wider one: edges, their neighbours, and seeded bits."""
    if name in NARROW:
        return every_pattern(name)
    facts, size = np.finfo(name), dtype(name).itemsize
    powers = np.ldexp(1.0, np.arange(facts.minexp - facts.nmant, facts.maxexp))
    edges = converted(np.concatenate([[0, 0.3, facts.max, np.inf], powers, some_ties()]), name)
    bits = edges.view(f"u{size}")
    random = np.random.default_rng(11).integers(0, 256**size, 2000, bits.dtype)
    subnormal = random[:500] >> (np.arange(500) % facts.nmant + facts.nexp + 1).astype(bits.dtype)
    values = np.concatenate([bits - 1, bits, bits + 1, random, subnormal]).view(name)
    values[1::2] = -values[1::2]
    return np.concatenate([values, -edges[:4], edges[:4]])


def rounded(values, name, saturate=False):
    """What a cast gives, as float64. `values` are float64 or fractions, so comparing is exact."""
    steps, between, size = ladder(name), ties(name).astype(values.dtype), abs(values)
    below = np.searchsorted(between, size)
    above = below + (between.take(below, mode="clip") == size)
    # A scale has no fraction, so a tie is between one unit and two, and the upper side is even.
    index = above if name == SCALE else np.where(below % 2 == 0, below, above)
    beyond = steps[-2] if saturate else np.inf if has_infinity(name) else np.nan
    result = np.where(index == len(steps) - 1, beyond, steps[index])

    nearby = values.astype(np.float64)
    result[np.isnan(nearby)] = np.nan
    if name != SCALE:
        return np.copysign(result, nearby)
    return np.where(nearby < 0 if saturate else nearby <= 0, np.nan, result)


def decomposed(x, scale_type, mode):
    """What `pow2_decompose` gives, as float64, which holds every scale and every mantissa."""
    x = converted(x, "float64")
    facts = ml_dtypes.finfo(dtype(scale_type))
    least, most = (np.frexp(float(end))[1] - 1 for end in (facts.smallest_subnormal, facts.max))
    with np.errstate(invalid="ignore"):
        fraction, exponent = np.frexp(x)
        power = np.clip(exponent - ((mode == "down") | (abs(fraction) == 0.5)), least, most)
        scale, mantissa = np.ldexp(1.0, power), np.ldexp(x, -power)
    scale[x == 0] = 1 if scale_type == SCALE else 0
    scale[~np.isfinite(x)] = np.inf if has_infinity(scale_type) else 1
    return scale, mantissa


def assert_same(found, expected, given, what):
    """Equal values with equal signs. Any NaN stands for another."""
    found, expected = converted(found, "float64"), converted(expected, "float64")
    same = (found.view("u8") == expected.view("u8")) | (np.isnan(found) & np.isnan(expected))
    at = same.argmin()
    assert same[at], f"{what} of {given[at]!r} is {found[at]!r}, not {expected[at]!r}"
