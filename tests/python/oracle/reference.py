"""What a random expression must give in each row.

DuckDB evaluates one operation at a time, on the values that its operands must have. So a departure
replaces one operation's result in the rows that it covers, and all around it is still compared.
Where no departure applies, DuckDB also evaluates the expression as a whole, which checks the rules
below for where a failure counts.
"""

import dataclasses
import itertools
import re
from decimal import Decimal

import duckdb
import pyarrow as pa

from oracle import departures, duck, extensions
from oracle.departures import meeting, nanoseconds
from oracle.samples import ROWS
from oracle.terms import Cast, written
from oracle.values import FAILS, agree, exact, fitted, nearest_float, types, zone_of


class Reference:
    def __init__(self, inputs):
        """`inputs` has each column's values, and each scalar's repeated, by their names in SQL."""
        self._values = dict(inputs)
        self._departing = set()

    def can_answer(self, term):
        """Whether DuckDB takes the call, and its operands' values are within its reach."""
        if term.meaning:
            calls = [part for part in term.meaning.walk() if part.operands]
            return all(map(self.can_answer, reversed(calls)))
        if not all(map(self._is_in_reach, meeting.with_casts(term).operands + term.operands)):
            return False
        if departures.texts.outgrows_memory(term, self.values):
            return False
        if departures.spans.turns_on_microseconds(meeting.with_casts(term), self.values):
            return False
        if term.name == "date_diff" and self._overflows_the_finer_unit(term):
            return False
        if term.name == "in" and self._fails_before_a_literal(meeting.with_casts(term).operands):
            return False
        try:
            values = self.values(term)
        except duckdb.SyntaxException:
            return False  # A bad escape of LIKE, which its TRY does not catch.
        except (duckdb.BinderException, duckdb.InvalidInputException):
            # It refuses more calls of a bare NULL or a quoted literal than jitform does.
            if any(operand.is_untyped for operand in term.operands):
                return False
            raise
        # A quoted literal that is no number fails here, and DuckDB hides that beside a null.
        is_quoted = any(isinstance(operand.literal, str) for operand in term.operands)
        return not is_quoted or any(value not in (None, FAILS) for value in values)

    def _overflows_the_finer_unit(self, term):
        """DuckDB counts both times in one unit, where jitform counts each in its own."""
        return any(
            types.is_temporal(x.type)
            and self.values(cast).count(FAILS) > self.values(x).count(FAILS)
            for x, cast in zip(term.operands, meeting.with_casts(term).operands, strict=True)
        )

    def _fails_before_a_literal(self, items):
        """DuckDB is given a literal as it is, so it cannot be hidden in the rows that fail."""
        rest = itertools.dropwhile(lambda item: FAILS not in self.values(item), items[1:])
        return any(item.is_literal for item in rest)

    def _is_in_reach(self, term):
        return departures.times.is_in_reach(term, self.values)

    def values(self, term):
        if term.sql not in self._values:
            self._values[term.sql] = self._evaluate(term)
        return self._values[term.sql]

    def confirm_whole(self, term):
        """Whether DuckDB could be asked about the whole expression. If so, it has agreed."""
        wanted = self.values(term)
        parts = list(term.walk())
        # A constant that fails under TRY, as a quoted literal's cast may, can crash DuckDB.
        casts = [operand for part in parts for operand in meeting.with_casts(part).operands]
        if any(self.values(part) == [FAILS] * ROWS for part in parts + casts):
            return False
        zones = {zone_of(part.type) for part in parts} - {None}
        if (
            any(part.sql in self._departing or not departures.is_native(part) for part in parts)
            or len(zones) > 1
        ):
            return False
        leaves = [part for part in term.walk() if part.spelling is None and not part.is_literal]
        columns = {leaf.sql.lstrip("$"): (leaf.type, self.values(leaf)) for leaf in leaves}
        sql = re.sub(r"\$(?=s_)", "", term.sql)
        type, theirs = duck.evaluate(sql, columns, ROWS, *zones)
        theirs = departures.in_our_type(theirs, type, term.type)
        # It drops some failures that count here, and under these it may raise some that do not.
        may_raise = any(part.name in ("and", "or", "between", "in") for part in parts)
        for row, (whole, by_parts) in enumerate(zip(theirs, wanted, strict=True)):
            if by_parts is not FAILS and not (whole is FAILS and may_raise):
                whole = None if whole is FAILS else whole
                assert agree(whole, by_parts, term.type), (term.sql, row, whole, by_parts)
        return True

    def _evaluate(self, term):
        if term.is_literal:
            is_decimal = isinstance(term.literal, Decimal)
            return [fitted(term.literal, term.type) if is_decimal else term.literal] * ROWS
        if term.meaning:
            values = self.values(term.meaning)
            parts = term.meaning.walk()
            if any(x.sql in self._departing or not departures.is_native(x) for x in parts):
                self._departing.add(term.sql)
            return values
        written_term, term = term, meeting.with_casts(term)
        columns = [self.values(operand) for operand in term.operands]
        if meeting.compares_times(term) and term.type == pa.bool_():
            pairs = zip(columns, written_term.operands, strict=True)
            exact = [meeting.clamped(cast, x.type, self.values(x)) for cast, x in pairs]
            if exact != columns:
                self._departing.add(term.sql)
            columns = exact
        rows = list(zip(*columns, strict=True)) or [()] * ROWS
        # An operand that fails is a null to the operation, and so is every later one.
        ends = [row.index(FAILS) if FAILS in row else len(row) for row in rows]
        if term.name in ("case", "if"):
            shown = [tuple(None if x is FAILS else x for x in row) for row in rows]
        else:
            shown = [row[:n] + (None,) * (len(row) - n) for row, n in zip(rows, ends, strict=True)]
        if term.name == "nullif" and term.operands[0] is not written_term.operands[0]:
            term = dataclasses.replace(term, type=term.operands[0].type)
        results = self._apply(term, shown)
        casts = [x for x in term.operands if x not in written_term.operands]
        if any(cast.sql in self._departing for cast in casts):
            self._departing.add(term.sql)
        if term.name == "nullif":  # It gives its first operand as it was before they met.
            pairs = zip(results, self.values(written_term.operands[0]), strict=True)
            results = [result if result in (None, FAILS) else first for result, first in pairs]
        return [
            FAILS if FAILS in row and _failure_counts(term.name, row, result) else result
            for row, result in zip(rows, results, strict=True)
        ]

    def _apply(self, term, rows):
        if term.row and (not term.row.in_duckdb or term.row.name in extensions.MODELS):
            self._departing.add(term.sql)
            return extensions.evaluate(term, rows)
        ours = [departures.value(term, row) for row in rows]
        if meeting.compares_times(term):
            # Once they have one type, times are chosen and ordered as their counts are.
            counts = [pa.int64() if types.is_temporal(t) else t for t in term.operand_types]
            return self._ask(term, counts, rows)[1]
        if departures.times.is_ours_alone(term):
            self._departing.add(term.sql)
            return [None if x is NotImplemented else x for x in ours]
        type, theirs = self._ask(term, term.operand_types, rows)
        is_time = types.is_temporal(term.type)  # Whose units test_types.py checks.
        assert is_time or departures.has_expected_type(term, type), f"{term.sql}: is not {type}"
        plain = departures.in_our_type(theirs, type, term.type)
        results = self._with_exact_conversions(term, rows, plain)
        results = [nanoseconds.restored(term, *pair) for pair in zip(rows, results, strict=True)]
        results = [y if x is NotImplemented else x for x, y in zip(ours, results, strict=True)]
        if type != term.type or not all(map(agree, results, plain, [term.type] * ROWS)):
            self._departing.add(term.sql)
        return results

    def _with_exact_conversions(self, term, rows, results):
        """Asks again about the rows in which DuckDB would turn a number into another float."""
        to = departures.float_conversion(term)
        if to is None:
            return results
        converts = [departures.converts_to_float(term, i) for i in range(len(term.operands))]
        operands = list(zip(term.operand_types, converts, strict=True))
        redone = [
            any(
                does and x is not None and departures.converts_differently(term, x, type, to)
                for x, (type, does) in zip(row, operands, strict=True)
            )
            for row in rows
        ]
        if not any(redone):
            return results
        converted = [
            tuple(
                nearest_float(exact(x, type), to) if does and x is not None else x
                for x, (type, does) in zip(row, operands, strict=True)
            )
            for row in rows
        ]
        type, again = self._ask(term, [to if does else t for t, does in operands], converted)
        again = departures.in_our_type(again, type, term.type)
        if term.name == "%":  # Of decimals, a zero divisor gives a null even as a float.
            again = [None if x is None else y for x, y in zip(results, again, strict=True)]
        return [y if redo else x for x, y, redo in zip(results, again, redone, strict=True)]

    @staticmethod
    def _ask(term, operand_types, rows):
        texts, columns = [], {}
        for i, (operand, type) in enumerate(zip(term.operands, operand_types, strict=True)):
            keeps_parts = operand.is_interval and term.name in ("+", "-", "time_bucket")
            if (operand.is_literal or keeps_parts) and type == operand.type:
                texts.append(operand.sql)
            else:
                texts.append(f"x{i}")
                columns[f"x{i}"] = type, [row[i] for row in rows]
        if isinstance(term.spelling, Cast):
            sql = f"{term.spelling.keyword}({texts[0]} AS {duck.name_of(term.type)})"
        else:
            # Of a zoned time, DuckDB has `+` and `-` but not their other spellings.
            is_zoned = any(map(zone_of, operand_types))
            sql = written(term.name if is_zoned else term.spelling, texts)
        zone = departures.times.zone_for(term)
        return duck.evaluate(
            sql, columns, ROWS, zone, whole_days=term.name not in ("+", "-", "*", "/")
        )


def _failure_counts(name, operands, result):
    """Whether a row fails with one of its operands, given its result with nulls in their place."""
    if name in ("case", "if"):
        for condition, value in zip(operands[::2], operands[1::2], strict=False):
            if condition is FAILS or condition:
                return FAILS in (condition, value)
        return len(operands) % 2 == 1 and operands[-1] is FAILS
    earlier = operands[: operands.index(FAILS)]
    if name in ("and", "between"):
        return len(earlier) < len(operands) - 1 or result is not False
    if name in ("or", "in"):
        return not earlier or result is not True
    if name in ("coalesce", "ifnull"):
        return all(x is None for x in earlier)
    return (
        operands[0] is FAILS
        if name in extensions.TAKE_A_TYPE
        else name not in ("try", "typeof", "pg_typeof")
    )
