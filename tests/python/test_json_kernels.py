"""What kernels do of JSON by themselves, against what the host does for a long document."""

import json
from random import Random

import jitform as jf
import pyarrow as pa
import pytest
from test_json_functions import assert_same, document

pytestmark = pytest.mark.usefixtures("both_tiers")


def test_a_short_document_is_read_as_it_is_with_many_blanks_after_it():
    random = Random(5)
    texts = ["[" * n + "]" * n for n in (63, 64, 65)] + [json.dumps("x" * n) for n in (3997, 3998)]
    texts += ["1" * n + end for n in range(28, 35) for end in ("", ".5", "e+1", ".", "e")]
    ends = [
        "\\\\",
        '\\"',
        "\\\\\\",
        "\\ud83d",
        "\\ude00",
        "\\ud83d\\ude00",
        "\\u12",
        "\\a",
        "\t",
        "é",
    ]
    ends += ["\\b\\f\\r\\t"]
    texts += [f'["{"x" * n}{end}", -1.5e3, true]' for n in range(44, 66) for end in ends]
    for _ in range(3000):
        text = document(random, 2)
        at = random.randrange(len(text))
        damage = random.choice(["", text[at], *'[]{},:"\\01ex.-+ \n\0é'])
        texts.append(text[:at] + damage + text[at + random.randrange(2) :])
    table = pa.table({"j": [*texts, *(text + " " * 4000 for text in texts)]})
    found = jf.TransformProgram(table.schema, "TRY(json(j))").run(table)[0].to_pylist()
    rows = zip(texts, found[: len(texts)], found[len(texts) :], strict=True)
    assert [row for row in rows if row[1] != row[2]][:3] == []
    assert 0.2 < found.count(None) / len(found) < 0.8


def test_paths_with_code_of_their_own_find_what_duckdb_does():
    random = Random(6)
    floats = [random.uniform(-1, 1) * 10 ** random.randint(-7, 18) for _ in range(200)]
    texts = [document(random) for _ in range(300)]
    texts += [f'{{"a": {x!r}, "b": [0, {x:.3f}], "{"k" * 32}": "{x}"}}' for x in floats]
    table = pa.table({"j": [*texts, None]})
    paths = ["a", "$.b[1]", "$[0].a", '$."a b"', "", "$", "k" * 32]
    calls = [f"j ->> '{path}'" for path in paths] + ["j -> 'a'", "json_value(j, '$[2]')"]
    jf.TransformProgram(table.schema, ", ".join(calls)).run(table)
    assert_same(table, calls)
