"""Finds a CSV file's delimiter and header in its first lines."""

import csv
import re
from collections import Counter
from dataclasses import dataclass, replace

from jitform._cli.forms import NULL_WORDS
from jitform._cli.request import Request

LONGEST_RECORD = 1 << 26
QUOTED = r'"[^"]*+(?:""[^"]*+)*"(?!")'
_VALUES = [
    r"[-+($€£.]*\d(?:[-+\d.,:/ %)Z]|[eT][-+]?\d|[ap]m$)*|true|false",
    r"(?:\d\d?[- ][a-z]{3,9}|[a-z]{3,9} \d\d?,?)[- ]\d\d[\d: ]*",  # Dates with a month's name.
    r"[\w.+-]+@[\w-]+\.[\w.-]+|\w+://\S+|[\da-f-]{16,}",  # Addresses, UUIDs and hashes.
]
_is_value = re.compile("|".join(_VALUES), re.IGNORECASE).fullmatch


@dataclass(frozen=True)
class Layout:
    delimiter: str
    rows: list[list[str]]
    """The first few. The header leads, if there is one."""
    first_line: int
    """Of the first row, counted from 0."""
    data_line: int
    quotes_all: bool = False
    """A program that quotes even numbers has no other way to write a null than two quotes."""

    def merit(self) -> tuple[bool, float, int]:
        width = len(self.rows[0])
        return width > 1, sum(len(row) == width for row in self.rows) / len(self.rows), width


def find_layout(lines: list[str], request: Request) -> Layout:
    options = request.options
    given, top = options.delimiter, options.skip_rows or 0
    if lines and (hint := re.fullmatch(r'"?sep=([\t -!#-~])"?\s*', lines[0])):
        given, top = given or hint[1], max(top, 1)
    if ".tsv" in request.name.lower() and all("\t" in line for line in lines[-2:]):
        given = given or "\t"
    may_have_title = options.skip_rows is None and options.header is not False
    tried = [_read(lines, delimiter, top, may_have_title) for delimiter in given or ",;\t|"]
    if not any(tried):
        raise request.refusal("no line looks like a header. Pass --skip-rows or --delimiter")
    best, *others = sorted(filter(None, tried), key=Layout.merit, reverse=True)
    if others and others[0].merit() == best.merit() and len(best.rows[0]) > 1:
        both = f"{best.delimiter!r} or {others[0].delimiter!r}"
        raise request.refusal(f"either {both} could separate the fields. Pass --delimiter")
    line = f"line {best.first_line + 1}"
    if options.header is None and _looks_like_data(*best.rows):
        raise request.refusal(
            f"{line} looks like data: {lines[best.first_line].strip()[:60]!r}. Pass --no-header "
            "if it is, or --header if it names the columns"
        )
    if any(text.strip(f" \r\n{best.delimiter}") for text in lines[top : best.first_line]):
        above = "what is above it is left out. --skip-rows chooses another"
        request.note(f"{line} is taken for the header, and {above}")
    if len(best.rows[0]) == 1 and not all(tried):
        request.note("it is read as one column. If its first line is a title, pass --skip-rows")
    sample = "".join(lines[best.first_line :])
    quotes_all = re.fullmatch(rf"(?:{QUOTED}(?:{re.escape(best.delimiter)}|[\r\n]*))*", sample)
    data_line = best.first_line if options.header is False else best.data_line
    has_number = re.search(r'"-?(0|[1-9]\d*)(\.\d+)?"', sample)
    return replace(best, data_line=data_line, quotes_all=bool(quotes_all and has_number))


def _read(lines: list[str], delimiter: str, top: int, may_have_title: bool) -> Layout | None:
    csv.field_size_limit(LONGEST_RECORD)
    reader = csv.reader(lines[top:], delimiter=delimiter, skipinitialspace=delimiter != " ")
    rows, spans, end = [], [], top
    for cells in reader:
        start, end = end, top + reader.line_num
        if any(cells := [cell.strip() for cell in cells]):
            rows.append(cells)
            spans.append((start, end))
    widths = Counter(map(len, rows))
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    for i, (cells, below) in enumerate(zip(rows, [*rows[1:], None], strict=False)):
        # A title fills few cells. A header that leaves the first alone has an index column.
        is_sparse = 2 * sum(map(bool, cells)) <= usual and (cells[0] or len(cells) > 2)
        is_row = _is_value(cells[0]) or (below and len(below) == len(cells) and _is_value(below[0]))
        if may_have_title and is_sparse and below and not (is_row and len(cells) == usual):
            continue
        # What is left out might be the header of one column, whose values hold delimiters.
        is_set_apart = i == 0 or spans[i - 1][1] < spans[i][0] or len(rows[i - 1]) > 1
        has_values = [any(map(_is_value, row)) for row in rows[i:]]
        if is_set_apart or (any(has_values) and not has_values[0]):
            return Layout(delimiter, rows[i:], *spans[i])
        break
    return None


def _looks_like_data(first: list[str], *rows: list[str]) -> bool:
    """Whether it holds a value, or a cell like those below it, and nothing says otherwise."""
    values, is_alike = [cell for cell in first if _is_value(cell)], False
    for i, name in enumerate(first):
        below = [row[i] for row in rows if len(row) > i and row[i] and row != first]
        is_over_values = bool(below) and all(map(_is_value, below))
        is_null = name in NULL_WORDS[1:] or name.lower() in {"nan", "inf"}
        if is_over_values and not (is_null or name in values) and re.search(r"[^\W\d]", name):
            return first[0] in values  # A word above values is a name.
        shapes = {re.sub(r"\d+", "0", re.sub("(?i)^(yes|no)$", "0", x)) for x in [name, *below]}
        is_code = bool(below) and len(shapes) == 1 and "0" in shapes.pop()
        is_alike |= is_code or name in below or (is_null and is_over_values)
    if len(values) > 1 and first[0] not in values and re.fullmatch(r"(19|20)\d\d", values[0]):
        return values != [str(int(values[0]) + i) for i in range(len(values))]  # A column a year.
    return bool(values) or is_alike
