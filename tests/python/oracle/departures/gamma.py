"""DuckDB has the C library's gamma functions, which can be several ULP from the true value."""

import math

import mpmath

from oracle.departures.rules import departure
from oracle.values import exact, is_exact

mp = mpmath.mp.clone()
mp.prec = 160


def true_gamma(name, x):
    if x <= 0 and x == math.floor(x):
        return mp.nan if name == "gamma" else mp.inf
    if name == "lgamma":
        return mp.re(mp.loggamma(x))
    # Far outside every float, the digits do not matter.
    return mp.gamma(min(x, 200) if x > -400 else x % 2 - 400)


@departure("gamma", "lgamma")
def gamma_is_the_nearest_float(term, x):
    type = term.operand_types[0]
    try:
        x = float(exact(x, type) if is_exact(type) else x)
    except ValueError:  # A quoted literal that is no number.
        return NotImplemented
    return float(true_gamma(term.name, x)) if math.isfinite(x) and x != 0 else NotImplemented
