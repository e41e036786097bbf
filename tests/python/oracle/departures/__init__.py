"""Where jitform departs from DuckDB on purpose, and what it gives there instead.

Each rule covers as few rows as it can, and works out the true value by itself. The table in
docs/semantics.md lists the same departures, and test_departures.py pins each with an example.
"""

from oracle.departures import formats, gamma, numbers, spans, texts, times
from oracle.departures.floats import converts_differently, converts_to_float, float_conversion
from oracle.departures.rules import is_comparable, value
from oracle.departures.typing import has_expected_type, in_our_type, is_native

__all__ = [
    "converts_differently",
    "converts_to_float",
    "float_conversion",
    "formats",
    "gamma",
    "has_expected_type",
    "in_our_type",
    "is_comparable",
    "is_native",
    "numbers",
    "spans",
    "texts",
    "times",
    "value",
]
