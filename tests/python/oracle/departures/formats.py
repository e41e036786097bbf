"""Departures in hashes, encodings, graphemes, formats and JSON."""

import math
import re
import unicodedata

import pyarrow as pa

from oracle import duck
from oracle.departures.rules import departure, exclusion
from oracle.values import FAILS, types


def _ask(sql, **columns):
    """DuckDB's value for one row, whose columns are pairs of a type and a value."""
    return duck.evaluate(sql, {name: (t, [x]) for name, (t, x) in columns.items()}, 1)[1][0]


@exclusion
def duckdb_is_handed_times_in_other_units(term):
    """test_string_functions.py hashes each unit, and the casts of times to text are drawn alone."""
    if term.name not in ("hash", "printf", "format"):
        return False
    times = filter(types.is_temporal, term.operand_types)
    return any(type not in (pa.date32(), pa.time64("us"), pa.timestamp("us")) for type in times)


@departure("nfc_normalize")
def a_zero_byte_does_not_end_the_string(term, text):
    return unicodedata.normalize("NFC", text) if "\0" in text else NotImplemented


@departure("strip_accents")
def nor_where_accents_are_stripped(term, text):
    if "\0" not in text:
        return NotImplemented
    return "\0".join(_ask("strip_accents(s)", s=(pa.string(), part)) for part in text.split("\0"))


@departure("from_base64")
def nothing_follows_the_padding(term, text):
    return FAILS if re.search("=[^=]", text) else NotImplemented


@departure("substring_grapheme")
def a_part_that_reaches_back_is_found_as_in_ascii(term, text, start, length=0):
    is_plain = all(isinstance(x, int) and abs(x) < 2**32 for x in (start, length))
    if not is_plain or length >= 0 or start == 0 or text.isascii():
        return NotImplemented
    whole = pa.string(), text
    count = _ask("length_grapheme(s)", s=whole)
    end = max(count + start, 0) if start < 0 else min(start - 1, count)
    skipped, kept = (_ask(f"left_grapheme(s, {n})", s=whole) for n in (max(end + length, 0), end))
    return kept.removeprefix(skipped)


@departure("printf", "format")
def a_float_is_shown_exactly_and_a_nan_without_a_sign(term, format, *values):
    field = re.fullmatch(r"%(\.2f|e|g)|\{(?::(\.2f|\.3|>8|,))?\}", format)
    if not (field and format.startswith("%") == (term.name == "printf") and values):
        return NotImplemented
    x, spec = values[0], field[1] or field[2] or ""
    if not (types.is_floating(term.operand_types[1]) and isinstance(x, float)):
        return NotImplemented
    is_far = spec == ".2f" and abs(x) > 1e22
    return f"{x:{spec}}" if math.isnan(x) or is_far else NotImplemented


JSON_QUERIES = ["json", *(f"json_{x}" for x in ("extract", "extract_string", "value", "type"))]
JSON_QUERIES += ["json_pretty", "json_structure"]


def _has_word_for_a_float(document):
    bare = re.sub(r'"(\\.|[^"\\])*"', "", document) if isinstance(document, str) else ""
    return re.search(r"(?i)nan|inf", bare)


@departure("json_valid", "json_exists", "json_array_length", *JSON_QUERIES)
def json_has_no_words_for_floats(term, text, *path):
    if not _has_word_for_a_float(text):
        return NotImplemented
    return False if term.name == "json_valid" else FAILS


@exclusion
def a_null_separator_is_the_default(term):
    """In DuckDB it makes a null, unless the first row's is null too."""
    return term.name.startswith("parse_dir") and not all(x.is_literal for x in term.operands[1:])


@departure("json_contains")
@departure("json_merge_patch", nulls=True)
def no_operand_has_words_for_floats(term, *texts):
    has_word = any(map(_has_word_for_a_float, texts))
    return FAILS if has_word else NotImplemented


@exclusion
def makes_json_of_json(term):
    """Asked one operation at a time, DuckDB would not see that the operand has its type JSON."""
    parts = (part for operand in term.operands for part in operand.walk())
    is_maker = term.name in ("to_json", "json_array", "json_object")
    return is_maker and any("json" in (part.name or "") for part in parts)


@exclusion
def formats_from_columns_and_names_of_zones_have_their_own_tests(term):
    """DuckDB takes fields that C does not, and has other names for zones."""
    if term.name in ("printf", "format"):
        return not term.operands[0].is_literal
    return term.name.endswith("strptime") and "%Z" in term.operands[1].sql
