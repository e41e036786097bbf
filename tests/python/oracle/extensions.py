"""The operations that DuckDB lacks or cannot be asked about, in Python's exact arithmetic."""

import math
import re
from fractions import Fraction

import numpy as np
import pyarrow as pa

from oracle import duck
from oracle.values import (
    FAILS,
    counts_of,
    exact,
    fitted,
    half_away,
    nearest_float,
    to_bytes,
    types,
)

# Their second operand only names a type.
TAKE_A_TYPE = ("bitcast", "pow2_round_down", "pow2_round_up")


def evaluate(term, rows):
    model = MODELS.get(term.row.name)
    assert model, f"DuckDB has no `{term.row.name}`, so it needs a model in {__file__}"
    if term.name in ("typeof", "pg_typeof"):
        return [model(term)] * len(rows)
    if term.name in TAKE_A_TYPE:
        rows = [row[:1] for row in rows]
    return [None if None in row else model(term, *row) for row in rows]


def _wrapped(count, type):
    counts = counts_of(type)
    return (count - counts.start) % (counts.stop - counts.start) + counts.start


def _as_float(value, type, to):
    return nearest_float(value if types.is_floating(type) else exact(value, type), to)


def _fma(term, *operands):
    a, b, c = map(_as_float, operands, term.operand_types, [term.type] * 3)
    if not (math.isfinite(a) and math.isfinite(b)) or a == 0 or b == 0:
        return a * b + c
    if not math.isfinite(c):
        return c
    return nearest_float(Fraction(a) * Fraction(b) + Fraction(c), term.type)


def _divide(term, a, b, scale):
    if b == 0:
        return None
    left, right, _ = term.operand_types
    return fitted(half_away(exact(a, left) / exact(b, right), scale), term.type)


def _bitcast(term, x):
    bits = to_bytes(x, term.operands[0].type)
    return np.frombuffer(bits, term.type.to_pandas_dtype())[0].item()


def _power_of_two(term, x):
    source = term.operand_types[0]
    size = abs(x if types.is_floating(source) else float(exact(x, source)))
    if size == 0 or not math.isfinite(size):
        return size and math.inf
    mantissa, exponent = math.frexp(size)
    exponent -= mantissa == 0.5 or term.name == "pow2_round_down"
    limits = np.finfo(f"f{term.type.byte_width}")
    return 2.0 ** min(max(exponent, limits.minexp - limits.nmant), limits.maxexp - 1)


def _rsqrt(term, x):
    x = _as_float(x, term.operand_types[0], term.type)
    with np.errstate(all="ignore"):
        return FAILS if x < 0 else (1 / np.sqrt(term.type.to_pandas_dtype()(x))).item()


def _type_name(term):
    """DuckDB is handed times in microseconds elsewhere, and here in their own unit."""
    table = pa.table({"x": pa.nulls(1, term.operand_types[0])})
    return duck.query(table, "typeof(x)")[0][0].as_py()


def _decode(term, data, errors):
    """DuckDB takes good characters along with the bad bytes, or leaves some of those in."""
    if isinstance(data, str):  # A literal, in which `\xFF` is one byte.
        data = re.sub(rb"\\x(..)", lambda found: bytes.fromhex(found[1].decode()), data.encode())
    if errors.lower() == "strict":
        return data.decode() if data.decode(errors="ignore").encode() == data else FAILS
    marked = data.decode(errors="surrogateescape")
    return re.sub("[\udc80-\udcff]", "?" * (errors.lower() == "replace"), marked)


MODELS = {
    "decode_leniently": _decode,
    "erf": lambda term, x: nearest_float(
        math.erf(_as_float(x, *term.operand_types, term.type)), term.type
    ),
    "raise_error": lambda term, message: FAILS,  # DuckDB refuses it under TRY.
    "typeof": _type_name,
    "pg_typeof": lambda term: _type_name(term).lower(),
    "rsqrt": _rsqrt,
    "floor_div": lambda term, a, b: None if b == 0 else fitted(a // b, term.type),
    "floor_mod": lambda term, a, b: None if b == 0 else a % b,
    "wrapping_add": lambda term, a, b: _wrapped(a + b, term.type),
    "wrapping_sub": lambda term, a, b: _wrapped(a - b, term.type),
    "wrapping_mul": lambda term, a, b: _wrapped(a * b, term.type),
    "wrapping_shl": lambda term, a, b: FAILS if b < 0 else _wrapped(a << min(b, 128), term.type),
    "fma": _fma,
    "decimal_divide": _divide,
    "bitcast": _bitcast,
    "pow2_round_down": _power_of_two,
    "pow2_round_up": _power_of_two,
}
