"""Finds a CSV file's delimiter and header in its first lines."""

import csv
import re
from itertools import count, islice
from statistics import multimode
from typing import Any, NamedTuple

from jitform._cli.forms import NULL_WORDS
from jitform._cli.request import LONGEST_RECORD, Request

QUOTED = r'"[^"]*+(?:""[^"]*+)*"(?!")'
_is_value = re.compile(
    r"(?i)[-+($€£.]*\d(?:[-+\d.,:/ \xa0\u202f%)Z]|[eT][-+]?\d|[ap]m$)*|true|false"
    r"|(?:\d\d?[- ][a-z]{3,9}|[a-z]{3,9} \d\d?,?)[- ]\d\d[\d:.,\s]*(?:[ap]m)?"  # Months' names.
    r"|[\w.+-]+@[\w-]+\.[\w.-]+|\w+://\S+|[\da-f-]{16,}"  # Addresses, UUIDs and hashes.
).fullmatch


class Layout(NamedTuple):
    delimiter: str
    header: list[str]  # All blank, if there is none.
    lines_above: int  # Before the data.
    quotes_all: bool  # A program that quotes even numbers can write a null only as two quotes.

    def names(self) -> list[str]:
        """As DuckDB has them: a blank third name is `column2`, and a second `a` is `a_1`."""
        names: dict[str, str] = {}
        for position, cell in enumerate(self.header):
            stem = cell or f"column{position}"
            tries = (f"{stem}_{n}" if n else stem for n in count())
            name = next(name for name in tries if name.lower() not in names)
            names[name.lower()] = name
        return list(names.values())


def find_layout(request: Request) -> Layout:
    options = request.options
    given, top, has_header = options.delimiter, options.skip_rows or 0, options.header
    may_have_title = options.skip_rows is None and has_header is not False
    lines = list(islice(request.blocks(size=0), top + 200))
    if lines and (hint := re.fullmatch(r'"?sep=([\t -!#-~])"?\s*', lines[0])):
        given, top = given or hint[1], max(top, 1)
    if ".tsv" in request.name.lower() and all("\t" in line for line in lines[-2:]):
        given = given or "\t"
    tried = [_read(lines, delimiter, top, may_have_title) for delimiter in given or ",;\t|"]
    if not (ranked := sorted(filter(None, tried), key=lambda found: found[0], reverse=True)):
        raise request.refusal("no line looks like a header. Pass --skip-rows or --delimiter")
    merit, delimiter, rows, first, below = ranked[0]
    if len(tied := [repr(each[1]) for each in ranked if each[0] == merit]) > 1 and rows[0][1:]:
        raise request.refusal(f"{' or '.join(tied)} could separate the fields. Pass --delimiter")
    line = f"line {first + 1}, {lines[first].strip()[:60]!r},"
    if has_header is None and (is_data := _is_data(*rows)) is not False:
        if is_data:
            remedy = "Pass --no-header if it is, or --header if it names the columns"
            raise request.refusal(f"{line} looks like data. {remedy}")
        said = f"{options.select} {options.where} {request.columns.names}".lower()
        if not {cell.lower() for cell in rows[0]} & set(re.findall(r"\w+", said)):
            request.note(f"{line} is taken for the names. If it is data, pass --no-header")
    if any(text.strip(f" \r\n{delimiter}") for text in lines[top:first]):
        above = "what is above it is left out. --skip-rows chooses another"
        request.note(f"line {first + 1} is taken for the header, and {above}")
    if len(rows[0]) == 1 and not all(tried):
        request.note("it is read as one column. If its first line is a title, pass --skip-rows")
    sample = "".join(lines[first:])
    quotes_all = re.fullmatch(rf"(?:{QUOTED}(?:{re.escape(delimiter)}|[\r\n]*))*", sample)
    quotes_all = quotes_all and re.search(r'"-?(0|[1-9]\d*)(\.\d+)?"', sample)
    header, below = ([""] * len(rows[0]), first) if has_header is False else (rows[0], below)
    return Layout(delimiter, header, below, bool(quotes_all))


def _read(lines: list[str], delimiter: str, top: int, may_have_title: bool) -> Any:
    """Its merit, the delimiter, the rows from the header on, and the header's span of lines."""
    csv.field_size_limit(LONGEST_RECORD)
    reader = csv.reader(lines[top:], delimiter=delimiter, skipinitialspace=delimiter != " ")
    rows, spans, end = [], [], top
    for cells in reader:
        start, end = end, top + reader.line_num
        if any(cells := [cell.strip() for cell in cells]):
            rows.append(cells)
            spans.append((start, end))
    usual = max(multimode(map(len, rows)), default=0)
    has_values = [any(map(_is_value, row)) for row in rows]
    for i, (cells, below) in enumerate(zip(rows, [*rows[1:], None], strict=False)):
        # A title fills few cells. A header that leaves the first alone has an index column.
        is_sparse = 2 * sum(map(bool, cells)) <= usual and (cells[0] or len(cells) > 2)
        is_row = _is_value(cells[0]) or (below and len(below) == len(cells) and _is_value(below[0]))
        is_title = is_sparse and not (is_row and len(cells) == usual)
        is_comment = cells[0][:2] == "# " and any(has_values[i + 2 :]) and not has_values[i + 1]
        if may_have_title and below and (is_title or is_comment):
            continue
        # What is left out might be the header of one column, whose values hold delimiters.
        is_set_apart = i == 0 or spans[i - 1][1] < spans[i][0] or len(rows[i - 1]) > 1
        if is_set_apart or (any(has_values[i:]) and not has_values[i]):
            share = sum(len(row) == len(cells) for row in rows[i:]) / len(rows[i:])
            return (len(cells) > 1, share, len(cells)), delimiter, rows[i:], *spans[i]
        break
    return None


def _is_data(first: list[str], *rows: list[str]) -> bool | None:
    """Whether it holds a value, or a cell like those below it. None where nothing tells."""
    values, is_alike = [cell for cell in first if _is_value(cell)], False
    for i, name in enumerate(first):
        below = [row[i] for row in rows if len(row) > i and row[i] and row != first]
        is_over_values = {bool(_is_value(x)) for x in below if x not in NULL_WORDS} == {True}
        is_null = name in NULL_WORDS[1:] or name.lower() in {"nan", "inf"}
        if is_over_values and not (is_null or name in values) and re.search(r"[^\W\d]", name):
            return first[0] in values  # A word above values is a name.
        shapes = {re.sub(r"\d+", "0", re.sub("(?i)^(yes|no)$", "0", x)) for x in [name, *below]}
        is_code = bool(below) and len(shapes) == 1 and "0" in shapes.pop()
        is_alike |= is_code or name in below or (is_null and is_over_values)
    if len(values) > 1 and first[0] not in values and re.fullmatch(r"(19|20)\d\d", values[0]):
        return values != [str(int(values[0]) + i) for i in range(len(values))]  # A column a year.
    return bool(values) or is_alike or None
