"""Types a column of text by the first form that fits all of its values. With none, it is text."""

from bisect import bisect_left
from collections.abc import Callable, Iterable

import pyarrow as pa
import pyarrow.compute as pc

from jitform._cli.digits import Digits, has_changed
from jitform._cli.forms import COMMA, NULL_WORDS, POINT, Form, forms_for, usual_of
from jitform._cli.request import Request

Scan = Callable[[], Iterable[pa.RecordBatch]]
_AMOUNT = r"^(-?\p{Sc} ?-?[\d.,]+|-?[\d.,]+ ?[\p{Sc}%])$"
_NUMBERS = (pa.int64(), pa.decimal128(38, 0), pa.float64())


class Column:
    """Is shown every batch, and then settles. `only` limits what is inferred."""

    def __init__(self, name: str, declared: pa.DataType, request: Request, *only: Form) -> None:
        self.name, self.declared, self.request, self.type = name, declared, request, pa.null()
        self.forms = forms_for(declared, request.options.decimal, request.options.date_order)
        self.null_words = pa.array(NULL_WORDS)
        if only and declared is None:
            self.forms, self.null_words = list(only), self.null_words[:0]
        self.words: set[str] = set()  # The null words that it holds.
        self.usual = ""  # That of its first form, once such values would teach it nothing.
        self.example = ""  # A value whose reading may depend on a convention.
        self.rows, self.may_round = 0, False

    def observe(self, texts: pa.Array) -> None:
        if self.type == pa.null() and texts.null_count < len(texts):
            self.type = pa.string()
        if self.forms and texts.type == pa.string():
            is_word = pc.is_in(texts, self.null_words)
            self.words.update(texts.filter(is_word).to_pylist())
            values = pc.if_else(is_word, None, texts)
            if values.null_count < len(values) and not self._is_usual(values):
                self._narrow(values)
            if self.type in _NUMBERS and self.declared is None and not self.may_round:
                self.may_round = has_changed(self.forms[0].respelled(values))
        self.rows += len(texts)

    def _is_usual(self, values: pa.Array) -> bool:
        """Whether all the forms fit. Of plain numbers they take any, and of years only some."""
        pattern = "" if self.type in _NUMBERS else f"^({self.usual})$"
        is_like = self.usual and not pc.match_substring_regex(values, pattern).false_count
        return bool(is_like) and self.forms[0].fits(values)

    def _narrow(self, values: pa.Array) -> None:
        """Keeps the forms that fit. With none, it names the value that spoils the nearest."""
        sample, search = values.drop_null()[:1000], pc.match_substring_regex
        misses = {form: search(sample, f"^({form.pattern})$").false_count for form in self.forms}
        self.forms = [form for form in self.forms if not misses[form] and form.fits(values)]
        if self.forms:
            self.type = self.forms[0].type
            self.usual = usual_of(self.forms) if len(self._conventions()) < 2 else ""
            marked = values.filter(search(values, r"([.,]|\d[-/])\d"))
            self.example = self.example or "".join(marked[:1].to_pylist())
            return
        best = min(misses, key=misses.__getitem__)
        n = bisect_left(range(len(values)), True, key=lambda i: not best.fits(values[: i + 1]))
        place = f"row {self.rows + n + 1} of column `{self.name}` holds {str(values[n])[:60]!r}"
        if self.declared is not None:
            raise self.request.refusal(f"{place}, which is not a value of {self.declared}")
        is_stray = self.type != pa.string() or 2 * misses[best] <= len(sample)
        if is_stray and best.type != pa.string():
            remedy = "--schema declares a type, and --null makes a value null"
            self.request.note(f"{place}, so the column is text and not {best.type}. {remedy}")
        elif search(sample, _AMOUNT).true_count >= misses[best]:
            self.request.note(f"{place}, so the column is text. A number cannot carry its unit")
        self.type, self.usual = pa.string(), ""

    def _conventions(self) -> set[str]:
        """Those under which the values can be read, unless the first form needs none."""
        return {form.convention for form in self.forms if self.forms[0].convention} - {""}

    def proof(self) -> set[str]:
        """The convention that it shows, if any. Points in 1.234.567 do not show a decimal comma."""
        if not self.example or len(shown := self._conventions()) != 1:
            return set()
        return shown - {COMMA} if self.type == pa.int64() and self.declared is None else shown

    def settle(self, proven: set[str], delimiter: str) -> None:
        """Leaves the one form that reads it, or none if it is text."""
        forms, rivals, request = self.forms, self._conventions(), self.request
        holds = f"column `{self.name}` has values like {self.example!r}"
        has_commas = request.options.decimal == "," or (delimiter != "," and COMMA in proven)
        if len(rivals) > 1 and self.example:
            # 1.234 is what it seems, unless the file hints at decimal commas.
            is_open = forms[0].remark or has_commas or delimiter == ";"
            if len(chosen := rivals & proven if is_open else {POINT}) != 1:
                remedy = f"Pass {' or '.join(sorted(rivals))}, or declare it VARCHAR in --schema"
                raise request.refusal(f"{holds}, which can be read in two ways. {remedy}")
            forms = [form for form in forms if form.convention in chosen]
        is_text = self.declared is None and self.type in (pa.null(), pa.string())
        self.forms = [] if is_text else forms[:1]
        if COMMA in self._conventions() and not has_commas:
            if self.declared is not None:
                raise request.refusal(f"{holds}. Pass {COMMA} if that is its decimal mark")
            request.note(f"{holds}, and is kept as text. {COMMA} reads them as numbers")
            self.forms, self.type = [], pa.string()
        for form in self.forms:
            self.type = form.type
            if form.remark:
                request.note(f"`{self.name}`: read as {form.remark}")
        if words := ", ".join(sorted(self.words - {""})):
            fate = "read as null" if self.forms else "kept as text. --null makes a value null"
            request.note(f"`{self.name}`: {words} is {fate}")


def settle(columns: list[Column], scan: Scan, delimiter: str = ",") -> dict[str, Form]:
    """Types the columns by a pass over their batches. It takes another only to size a decimal."""
    for part in scan():
        for column in columns:
            column.observe(part[column.name])
    proven = {convention for column in columns for convention in column.proof()}
    for column in columns:
        column.settle(proven, delimiter)
    digits = {c: Digits() for c in columns if c.may_round and c.type == pa.float64()}
    for part in scan() if digits else ():
        for column, found in digits.items():
            for text in column.forms[0].respelled(part[column.name]).drop_null().to_pylist():
                found.add(text)
    for column, found in digits.items():
        column.type = found.type(column.name, column.request)
    return {c.name: c.forms[0]._replace(type=c.type) for c in columns if c.forms}
