"""Settles a CSV column's type from all of its values, and then reads them in that type."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from jitform.cli.digits import SURE_DIGITS, are_doubtful
from jitform.cli.forms import NULL_WORDS, NUMBERS, Form, forms_for, matching
from jitform.cli.request import Request

_AMOUNT = r"-?\p{Sc} ?-?[\d.,]+|-?[\d.,]+ ?[\p{Sc}%]"
_CHOICES = {"decimal": "--decimal . or --decimal ,", "date_order": "--date-order dmy or mdy"}


class Column:
    """Is shown every batch with `observe`, then settles, and then reads them."""

    def __init__(self, name: str, declared: pa.Field | None, request: Request) -> None:
        self.name = name
        self._declared = declared
        self._request = request
        given = vars(request.options)
        self._forms = [
            form
            for form in forms_for(None if declared is None else declared.type)
            if not form.convention or given[form.convention[0]] in (None, form.convention[1])
        ]
        self._unmet = {pattern for form in self._forms for pattern in form.needs}
        self._null_words: set[str] = set()
        self._count = 0
        self._example = ""
        self._form: Form | None = None
        self._is_long = self._is_doubtful = False

    def observe(self, texts: pa.Array, rows_before: int) -> None:
        if self._declared is not None and _is_text(self._declared.type):
            return
        is_word = _is_null_word(texts)
        self._null_words.update(texts.filter(is_word).unique().to_pylist())
        if not self._forms:
            return
        values = pc.if_else(is_word, None, texts)
        present = values.drop_null()
        if len(present) == 0:
            return
        if self._forms[0] is NUMBERS[0] and NUMBERS[0].fits(present):
            fitting = [form for form in self._forms if form in NUMBERS]  # All take whole numbers.
        else:
            fitting = [
                form for form in self._forms if form.fits(present[:8]) and form.fits(present)
            ]
        for pattern in self._unmet.intersection(p for form in fitting for p in form.needs):
            if pc.any(matching(present, pattern)).as_py():
                self._unmet.remove(pattern)
        if not fitting:
            self._report_misfit(values, rows_before)
        elif fitting[0].convention and not self._example:
            marked = present.filter(matching(present, r"\D?\d+[-/.,].*"))
            self._example = marked[0].as_py() if len(marked) else ""
        if fitting and fitting[0] in NUMBERS and not self._is_doubtful:
            self._is_long |= pc.max(pc.binary_length(present)).as_py() > SURE_DIGITS
            self._is_doubtful = are_doubtful(present).true_count > 0
        self._forms = fitting
        self._count += len(present)

    def conventions(self) -> set[tuple[str, str]]:
        """Those under which the values can be read, where that makes a difference."""
        if not self._example or not self._forms or not self._forms[0].convention:
            return set()
        return {form.convention for form in self._forms if form.convention}

    def settle(self, proven: set[tuple[str, str]], delimiter: str) -> None:
        """Chooses the form. `proven` has the conventions that other columns leave no doubt of."""
        forms = [form for form in self._forms if self._unmet.isdisjoint(form.needs)]
        rivals = self.conventions()
        if len(rivals) > 1:
            # 1.234 is what it seems, unless the file hints at decimal commas.
            hints = delimiter == ";" or (delimiter != "," and ("decimal", ",") in proven)
            chosen = rivals & proven if forms[0].remark or hints else {("decimal", ".")}
            if len(chosen) != 1:
                raise self._request.refusal(
                    f"column `{self.name}` has values like {self._example!r}, which can be read in "
                    f"two ways. Pass {_CHOICES[min(rivals)[0]]}, or declare it VARCHAR in --schema"
                )
            forms = [form for form in forms if form.convention in chosen]
        if self._declared is not None or self._count:
            self._form = next(iter(forms), None)

    def may_round(self) -> bool:
        """Whether it has settled on a double unasked, which might not hold every value."""
        if self._declared is not None or self._form is None or self._form.type != pa.float64():
            return False
        return self._is_doubtful or (self._is_long and bool(self._form.rewrites))

    def numbers(self, texts: pa.Array) -> pa.Array:
        """The values that are not null, in Arrow's spelling."""
        assert self._form is not None
        return self._form.rewritten(texts.filter(pc.invert(_is_null_word(texts))).drop_null())

    def retype(self, arrow_type: pa.DataType) -> None:
        assert self._form is not None
        self._form = replace(self._form, type=arrow_type)

    def field(self) -> pa.Field:
        if self._declared is not None:
            return self._declared
        if self._form is not None:
            return pa.field(self.name, self._form.type)
        return pa.field(self.name, pa.string() if self._count or self._null_words else pa.null())

    def remarks(self) -> Iterator[str]:
        words = ", ".join(sorted(self._null_words))
        if self._form is not None and self._form.remark:
            yield f"read as {self._form.remark}"
        if self._form is not None and words:
            yield f"{words} is read as null"
        elif words:
            yield f"{words} is kept as text. --null makes a value null"

    def read(self, texts: pa.Array) -> pa.Array:
        if self._form is None:
            return texts if self._count or self._null_words else pa.nulls(len(texts))
        if self._null_words:
            texts = pc.if_else(_is_null_word(texts), None, texts)
        return self._form.read(texts)

    def _report_misfit(self, values: pa.Array, rows_before: int) -> None:
        """Names the value that spoils the form that came nearest."""
        hits = {form: pc.sum(form.matches(values)).as_py() for form in self._forms}
        best = max(hits, key=lambda form: hits[form])
        row = bisect_left(range(len(values)), True, key=lambda i: not best.fits(values[: i + 1]))
        value = values[row].as_py()
        place = f"row {rows_before + row + 1} of column `{self.name}` holds {value[:60]!r}"
        if self._declared is not None:
            raise self._request.refusal(f"{place}, which is not a value of {self._declared.type}")
        misses = len(values) - values.null_count - hits[best]
        if self._count + hits[best] >= misses and not best.needs:
            is_code = re.fullmatch(r"[0+]\d+", value)
            remedy = "--schema declares a type" if is_code else "--null makes a value null"
            self._request.note(f"{place}, so the column is text and not {best.type}. {remedy}")
        elif matching(values, _AMOUNT).true_count >= misses:
            self._request.note(f"{place}, so the column is text. A number cannot carry its unit")


def _is_null_word(texts: pa.Array) -> pa.Array:
    return pc.is_in(texts, pa.array(NULL_WORDS))


def _is_text(arrow_type: pa.DataType) -> bool:
    return not pa.types.is_primitive(arrow_type) and not pa.types.is_decimal(arrow_type)
