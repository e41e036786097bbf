"""Compiles drawn expressions for awkward layouts, and compares each run with the reference."""

from dataclasses import dataclass

import jitform as jf
import pyarrow as pa
import pytest

from oracle import layouts
from oracle.generator import COLUMNS, SCALARS
from oracle.samples import ROWS
from oracle.terms import Term
from oracle.values import FAILS, agree, logical_type, read, to_array, types

LENGTHS = [0, 1, 63, 64, 65, 128, 131, ROWS]
SINGLE_FAILURES = 12


@dataclass
class Output:
    sql: str
    term: Term
    wanted: list
    pick: int | None = None
    """If set, the output is null unless the run's `$pick` has this value."""


class Trial:
    def __init__(self, random, reference, outputs, condition=None):
        self.random, self.reference, self.outputs = random, reference, outputs
        self.kept = reference.values(condition) if condition else [True] * ROWS
        roots = [output.term for output in outputs] + ([condition] if condition else [])
        self.leaves = {part.sql: part for root in roots for part in root.walk()}
        self.schema = pa.schema(
            [
                field.with_type(layouts.random_layout(random, field.type))
                for field in COLUMNS
                if field.name in self.leaves
            ]
            or [("unused", pa.null())]
        )
        self.scalars = {
            field.name: to_array(self._input(f"${field.name}")[:1], field.type)[0]
            for field in SCALARS
            if f"${field.name}" in self.leaves
        }
        select = ",\n".join(f"{output.sql} AS out{i}" for i, output in enumerate(outputs))
        where = condition and condition.sql
        self.about = f"select:\n{select}\nwhere: {where}\n{self.schema}\n{self.scalars}"
        scalars = {name: value.type for name, value in self.scalars.items()} | {"pick": pa.int32()}
        self.program = jf.TransformProgram(self.schema, select, where, scalars=scalars)
        for output, field in zip(outputs, self.program.output_schema, strict=True):
            # As in DuckDB, a computed output that can only be null is an int32.
            is_untyped = types.is_null(output.term.type) and output.sql not in COLUMNS.names
            wanted = pa.int32() if is_untyped else output.term.type
            assert logical_type(field.type) == wanted, output.sql

    def check_lengths(self):
        """Batches of each length, from the rows that do not fail."""
        passing = [row for row in range(ROWS) if not self._fails(row, None)]
        for length in LENGTHS if passing else [0]:
            rows = (passing * ROWS)[self.random.randrange(len(passing) + 1) :][:length]
            self._check(self._batch(passing if length == ROWS else rows), None)

    def check_failures(self, pick=None):
        """The lowest failing row is named, both early in a batch and after whole blocks."""
        failing = [row for row in range(ROWS) if self._fails(row, pick)]
        passing = [row for row in range(ROWS) if row not in failing]
        self.random.shuffle(failing)
        rows = passing + failing + passing[:70]
        batch, _ = self._batch(rows)
        last = len(passing) + len(failing)
        windows = [(0, len(rows)), (0, len(passing)), (max(len(passing) - 3, 0), len(rows))]
        windows += [(i, i + 1) for i in range(len(passing), last)[:SINGLE_FAILURES]]
        windows += [(max(last - 1, 0), len(rows))]
        for start, end in windows:
            self._check((batch[start:end], rows[start:end]), pick)

    def _input(self, name):
        return self.reference.values(self.leaves[name]) if name in self.leaves else [None] * ROWS

    def _batch(self, rows):
        arrays = []
        for field in self.schema:
            values = self._input(field.name)
            offset = self.random.choice([0, 0, 1, 7, 8, 63, 69])
            arrays.append(layouts.build(self.random, [values[i] for i in rows], field.type, offset))
        return pa.RecordBatch.from_arrays(arrays, schema=self.schema), rows

    def _fails(self, row, pick):
        if self.kept[row] is not True:
            return self.kept[row] is FAILS
        return any(out.wanted[row] is FAILS for out in self.outputs if out.pick in (None, pick))

    def _check(self, batch_and_rows, pick):
        batch, rows = batch_and_rows
        first = next((i for i, row in enumerate(rows) if self._fails(row, pick)), None)
        try:
            result = self.program.run(batch, pick=pick, **self.scalars)
        except jf.Error as error:
            assert error.code in ("overflow", "invalid_value"), f"{error}\n{self.about}"
            assert error.row == first, f"{error}\n{self._row(rows[error.row])}\n{self.about}"
            return
        if first is not None:
            pytest.fail(f"with pick={pick}, {self._row(rows[first])} must fail\n{self.about}")
        for column in result.columns:
            # As in DuckDB a day ends at 24:00:00, where Arrow's last time is a tick earlier.
            column.validate(full=not types.is_time(column.type))
        rows = [row for row in rows if self.kept[row]]
        assert len(result) == len(rows), self.about
        for output, column in zip(self.outputs, result.columns, strict=True):
            if output.pick not in (None, pick):
                assert column.null_count == len(rows), self.about
                continue
            term = output.term
            ulps = 0 if term.is_exact else 2
            for row, ours in zip(rows, read(column), strict=True):
                if not agree(ours, output.wanted[row], term.type, ulps):
                    pytest.fail(
                        f"{output.sql} is {ours!r}, and should be {output.wanted[row]!r}, for "
                        f"{self._row(row, term)} in a batch of {len(batch)}\n{self.about}"
                    )

    def _row(self, row, term=None):
        parts = term.walk() if term else self.leaves.values()
        return {part.sql: self.reference.values(part)[row] for part in parts if not part.spelling}
