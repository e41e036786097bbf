"""Types a column of text by the first form that fits all of its values. With none, it is text."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from jitform._cli.digits import Digits, has_changed
from jitform._cli.forms import COMMA, NULL_WORDS, POINT, Form, forms_for, matching
from jitform._cli.request import Request

_AMOUNT = r"-?\p{Sc} ?-?[\d.,]+|-?[\d.,]+ ?[\p{Sc}%]"
_HAS_MARK = r".*(?:[.,]|\d[-/])\d.*"
_NUMBERS = (pa.int64(), pa.decimal128(38, 0), pa.float64())


class Column:
    """Is shown every batch, then settles, and then reads them. `only` limits what is inferred."""

    def __init__(
        self, name: str, declared: pa.DataType, request: Request, only: list[Form] | None = None
    ) -> None:
        self.name, self.declared, self.request, self.type = name, declared, request, pa.null()
        self.forms = forms_for(declared, request.options.decimal, request.options.date_order)
        self.null_words = pa.array(NULL_WORDS)
        if only and declared is None:
            self.forms, self.null_words = only, self.null_words[:0]
        self.words: set[str] = set()  # The null words that it holds.
        self.may_round = self._has_values = self._has_one_reading = False
        self._example = ""  # A value whose reading may depend on a convention.

    def usual(self, any_value: str) -> str:
        """A pattern for values that would teach it nothing, if there is one."""
        if not self.forms:
            return any_value if self.type == pa.string() else ""
        return self.forms[0].usual if self._has_one_reading else ""

    def observe(self, texts: pa.Array, rows_before: int) -> None:
        if len(values := texts.drop_null()):
            self.type = pa.string()
        if not (forms := self.forms):
            return
        self.words.update(values.filter(pc.is_in(values, self.null_words)).to_pylist())
        if not len(values := self.values(values).drop_null()):
            return
        # Whatever a plain form takes, the forms that have come through with it take too.
        if not (self._has_one_reading and forms[0].is_plain() and forms[0].fits(values)):
            forms = [form for form in forms if form.fits(values[:8]) and form.fits(values)]
            if not self._example:
                self._example = "".join(values.filter(matching(values, _HAS_MARK))[:1].to_pylist())
        if not forms:
            self._report_misfit(values, texts, rows_before)
        self.forms, self._has_values = forms, True
        self._has_one_reading = len(self._conventions()) < 2
        if forms and forms[0].type in _NUMBERS and self.declared is None:
            self.may_round = self.may_round or has_changed(forms[0].rewritten(values))

    def _report_misfit(self, values: pa.Array, texts: pa.Array, rows_before: int) -> None:
        """Names the value that spoils the form that came nearest."""
        sample = values[:1000]
        hits = {form: matching(sample, form.pattern).true_count for form in self.forms}
        best = max(hits, key=hits.__getitem__)
        n = bisect_left(range(len(values)), True, key=lambda i: not best.fits(values[: i + 1]))
        row, misses = rows_before + texts.index(values[n]).as_py() + 1, len(sample) - hits[best]
        place = f"row {row} of column `{self.name}` holds {values[n].as_py()[:60]!r}"
        if self.declared is not None:
            raise self.request.refusal(f"{place}, which is not a value of {self.declared}")
        if (self._has_values or hits[best] >= misses) and best.type != pa.string():
            remedy = "--schema declares a type, and --null makes a value null"
            self.request.note(f"{place}, so the column is text and not {best.type}. {remedy}")
        elif matching(sample, _AMOUNT).true_count >= misses:
            self.request.note(f"{place}, so the column is text. A number cannot carry its unit")

    def _conventions(self) -> set[str]:
        """Those under which the values can be read, unless the first form needs none."""
        return {form.convention for form in self.forms if self.forms[0].convention} - {""}

    def proof(self) -> set[str]:
        """The convention that it shows, if any. Points in 1.234.567 do not show a decimal comma."""
        if not self._example or len(shown := self._conventions()) != 1:
            return set()
        is_whole = self.forms[0].type == pa.int64() and self.declared is None
        return shown - {COMMA} if is_whole else shown

    def settle(self, proven: set[str], delimiter: str) -> None:
        forms, rivals, request = self.forms, self._conventions(), self.request
        holds = f"column `{self.name}` has values like {self._example!r}"
        has_commas = request.options.decimal == "," or (delimiter != "," and COMMA in proven)
        if len(rivals) > 1 and self._example:
            # 1.234 is what it seems, unless the file hints at decimal commas.
            is_open = forms[0].remark or has_commas or delimiter == ";"
            if len(chosen := rivals & proven if is_open else {POINT}) != 1:
                remedy = f"Pass {' or '.join(sorted(rivals))}, or declare it VARCHAR in --schema"
                raise request.refusal(f"{holds}, which can be read in two ways. {remedy}")
            forms = [form for form in forms if form.convention in chosen]
        self.forms = forms[:1] if self._has_values or self.declared is not None else []
        if COMMA in self._conventions() and not has_commas:
            if self.declared is not None:
                raise request.refusal(f"{holds}. Pass {COMMA} if that is its decimal mark")
            request.note(f"{holds}, and is kept as text. {COMMA} reads them as numbers")
            self.forms = []
        for form in self.forms:
            self.type = form.type
            if form.remark:
                request.note(f"`{self.name}`: read as {form.remark}")
        if words := ", ".join(sorted(self.words - {""})):
            is_text = self.type == pa.string()
            fate = "kept as text. --null makes a value null" if is_text else "read as null"
            request.note(f"`{self.name}`: {words} is {fate}")

    def values(self, texts: pa.Array) -> pa.Array:
        return pc.if_else(pc.is_in(texts, self.null_words), None, texts) if self.words else texts

    def read(self, texts: pa.Array) -> pa.Array:
        if not self.forms or texts.type == self.type:
            return texts
        with self.request.blaming(f"column `{self.name}` as {self.type}"):
            return replace(self.forms[0], type=self.type).read(self.values(texts))


Scan = Callable[[dict[str, pa.DataType] | None], Iterator[pa.RecordBatch]]
"""Starts a pass over the texts. The last is given the types to which it may itself convert."""


def settle(columns: list[Column], scan: Scan, delimiter: str = ",") -> Iterator[pa.RecordBatch]:
    """Gives each column its type now, and returns a pass that reads the values."""
    rows = 0
    for part in scan(None):
        for column in columns:
            if part.schema.get_field_index(column.name) >= 0:
                column.observe(part[column.name], rows)
        rows += len(part)
    proven = {convention for column in columns for convention in column.proof()}
    for column in columns:
        column.settle(proven, delimiter)
    digits = {c: Digits() for c in columns if c.may_round and c.type == pa.float64()}
    for part in scan(None) if digits else ():
        for c, found in digits.items():
            for text in c.forms[0].rewritten(c.values(part[c.name]).drop_null()).to_pylist():
                found.add(text)
    for column, found in digits.items():
        column.type = found.type(column.name, column.request)

    def read(part: pa.RecordBatch) -> pa.RecordBatch:
        for column in columns:
            place = part.schema.get_field_index(column.name)
            part = part.set_column(place, column.name, column.read(part[place]))
        return part

    plain = [c for c in columns if c.forms and c.forms[0].is_plain() and not c.words]
    return map(read, scan({c.name: c.type for c in plain if c.type != pa.bool_()}))
