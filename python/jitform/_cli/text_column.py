"""Types a column of text by the first form that fits all of its values. With none, it is text."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from jitform._cli.digits import DOUBTFUL, Digits, may_round
from jitform._cli.forms import COMMA, NULL_WORDS, POINT, as_lines, forms_for, matching
from jitform._cli.request import Parts, Request

_AMOUNT = r"-?\p{Sc} ?-?[\d.,]+|-?[\d.,]+ ?[\p{Sc}%]"
_NUMBERS = (pa.int64(), pa.decimal128(38, 0), pa.float64())


class Column:
    """Is shown every batch with `observe`, then settles, and then reads them."""

    def __init__(self, name: str, declared: pa.Field | None, request: Request) -> None:
        self.name, self.request = name, request
        self.declared = None if declared is None else declared.type
        self.forms = forms_for(self.declared, request.options.decimal, request.options.date_order)
        self.null_words = pa.array(NULL_WORDS if self.forms else [], pa.string())
        self.type = pa.null()
        self.is_doubtful = False
        self._words: set[str] = set()
        self._met: set[str] = set()
        self._rows = self._count = 0
        self._example = ""

    @classmethod
    def for_needed(cls, names: list[str], request: Request) -> dict[int, Self]:
        declared = request.declared(names)
        return {i: cls(names[i], declared.get(i), request) for i in request.needed(names)}

    def observe(self, texts: pa.Array) -> None:
        if texts.null_count < len(texts):
            self.type = pa.string()
        # A form that came through with a first one that needs no rewriting takes all that it takes.
        first = self.forms[0] if self.forms and self._count else None
        vouches = first is not None and not first.rewrites and first.fits(texts.drop_null())
        if self.forms and not vouches and (is_word := pc.is_in(texts, self.null_words)).true_count:
            self._words.update(texts.filter(is_word).unique().to_pylist())
            self.observe(pc.if_else(is_word, None, texts))
            return
        if self.forms and texts.null_count < len(texts):
            self._narrow(texts, vouches)
        self._rows += len(texts)
        self._count += len(texts) - texts.null_count

    def _narrow(self, texts: pa.Array, vouches: bool) -> None:
        values, first = texts.drop_null(), self.forms[0]
        forms = [
            form
            for form in self.forms
            if (vouches and first.convention in ("", form.convention))
            or (form.fits(values[:8]) and form.fits(values))
        ]
        if not forms:
            self._report_misfit(texts)
        self.forms = forms
        for first in forms[:1]:
            patterns = {*first.needs, *[".*,.*"] * (first.convention == COMMA)} - self._met
            self._met.update(p for p in patterns if matching(values, p).true_count)
            if first.convention and not self._example:
                marked = values.filter(matching(values, r"\D?\d*[-/.,]\d.*"))
                self._example = marked[0].as_py() if len(marked) else ""
            if first.type in _NUMBERS and not self.is_doubtful and may_round(values):
                found = pc.match_substring_regex(as_lines(first.rewritten(values)), DOUBTFUL)
                self.is_doubtful = found.true_count > 0

    def _rivals(self) -> set[str]:
        """The conventions under which the values can be read, where that makes a difference."""
        matters = self._example and self.forms and self.forms[0].convention
        return {form.convention for form in self.forms if matters and form.convention}

    def proof(self) -> set[str]:
        """The convention that it shows, if any. Points in 1.234.567 do not show a decimal comma."""
        rivals = self._rivals()
        is_weak = rivals == {COMMA} and ".*,.*" not in self._met and self.declared is None
        return set() if len(rivals) > 1 or is_weak else rivals

    def settle(self, proven: set[str], delimiter: str) -> None:
        forms, rivals = self.forms, self._rivals()
        holds = f"column `{self.name}` has values like {self._example!r}"
        if len(rivals) > 1:
            # 1.234 is what it seems, unless the file hints at decimal commas.
            hints = delimiter == ";" or (delimiter != "," and COMMA in proven)
            if len(chosen := rivals & proven if forms[0].remark or hints else {POINT}) != 1:
                raise self.request.refusal(
                    f"{holds}, which can be read in two ways. Pass {' or '.join(sorted(rivals))}, "
                    "or declare it VARCHAR in --schema"
                )
            forms = [replace(form, needs=()) for form in forms if form.convention in chosen]
        self.forms = [f for f in forms[:1] if self._met.issuperset(f.needs) and self._count]
        is_comma = self.forms and forms[0].convention == COMMA and not self.request.options.decimal
        if is_comma and (delimiter == "," or COMMA not in proven):
            if self.declared is not None:
                raise self.request.refusal(f"{holds}. Pass {COMMA} if that is its decimal mark")
            self.request.note(f"{holds}, and is kept as text. {COMMA} reads them as numbers")
            self.forms = []
        if self.declared is not None:
            self.forms = self.forms or forms[:1]
        for form in self.forms:
            self.type = form.type
            if form.remark:
                self.request.note(f"`{self.name}`: read as {form.remark}")
        if words := ", ".join(sorted(self._words - {""})):
            fate = "read as null" if self.forms else "kept as text. --null makes a value null"
            self.request.note(f"`{self.name}`: {words} is {fate}")
        self.is_doubtful &= self.declared is None and self.type == pa.float64()

    def values(self, texts: pa.Array) -> pa.Array:
        return pc.if_else(pc.is_in(texts, self.null_words), None, texts) if self._words else texts

    def read(self, texts: pa.Array) -> pa.Array:
        if not self.forms:
            return pa.nulls(len(texts)) if self.type == pa.null() else texts
        with self.request.blaming(f"column `{self.name}` as {self.type}"):
            return replace(self.forms[0], type=self.type).read(self.values(texts))

    def _report_misfit(self, values: pa.Array) -> None:
        """Names the value that spoils the form that came nearest."""
        hits = {form: matching(values[:1000], form.pattern).true_count for form in self.forms}
        best = max(hits, key=hits.__getitem__)
        present = values.drop_null()
        n = bisect_left(range(len(present)), True, key=lambda i: not best.fits(present[: i + 1]))
        value = present[n].as_py()
        row = values.index(value).as_py()
        place = f"row {self._rows + row + 1} of column `{self.name}` holds {value[:60]!r}"
        if self.declared is not None:
            raise self.request.refusal(f"{place}, which is not a value of {self.declared}")
        misses = len(values[:1000].drop_null()) - hits[best]
        if self._count + hits[best] >= misses and not best.needs:
            remedy = "--schema declares a type, and --null makes a value null"
            self.request.note(f"{place}, so the column is text and not {best.type}. {remedy}")
        elif matching(values[:1000], _AMOUNT).true_count >= misses:
            self.request.note(f"{place}, so the column is text. A number cannot carry its unit")


def settle(columns: dict[int, Column], scan: Callable[[], Parts], delimiter: str) -> None:
    """`scan` starts a pass over their texts. Only long numbers among fractions need a second."""
    for _, arrays in scan():
        for i, column in columns.items():
            column.observe(arrays[i])
    proven = {convention for column in columns.values() for convention in column.proof()}
    for column in columns.values():
        column.settle(proven, delimiter)
    digits = {i: Digits() for i, column in columns.items() if column.is_doubtful}
    for _, arrays in scan() if digits else ():
        for i, found in digits.items():
            texts = columns[i].values(arrays[i]).drop_null().unique()
            found.add(columns[i].forms[0].rewritten(texts).to_pylist())
    for i, found in digits.items():
        columns[i].type = found.type(columns[i].name, columns[i].request)


def read(columns: dict[int, Column], parts: Parts) -> Parts:
    for rows, arrays in parts:
        yield rows, arrays | {i: column.read(arrays[i]) for i, column in columns.items()}
