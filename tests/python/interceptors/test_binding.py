"""The `bind` hook, the stack and its scopes."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import jitform as jf
import pyarrow as pa
import pytest

from interceptors.graphs import Recorder, recorded

ROWS = pa.record_batch({"x": [1.0, 2.0]})
GRID = {"m": jf.tensor("float32", (2, 3)), "v": jf.tensor("float32", 32)}


class Then(jf.Interceptor):
    """Applies a function to the result of every call of one primitive."""

    def __init__(self, primitive, change, kind="numerical"):
        self.primitive, self.change, self.kind = primitive, change, kind

    def bind(self, primitive, operands, attributes, next):
        results = next(primitive, operands, attributes)
        return self.change(results[0]) if primitive == self.primitive else results


class Logged(jf.Interceptor):
    def __init__(self, log, name, kind="numerical"):
        self.log, self.name, self.kind = log, name, kind

    def bind(self, primitive, operands, attributes, next):
        self.log.append(self.name)
        return next(primitive, operands, attributes)


def values(program):
    return program.run(ROWS).column(0).to_pylist()


def negated(*interceptors):
    return jf.TransformProgram(ROWS.schema, "-x", interceptors=interceptors)


@pytest.mark.parametrize(
    "spell",
    [
        lambda m: m.T,
        lambda m: m.transpose(),
        lambda m: m.transpose(1, 0),
        lambda m: m.permute((-1, 0)),
        lambda m: m.swapaxes(0, -1),
        lambda m: m.moveaxis(0, 1),
    ],
)
def test_each_spelling_of_a_transposition_reaches_the_hook(spell):
    [made] = recorded(GRID, lambda c: {"t": spell(c.m)}).made_by("transpose")
    assert made.attributes == {"axes": (1, 0)}
    assert made.operands[0].primitive == "input"


def test_sql_the_builder_and_a_loaded_program_show_the_same_calls():
    from_file = Recorder()
    jf.load(negated().save(), interceptors=[from_file])
    from_sql = recorded(ROWS.schema, "-x")
    from_builder = recorded(ROWS.schema, lambda c: {"y": -c.x})
    assert from_sql.primitives == from_builder.primitives == from_file.primitives
    assert from_sql.primitives == ["input", "negate"]


def test_a_call_can_be_replaced_by_others_which_its_hook_does_not_see():
    assert values(negated(Then("negate", lambda y: -(y * 3.0)))) == [3, 6]


def test_a_call_can_be_dropped_and_what_is_then_dead_goes():
    drop = Then("add", lambda y: y.operands[0])
    assert recorded(ROWS.schema, "x + sqrt(x)", drop).primitives == ["input"]


def test_attributes_can_be_read_and_changed():
    class OtherAxis(jf.Interceptor):
        def bind(self, primitive, operands, attributes, next):
            if primitive == "reduce_sum":
                attributes |= {"axis": 1 - attributes["axis"]}
            return next(primitive, operands, attributes)

    square = {"m": jf.tensor("int32", (2, 2))}
    seen = recorded(square, lambda c: {"s": c.m.sum(0)}, OtherAxis())
    assert seen.made_by("reduce_sum")[0].attributes == {"axis": 1}


def test_every_kind_of_attribute_comes_back_from_python_as_it_went():
    class ThroughDict(jf.Interceptor):
        def bind(self, primitive, operands, attributes, next):
            return next(primitive, operands, dict(attributes))

    one = jf.Function("one", [], pa.int32(), "__device__ void f(int* out) { *out = 1; }")
    many = ", ".join(map(str, range(40)))
    select = f"x::INTEGER IN ({many}), 1.50 + one(), 'a' LIKE 'a%', NULL, DATE '2024-02-03'"
    before, after = (
        recorded(ROWS.schema, select, *stack, functions=[one]) for stack in ([], [ThroughDict()])
    )
    assert list(map(repr, after.values)) == list(map(repr, before.values))


def test_composites_are_opened_on_request():
    def select(c):
        return {"y": jf.scaled_dot(c.v, c.v)}

    assert recorded(GRID, select).primitives == ["input", "scaled_dot"]
    inside = Recorder()
    inside.opens = ["dot_general", "scaled_dot"]
    recorded(GRID, select, inside)
    assert {"multiply", "reduce_sum"} <= set(inside.primitives)
    assert not set(inside.opens) & set(inside.primitives)

    inside.opens = ["add"]
    with pytest.raises(jf.Error, match="Recorder asks to open `add`, which is not a composite"):
        recorded(GRID, select, inside)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (lambda y: y > 0, jf.Error, "Then gave bool for `-x`, which is float64"),
        (lambda y: [y, y], jf.Error, "Then gave 2 values for `-x`, which has 1"),
        (lambda y: None, TypeError, "Then.bind must return an Expr for each result of `negate`"),
        (lambda y: y.operands[0] + y.cast(pa.date32()), jf.Error, "there is no cast"),
        (lambda y: Recorder().values[0], IndexError, "out of range"),
    ],
)
def test_a_wrong_result_or_an_exception_reaches_the_builder(change, error, message):
    with pytest.raises(error, match=message):
        negated(Then("negate", change))


def test_what_a_hook_keeps_cannot_be_used_later():
    class Keeper(jf.Interceptor):
        def bind(self, primitive, operands, attributes, next):
            self.next, self.operands = next, operands
            return next(primitive, operands, attributes)

    negated(keeper := Keeper())
    with pytest.raises(jf.Error, match="a call of `bind` that has returned"):
        keeper.next("negate", keeper.operands)
    with pytest.raises(jf.Error, match="`x` belongs to another program"):
        negated(Then("negate", lambda y: keeper.operands[0]))


def test_only_interceptors_are_taken():
    with pytest.raises(TypeError, match=r"expected an instance of jf\.Interceptor"):
        negated(jf.interceptors.RemoveTransposes)
    with pytest.raises(jf.Error, match="kind must be structural or numerical"):
        negated(Logged([], "a", kind="late"))
    with pytest.raises(TypeError, match="cannot be subclassed"):
        type("Mine", (jf.interceptors.Trace,), {})


def test_structural_ones_act_first_and_each_kind_in_the_order_given():
    log = []
    with Logged(log, "n1"), Logged(log, "s1", "structural"):
        negated(Logged(log, "n2"), Logged(log, "s2", "structural"))
    assert log == ["s1", "s1", "s2", "s2", "n1", "n1", "n2", "n2"]


def test_a_numerical_one_sees_the_finished_structure():
    seen = Recorder()
    negated(seen, Then("negate", lambda y: y.operands[0], "structural"))
    assert seen.primitives == ["input"]


def test_scopes_nest_and_an_exception_leaves_them_as_they_were():
    def acting():
        log.clear()
        jf.infer_schema(ROWS.schema, "x")
        return log

    log = []
    with Logged(log, "outer"):
        with pytest.raises(ZeroDivisionError), Logged(log, "inner"):
            assert acting() == ["outer", "inner"]
            negated(Then("negate", lambda y: 1 / 0))
        assert acting() == ["outer"]
    assert acting() == []


def test_each_thread_has_its_own_scope():
    all_inside = Barrier(3, timeout=60)

    def build(depth):
        with Then("input", lambda x: -x if depth else x), Recorder() as seen:
            all_inside.wait()
            negated()
        return seen.primitives.count("negate")

    with Recorder() as outside, ThreadPoolExecutor(3) as threads:
        assert list(threads.map(build, [0, 1, 0])) == [1, 2, 1]
    assert outside.values == []


def test_a_hook_can_build_programs_of_its_own():
    with Then("negate", lambda y: y * values(negated())[1]):
        assert values(negated()) == [2, 4]


def test_a_changed_interceptor_never_meets_stale_code():
    def direct():
        return jf.transform(ROWS, "-x").column(0).to_pylist()

    assert direct() == [-1, -2]
    with Then("negate", lambda y: y * -2.0) as scale:
        assert direct() == [2, 4]
        scale.change = lambda y: -(y * 3.0)
        assert direct() == [3, 6]
    assert direct() == [-1, -2]


def test_a_program_is_intercepted_once():
    double = Then("negate", lambda y: y * -2.0)
    with double:
        program = jf.TransformProgram(ROWS.schema, "-x", scalars={"k": pa.int64()})
        fixed = program.with_scalars(k=1)
        assert values(fixed) == values(jf.load(fixed.save())) == [2, 4]
    assert values(jf.load(negated().save(), interceptors=[double])) == [2, 4]


def test_an_output_that_was_passed_through_can_be_replaced():
    coded = pa.record_batch({"name": pa.array(["ab", None]).dictionary_encode()})
    with Then("input", lambda name: jf.call("upper", name)):
        assert jf.transform(coded, "*").to_pydict() == {"name": ["AB", None]}


def test_a_program_keeps_its_interceptors_and_a_cycle_through_them_is_collected():
    hook = Recorder()
    hook.program = program = negated(hook)
    alive = weakref.ref(hook)
    del hook
    gc.collect()
    assert alive() is not None
    del program
    gc.collect()
    assert alive() is None
