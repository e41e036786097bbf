"""A saved program may come from anyone. What is wrong with one is an error that names it."""

import copy
import json

import jitform as jf
import pyarrow as pa
import pytest

from saved import frozen

INPUT = {"results": [0], "op": "jitform.input", "attributes": {"index": 0}, "types": ["int32"]}
SUM = {"results": [1], "op": "jitform.add", "operands": [0, 0], "types": ["int32"]}
GOOD = {
    "jitform.version": 1,
    "inputs": [{"name": "a", "type": "int32"}],
    "nodes": [INPUT, SUM],
    "outputs": [{"name": "b", "type": "int32", "value": 1}],
}
PRICE = {"kind": "decimal128", "precision": 3, "scale": 2}


def top(**changes):
    return json.dumps(GOOD | changes)


def node(**changes):
    return top(nodes=[INPUT, SUM | changes])


def constant(type, value):
    attributes = {"value": {"type": type, "value": value}}
    return node(op="jitform.constant", operands=[], attributes=attributes)


def unused(type):
    return top(inputs=[*GOOD["inputs"], {"name": "u", "type": type}])


def refusal(saved, **options):
    with pytest.raises(jf.Error) as caught:
        jf.load(saved, **options)
    return f"{caught.value.code}: {caught.value}"


def test_the_file_that_the_others_depart_from_is_good():
    rows = pa.record_batch({"a": pa.array([4], pa.int32())})
    assert jf.load(top()).run(rows).to_pydict() == {"b": [8]}


MALFORMED = {
    "found no version": "{}",
    "found version 99, which is newer": '{"nodes": 1.5, "jitform.version": 99}',
    "found version 0": top(**{"jitform.version": 0}),
    "version: expected a whole number, found `1`": top(**{"jitform.version": "1"}),
    "expected an object, found an array": "[]",
    "not JSON: parse error at line 1, column 1": "a + b",
    "byte 3 is zero": top().encode("utf-16"),
    "ill-formed UTF-8": constant("string", "?").encode().replace(b"?", b"\xff"),
    "nested more than 256 deep": "[" * 1_000_000,
    "unknown key `target`": top(target="cpu"),
    "repeated key `where`": top(where=1).replace('"where"', '"where": 1, "where"'),
    "the operation `add` lacks the prefix `jitform.`": node(op="add"),
    "unknown operation `jitform.between`": node(op="jitform.between"),
    "unknown attribute `implicit`: `add` declares none": node(attributes={"implicit": True}),
    "is of the kind integer, got text": node(op="jitform.input", attributes={"index": "0"}),
    "node 1: dangling reference: no node makes value 7": node(operands=[0, 7]),
    "node 1: cyclic or forward reference: value 1": node(operands=[0, 1]),
    "where: dangling reference": top(where=-1),
    "node 1: value 0 is made twice": node(results=[0]),
    "it has 1 results, found 2": node(results=[1, 2], types=["int32"] * 2),
    "has no output": top(outputs=[]),
    "`indices` needs a `where`": top(filter="indices"),
    "`mask` has no `where`, and one output, which is a bool": top(filter="mask"),
    "300 does not fit int8": constant("int8", "300"),
    "`1.5` is not a value of decimal128(3, 2)": constant(PRICE, "1.5"),
    "`1); f(` is not a value of float64": constant("float64", "1); f("),
    "hexadecimal digits, found `abc`": constant("binary", "abc"),
    "input 1: unknown type `int`": unused("int"),
    "got precision 99": unused(PRICE | {"precision": 99}),
    "time32 has no unit `ns`": unused({"kind": "time32", "unit": "ns"}),
    "takes 1 children, got 0": unused({"kind": "arrow", "format": "+m"}),
    "got the shape [-1]": unused({"kind": "tensor", "element": "int8", "shape": [-1]}),
}


@pytest.mark.parametrize("message", MALFORMED)
def test_a_malformed_file_is_a_format_error(message):
    found = refusal(MALFORMED[message])
    assert found.startswith("format: ")
    assert message in found


def test_a_file_cut_anywhere_says_so():
    for size in range(len(top())):
        assert refusal(top()[:size]).endswith(f"cut short: it ends after {size} bytes")


def test_types_are_checked_again():
    assert refusal(node(op="jitform.upper", operands=[0])).startswith("type: node 1 (upper): ")
    assert refusal(node(types=["int64"])) == (
        "type: node 1 (add): it gives int32, but is stored as giving int64"
    )


@pytest.mark.parametrize(("limit", "bound"), [("saved_bytes", 100), ("nodes", 1), ("columns", 0)])
def test_limits_hold(limit, bound):
    found = refusal(top(), limits={limit: bound})
    assert found.startswith("limit: ")
    assert found.endswith(f"limits.{limit}")


@pytest.mark.parametrize("version", [0, 99, 2**70])
def test_only_a_version_that_exists_can_be_written(version):
    with pytest.raises(jf.Error, match=f"cannot write version {version}") as caught:
        jf.load(top()).save(version)
    assert caught.value.code == "format"


@pytest.mark.parametrize(
    ("type", "select", "named"),
    [
        (pa.float32(), "CAST(a AS FLOAT16)", "`to_narrow`"),
        (pa.list_(pa.float16()), "a", "the input `a`"),
    ],
)
def test_an_older_version_names_what_it_cannot_express(type, select, named):
    with pytest.raises(jf.Error, match=f"version 1 cannot express {named}.* needs version 2"):
        jf.TransformProgram({"a": type}, select).save(1)


def alone(program, place):
    """The program cut down to what one node needs, with that node as its output."""
    last = copy.deepcopy(program["nodes"][place])
    nodes, needed = [last], set(last.get("operands", []))
    for earlier in reversed(program["nodes"][:place]):
        if needed.intersection(earlier["results"]):
            nodes.insert(0, earlier)
            needed.update(earlier.get("operands", []))
    output = {"name": "x", "type": last["types"][0], "value": last["results"][0]}
    return program | {"nodes": nodes, "outputs": [output]}


def test_no_value_of_an_attribute_is_a_fault_of_ours():
    odd = [-(2**63), 2**63 - 1, '"); f(%\0', {"hex": "ff"}, {"scalars": []}, {"types": []}]
    odd += [{"type": type} for type in ["null", {"kind": "struct"}, "large_string"]]
    seen, codes = set(), set()
    for path in sorted(frozen.FOLDER.glob("v*/[cw]*.json")):
        program = json.loads(path.read_bytes())
        for place, made in enumerate(program["nodes"]):
            for name in made.get("attributes", {}):
                if (made["op"], name) in seen:
                    continue
                seen.add((made["op"], name))
                for value in odd:
                    changed = alone(program, place)
                    changed["nodes"][-1]["attributes"][name] = value
                    try:
                        jf.load(json.dumps(changed))
                    except jf.Error as error:
                        assert error.code != "internal", changed["nodes"][-1]
                        codes.add(error.code)
    assert codes >= {"format", "type", "syntax", "invalid_value"}
