"""Expression trees, which can be written as SQL and bound through the builder."""

import functools
import math
import re
from dataclasses import dataclass, field
from decimal import Decimal

import jitform as jf
import pyarrow as pa

from oracle import nested_terms
from oracle.macros import FORMULAS
from oracle.values import INTERVAL, family, logical_type, types

# fmt: off
SQL_TYPES = {
    pa.bool_(): "BOOLEAN", pa.float32(): "FLOAT", pa.float64(): "DOUBLE",
    pa.int8(): "TINYINT", pa.int16(): "SMALLINT", pa.int32(): "INTEGER", pa.int64(): "BIGINT",
    pa.uint8(): "UTINYINT", pa.uint16(): "USMALLINT", pa.uint32(): "UINTEGER",
    pa.uint64(): "UBIGINT", pa.string(): "VARCHAR", pa.binary(): "BLOB", pa.date32(): "DATE",
    pa.date64(): "DATE64",
    pa.time64("us"): "TIME", pa.timestamp("s"): "TIMESTAMP_S", pa.timestamp("ms"): "TIMESTAMP_MS",
    pa.timestamp("us"): "TIMESTAMP", pa.timestamp("ns"): "TIMESTAMP_NS",
    INTERVAL: "INTERVAL", pa.uuid(): "UUID",
}
# fmt: on

# Operations that SQL writes with keywords. `{rest}` is every operand after the first.
KEYWORD_FORMS = {
    "and": "{0} AND {1}",
    "or": "{0} OR {1}",
    "not": "NOT {0}",
    "between": "{0} BETWEEN {1} AND {2}",
    "in": "{0} IN ({rest})",
    "like": "{0} LIKE {1}",
    "ilike": "{0} ILIKE {1}",
    "glob": "{0} GLOB {1}",
    "interval": "INTERVAL {0}",
}


@dataclass(frozen=True)
class Cast:
    """What stands for a spelling in a cast."""

    to: pa.DataType
    keyword: str = "CAST"


@dataclass(eq=False)
class Term:
    sql: str
    type: pa.DataType
    expr: jf.Expr = field(repr=False)
    """Usable only in the trace that made it."""
    spelling: str | Cast | None = None
    operands: tuple["Term", ...] = ()
    row: jf.Operation | None = None
    """The row of the operation table that took the operands, unless it was an unlisted shortcut."""
    is_literal: bool = False
    literal: object = None
    is_interval: bool = False
    """A duration that keeps its days and hours apart."""
    meaning: "Term | None" = None
    """For a macro, its formula on these operands."""

    @functools.cached_property
    def name(self):
        """The usual spelling of its operation, or "" for a leaf."""
        if isinstance(self.spelling, Cast):
            return "cast"
        rows = [self.row] if self.row else rows_taking(self.spelling, len(self.operands))
        return rows[0].spellings[0] if rows else ""

    @property
    def is_exact(self):
        """Whether its every bit is known, so that it can be an operand."""
        return self.row is None or self.row.is_exact

    @property
    def is_untyped(self):
        return types.is_null(self.type) or isinstance(self.literal, str)

    @functools.cached_property
    def family(self):
        return family(self.type)

    @functools.cached_property
    def operand_types(self):
        return [operand.type for operand in self.operands]

    def walk(self):
        yield self
        for operand in self.operands:
            yield from operand.walk()


def bound(sql, expr, **rest):
    return Term(sql, logical_type(expr.type), expr, **rest)


def traced(schema, scalars, work):
    """What `work(inputs)` returns, where it can make terms. Nothing is compiled."""
    results = []

    def select(inputs):
        results.append(work(inputs))
        return {"unused": 0}

    jf.infer_schema(schema, select, scalars=scalars, limits={"nodes": 10**7})
    return results[0]


@functools.cache
def rows_taking(spelling, count):
    return [
        row
        for row in jf.operations()
        if spelling in row.spellings and row.min_arguments <= count <= row.max_arguments
        if row.name not in nested_terms.ROWS
    ]


def literal(value):
    if isinstance(value, str):
        sql = "'" + value.replace("'", "''") + "'"
    elif isinstance(value, float):
        assert math.isfinite(value)
        sql = repr(value) if "e" in repr(value) else f"{value}e0"
    else:
        sql = "NULL" if value is None else f"{value:f}" if type(value) is Decimal else str(value)
    sql = f"({sql})" if sql.startswith("-") else sql
    return bound(sql, jf.literal(value), is_literal=True, literal=value)


def apply(spelling, operands):
    """The operation on those terms, or None if the type checker refuses them."""
    exprs = [operand.expr for operand in operands]
    try:
        if isinstance(spelling, Cast):
            convert = exprs[0].cast if spelling.keyword == "CAST" else exprs[0].try_cast
            expr = convert(spelling.to)
        else:
            expr = jf.call(spelling, *exprs)
    except jf.Error as error:
        assert error.code != "internal", error
        return None
    if not isinstance(expr, jf.Expr):  # It has several results.
        return None
    sql = written(spelling, [operand.sql for operand in operands])
    rows = rows_taking("cast" if isinstance(spelling, Cast) else spelling, len(operands))
    # Sugar leaves no node of its own, so it is known by the absence of the other rows.
    rows = [row for row in rows if row.name == expr.primitive] or [r for r in rows if r.is_sugar]
    meaning = (
        _filled(FORMULAS[rows[0].name], operands) if rows and rows[0].name in FORMULAS else None
    )
    if spelling == "cast_to_type":
        meaning = apply(Cast(operands[1].type), operands[:1])
    return bound(
        sql,
        expr,
        spelling=spelling,
        operands=tuple(operands),
        row=next(iter(rows), None),
        is_interval=types.is_duration(expr.type) and expr.primitive == "constant",
        meaning=meaning,
    )


def _filled(formula, operands):
    if isinstance(formula, tuple):
        return apply(formula[0], [_filled(part, operands) for part in formula[1:]])
    return operands["xyz".index(formula)] if isinstance(formula, str) else literal(formula)


def implicit_cast(operand, to):
    """A term that only the reference evaluates."""
    if operand.type == to:
        return operand
    return Term(written(Cast(to), [operand.sql]), to, None, Cast(to), (operand,))


def sql_type(type):
    if types.is_decimal(type):
        return f"DECIMAL({type.precision}, {type.scale})"
    return SQL_TYPES.get(type, str(type))  # jitform reads Arrow's names too.


def written(spelling, operands):
    """SQL that both jitform and DuckDB read, in parentheses unless it is a call."""
    if isinstance(spelling, Cast):
        return f"{spelling.keyword}({operands[0]} AS {sql_type(spelling.to)})"
    if spelling == "case":
        pairs = zip(operands[::2], operands[1::2], strict=False)
        otherwise = f" ELSE {operands[-1]}" if len(operands) % 2 else ""
        return f"CASE {' '.join(f'WHEN {c} THEN {v}' for c, v in pairs)}{otherwise} END"
    if spelling.endswith("like_escape") and len(operands) == 2:
        spelling = spelling.removesuffix("_escape")
    if spelling in KEYWORD_FORMS:
        escape = f" ESCAPE {operands[2]}" if "like" in spelling and len(operands) == 3 else ""
        return (
            f"({KEYWORD_FORMS[spelling].format(*operands, rest=', '.join(operands[1:]))}{escape})"
        )
    if spelling == "->":
        return f"({operands[0]} -> ({operands[1]}))"  # Or a column would start a lambda.
    if spelling.startswith("is "):
        return f"({' '.join([operands[0], spelling.upper(), *operands[1:]])})"
    if re.fullmatch(r"\w+", spelling):
        return f"{spelling}({', '.join(operands)})"
    return f"({' '.join([*operands[:-1], spelling, operands[-1]])})"
