"""Draws calls of an operation from its signatures and its example. It knows no operation.

Of the operands that suit a signature, it takes the first on which jitform and DuckDB both run
without a failure, and agree. One on which they disagreed before that is reported.
"""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

import duckdb
import jitform as jf

from compare import operands
from compare.entry import equal, table_columns
from compare.operands import Operand
from compare.peers.duckdb import expected
from compare.workloads import Workload

TOLERANCE = 1e-4
"""Some of DuckDB's functions are less exact than jitform's, and some sum float32 in their order."""
UNORDERED = ("list_distinct(", "list_intersect(")
"""DuckDB promises no order for these lists."""
TRIAL_ROWS = 2048
MOST_TRIALS = 250
SAME_IN_EVERY_ROW = "the result is the same in every row"
"""Such a call is taken only if no other is found."""
OTHER_VALUES = "the values are not DuckDB's"
SUBJECTS = ("x", "text", "json")
"""Names of the parameter that stays a column when the others are constants, if not the first."""

_NESTED = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_PARAMETER = re.compile(rf"(\w+): (constant )?((?:[\w|]|{_NESTED})+(?: -> \w+(?=[,)\]\[]))?)")


@dataclass(frozen=True)
class Parameter:
    name: str
    is_constant: bool
    types: list[str]


@dataclass(frozen=True)
class Undrawn:
    signature: str
    reason: str


@dataclass(frozen=True)
class Wrong:
    """A call for which jitform's values are not DuckDB's."""

    select: str


def _types(written: str) -> list[str]:
    """`list(T)` is a list, `int32` an integer, and a family is each type that stands for it."""
    names = [re.sub(r"^u?int\d+", "integer", x) for x in re.sub(r"\(.*", "", written).split("|")]
    names = [name.rstrip("0123456789") for name in names]
    return list(dict.fromkeys(x for name in names for x in operands.MEMBERS.get(name, [name])))


def _example_arguments(row: jf.Operation) -> list[str]:
    names = "|".join(map(re.escape, row.spellings))
    text = re.sub(r"'[^']*'", lambda quoted: "_" * len(quoted[0]), row.example)
    if not (call := re.search(rf"\b(?:{names})({_NESTED})", text, re.IGNORECASE)):
        return []
    cuts, depth = [call.start(1)], 0
    for place in range(*call.span(1)):
        depth += (text[place] in "([{") - (text[place] in ")]}")
        if depth == 0 or (depth == 1 and text[place] == ","):
            cuts.append(place)
    return [row.example[start + 1 : end].strip() for start, end in itertools.pairwise(cuts)]


def _templates(head: str) -> list[list[str]]:
    """With `{N}` for parameters: the shortest call, then the longest. Each in the ways to try."""
    count = itertools.count()
    text = _PARAMETER.sub(lambda _: f"{{{next(count)}}}", head).partition(" -> ")[0]
    text = re.sub(r"(?<!\w)(?<!IN )\((\{\d+\})\)", r"\1", text)
    lengths = dict.fromkeys([re.sub(r"\[.*\]", "", text), re.sub(r"[\[\]]", "", text)])
    more = next(count)
    repeats = [f", {{{more}}}, {{{more + 1}}}", f", {{{more}}}", ""]
    return [list(dict.fromkeys(x.replace(", ...", it) for it in repeats)) for x in lengths]


def _choices(parameter: Parameter, types: list[str], is_subject: bool) -> list[Operand]:
    named = [x for type in types for x in operands.BY_NAME.get((type, parameter.name), [])]
    is_count = "integer" in types and not is_subject and parameter.name not in ("y", "value")
    typed = [x for type in types for x in operands.BY_TYPE.get(type, [])]
    return [*named, *(operands.SMALL if is_count else []), *typed]


def _selections(choices: list[list[str]]) -> Iterator[tuple[str, ...]]:
    """Those of early choices first, and those that name a column twice last."""
    most = max(2, round(20000 ** (1 / max(1, len(choices)))))
    places = sorted(itertools.product(*(range(min(len(x), most)) for x in choices)), key=sum)
    selections = [tuple(x[i] for x, i in zip(choices, each, strict=True)) for each in places]
    yield from sorted(selections, key=lambda selection: len(set(selection)) < len(selection))


def _refusal(select: str) -> str | None:
    """Why this call cannot be measured."""
    batch = Workload("", select).data(TRIAL_ROWS)
    if batch.num_columns == 0:
        return "it takes no column"
    try:
        ours = table_columns(jf.TransformProgram(batch.schema, select, compile="never").run(batch))
    except jf.Error:
        return "jitform takes none of the operands tried"
    try:
        theirs = expected(select, batch)
    except duckdb.Error:
        return "DuckDB takes none of the operands tried"
    if theirs[0].null_count == len(batch):
        return "every result is null"
    if not equal(ours, theirs, TOLERANCE):
        return OTHER_VALUES
    valid = theirs[0].drop_null()
    return SAME_IN_EVERY_ROW if valid[1:].equals(valid[:-1]) else None


def _first_usable(
    templates: list[str], choices: list[list[str]]
) -> Iterator[str | Wrong | Undrawn]:
    """The first call that was wrong, if any was. Then the usable one, or else why there is none."""
    reasons, dull = ["no operand has its type"], []
    for template in templates:
        used = choices[: template.count("{")]
        for selection in itertools.islice(_selections(used), MOST_TRIALS):
            select = template.format(*selection)
            if select.startswith(UNORDERED):
                select = f"list_sort({select})"
            if (reason := _refusal(select)) is None:
                yield select
                return
            if reason == OTHER_VALUES and reason not in reasons:
                yield Wrong(select)
            reasons.append(reason)
            dull += [select] * (reason == SAME_IN_EVERY_ROW)
        if dull:
            yield dull[0]
            return
    if OTHER_VALUES not in reasons:
        yield Undrawn("", _furthest(reasons))


def _furthest(reasons: list[str]) -> str:
    """The reason of the trial that got furthest."""
    order = ["no ", "it ", "jitform", "DuckDB", "every"]
    return max(reasons, key=lambda x: [x.startswith(it) for it in order].index(True))


def _choices_by_mode(
    parameters: list[Parameter], subject: Parameter, type: str, bound: list[str], example: list[str]
) -> list[list[list[str]]]:
    """For each parameter what to try: with columns wherever allowed, then with constants."""
    modes: list[list[list[str]]] = [[], []]
    for place, parameter in enumerate([*parameters, *parameters[-1:] * 2]):
        is_subject = place < len(parameters) and parameter is subject
        types = parameter.types
        if types == ["T"] or not set(types) & operands.BY_TYPE.keys():
            types = bound
        types = [type] if is_subject else sorted(types, key=lambda other: other != type)
        found = _choices(parameter, types, is_subject)
        columns = [x.column for x in found if x.column and not parameter.is_constant]
        constants = [x.constant for x in found]
        constants.insert(1, "".join(example[place : place + 1]))
        constants = list(dict.fromkeys(filter(None, constants)))
        modes[0].append(list(dict.fromkeys(columns)) or constants)
        modes[1].append(modes[0][-1] if is_subject else constants)
    return modes


def _casts(head: str, type: str) -> Iterator[tuple[list[str], list[list[str]]]]:
    keyword, targets = head.partition("(")[0], head.rpartition(" AS ")[2].removesuffix(")")
    for target in _types(targets):
        first = (
            [operands.FOR_CASTS[target]]
            if type == "string" and target in operands.FOR_CASTS
            else []
        )
        columns = [x.column for x in operands.BY_TYPE.get(type, []) if x.column]
        if target != type or type in ("integer", "decimal", "list"):
            name = operands.SQL_TYPES.get(target, target.upper())
            yield [f"{keyword}({{0}} AS {name})"], [first + columns]


def _of_signature(row: jf.Operation, signature: str) -> Iterator[str | Wrong | Undrawn]:
    head, _, tail = signature.partition(", where ")[0].partition(" for ")
    bound = _types(found[1] if (found := re.search(r"T: ([\w|]+)", tail)) else "any")
    parameters = [Parameter(x[1], bool(x[2]), _types(x[3])) for x in _PARAMETER.finditer(head)]
    if not (variable := [x for x in parameters if not x.is_constant]):
        yield Undrawn(signature, "it takes no column")
        return
    subject = next((x for x in variable if x.name in SUBJECTS), variable[0])
    example = _example_arguments(row)
    if "`name := value`" in signature:
        head = re.sub(r"(value: \w+), \.\.\.", r"a := \1", head)
    drawn, reason = False, "it would cast a type to itself"
    for type in bound if subject.types == ["T"] else subject.types:
        modes = _choices_by_mode(parameters, subject, type, bound, example)
        plain = itertools.product(_templates(head), modes)
        for templates, choices in _casts(head, type) if " AS " in head else plain:
            for found_call in _first_usable(templates, choices):
                if isinstance(found_call, Undrawn):
                    reason = found_call.reason
                else:
                    drawn = True
                    yield found_call
    if not drawn:
        yield Undrawn(signature, reason)


def calls_of(row: jf.Operation) -> list[str | Wrong | Undrawn]:
    """For each signature and type, with columns and with constants for the other operands."""
    found = (call for signature in row.signatures for call in _of_signature(row, signature))
    return list(dict.fromkeys(found))
