"""What the 22 TPC-H queries compute on single rows, with the specification's validation parameters.

Left out are join conditions, and all that is computed from an aggregate. A bare column is left out
too, since the filters pass every column through.
"""

REVENUE = "l_extendedprice * (1 - l_discount)"


def _within(column, start, interval):
    return f"{column} >= DATE '{start}' AND {column} < DATE '{start}' + INTERVAL {interval}"


def _q19_part(brand, containers, size):
    names = ", ".join(f"'{name}'" for name in containers)
    return f"p_brand = 'Brand#{brand}' AND p_container IN ({names}) AND p_size BETWEEN 1 AND {size}"


def _q19_line(quantity):
    return (
        f"l_quantity >= {quantity} AND l_quantity <= {quantity} + 10 AND "
        "l_shipmode IN ('AIR', 'AIR REG') AND l_shipinstruct = 'DELIVER IN PERSON'"
    )


_Q19_PARTS = [
    _q19_part(12, ["SM CASE", "SM BOX", "SM PACK", "SM PKG"], 5),
    _q19_part(23, ["MED BAG", "MED BOX", "MED PKG", "MED PACK"], 10),
    _q19_part(34, ["LG CASE", "LG BOX", "LG PACK", "LG PKG"], 15),
]
_Q19_LINES = [_q19_line(quantity) for quantity in (1, 10, 20)]
_Q22_CODES = "substring(c_phone FROM 1 FOR 2) IN ('13', '31', '23', '29', '30', '18', '17')"

PROJECTIONS = {
    "lineitem": {
        "revenue": REVENUE,  # Of Q1, 3, 5, 7, 8, 10, 14, 15 and 19.
        "q1 charge": f"{REVENUE} * (1 + l_tax)",
        "q6": "l_extendedprice * l_discount",
        "q7": "extract(year FROM l_shipdate)",
    },
    "orders": {
        "q8 q9": "extract(year FROM o_orderdate)",
        "q12 high": "CASE WHEN o_orderpriority = '1-URGENT' OR o_orderpriority = '2-HIGH' "
        "THEN 1 ELSE 0 END",
        "q12 low": "CASE WHEN o_orderpriority <> '1-URGENT' AND o_orderpriority <> '2-HIGH' "
        "THEN 1 ELSE 0 END",
    },
    "partsupp": {"q11": "ps_supplycost * ps_availqty"},
    "customer": {"q22": "substring(c_phone FROM 1 FOR 2)"},
    "joined": {
        "q8": f"CASE WHEN n_name = 'BRAZIL' THEN {REVENUE} ELSE 0 END",
        "q9": f"{REVENUE} - ps_supplycost * l_quantity",
        "q14": f"CASE WHEN p_type LIKE 'PROMO%' THEN {REVENUE} ELSE 0 END",
    },
}
"""By table. `joined` is each line item with its part, and its supplier's price and nation."""

UNCAPPED_DIGITS = {
    ("lineitem", "revenue"): 15 + 16,
    ("lineitem", "q1 charge"): min(15 + 16 + 16, 38),
    ("lineitem", "q6"): 15 + 15,
    ("partsupp", "q11"): 15 + 10,
    ("joined", "q8"): 15 + 16,
    ("joined", "q9"): 15 + 16 + 1,
    ("joined", "q14"): 15 + 16,
}
"""The precision of each decimal that DuckDB caps at 18 digits, which jitform does not."""

FILTERS = {
    "lineitem": {
        "q1": "l_shipdate <= DATE '1998-12-01' - INTERVAL '90' DAY",
        "q3": "l_shipdate > DATE '1995-03-15'",
        "q4": "l_commitdate < l_receiptdate",
        "q6": _within("l_shipdate", "1994-01-01", "'1' YEAR")
        + " AND l_discount BETWEEN 0.06 - 0.01 AND 0.06 + 0.01 AND l_quantity < 24",
        "q7": "l_shipdate BETWEEN DATE '1995-01-01' AND DATE '1996-12-31'",
        "q10": "l_returnflag = 'R'",
        "q12": "l_shipmode IN ('MAIL', 'SHIP') AND l_commitdate < l_receiptdate AND "
        "l_shipdate < l_commitdate AND " + _within("l_receiptdate", "1994-01-01", "'1' YEAR"),
        "q14": _within("l_shipdate", "1995-09-01", "'1' MONTH"),
        "q15": _within("l_shipdate", "1996-01-01", "'3' MONTH"),
        "q19": " OR ".join(f"({line})" for line in _Q19_LINES),
        "q20": _within("l_shipdate", "1994-01-01", "'1' YEAR"),
        "q21": "l_receiptdate > l_commitdate",
    },
    "orders": {
        "q3": "o_orderdate < DATE '1995-03-15'",
        "q4": _within("o_orderdate", "1993-07-01", "'3' MONTH"),
        "q5": _within("o_orderdate", "1994-01-01", "'1' YEAR"),
        "q8": "o_orderdate BETWEEN DATE '1995-01-01' AND DATE '1996-12-31'",
        "q10": _within("o_orderdate", "1993-10-01", "'3' MONTH"),
        "q13": "o_comment NOT LIKE '%special%requests%'",
        "q21": "o_orderstatus = 'F'",
    },
    "part": {
        "q2": "p_size = 15 AND p_type LIKE '%BRASS'",
        "q8": "p_type = 'ECONOMY ANODIZED STEEL'",
        "q9": "p_name LIKE '%green%'",
        "q16": "p_brand <> 'Brand#45' AND p_type NOT LIKE 'MEDIUM POLISHED%' AND "
        "p_size IN (49, 14, 23, 45, 19, 3, 36, 9)",
        "q17": "p_brand = 'Brand#23' AND p_container = 'MED BOX'",
        "q19": " OR ".join(f"({part})" for part in _Q19_PARTS),
        "q20": "p_name LIKE 'forest%'",
    },
    "customer": {
        "q3": "c_mktsegment = 'BUILDING'",
        "q22": _Q22_CODES,
        "q22 in credit": f"c_acctbal > 0.00 AND {_Q22_CODES}",
    },
    "supplier": {"q16": "s_comment LIKE '%Customer%Complaints%'"},
    "nation": {
        "q7": "n_name = 'FRANCE' OR n_name = 'GERMANY'",
        "q11": "n_name = 'GERMANY'",
        "q20": "n_name = 'CANADA'",
        "q21": "n_name = 'SAUDI ARABIA'",
    },
    "region": {"q2": "r_name = 'EUROPE'", "q5": "r_name = 'ASIA'", "q8": "r_name = 'AMERICA'"},
    "joined": {
        "q19": " OR ".join(
            f"({part} AND {line})" for part, line in zip(_Q19_PARTS, _Q19_LINES, strict=True)
        )
    },
}
"""Q18 has none, and no projection: its one condition is on a sum."""
