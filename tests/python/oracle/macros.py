"""The functions that DuckDB defines as formulas. The reference works each out from its parts, so
that their departures apply. In a formula, a tuple is a call and a string is a parameter."""

FLOORED = ("floor", ("/", "x", "y"))
SCALED = ("*", ("abs", "x"), ("pow", 10, ("+", "y", 1)))

FORMULAS = {
    "date_add": ("+", "x", "y"),
    "days_in_month": ("day", ("last_day", "x")),
    "fdiv": FLOORED,
    "fmod": ("-", "x", ("*", "y", FLOORED)),
    "not_ilike_escape": ("not", ("ilike", "x", "y", "z")),
    "not_like_escape": ("not", ("like", "x", "y", "z")),
    "round_even": (
        "if",
        ("=", ("%", SCALED, 10), 5),
        ("*", ("round", ("/", "x", 2), "y"), 2),
        ("round", "x", "y"),
    ),
}
