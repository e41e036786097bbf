import pickle

import jitform as jf
import pyarrow as pa
import pytest

from interceptors.graphs import recorded

SCHEMA = {"w": jf.tensor("float32", (2, 3, 4)), "x": pa.float64()}
ABOUT = {"name": "w1", "is_weight": True, "user": {"layer": "1"}}


def weight(c):
    return c.w.annotate(axes=["a", "b", "c"], **ABOUT)


def about(value):
    return recorded(SCHEMA, lambda c: {"y": value(c)}).values[-1].metadata


@pytest.mark.parametrize(
    ("change", "axes"),
    [
        (lambda w: w.cast(jf.bfloat16).cast(pa.float64()), ("a", "b", "c")),
        (lambda w: w.transpose(2, 0, 1), ("c", "a", "b")),
        (lambda w: w.T.reshape(12, 2), ("", "a")),
        (lambda w: w.reshape(2, 1, 3, 2, 2), ("a", "", "b", "", "")),
        (lambda w: w.reshape(4, 3, 2), ()),
    ],
)
def test_it_flows_through_casts_reshapes_and_transposes(change, axes):
    assert about(lambda c: change(weight(c))) == jf.Metadata(axes=axes, **ABOUT)


def test_an_input_has_its_name_and_arithmetic_has_nothing():
    assert about(lambda c: c.w.T.annotate(is_weight=True)) == jf.Metadata(name="w", is_weight=True)
    assert about(lambda c: -weight(c)) == jf.Metadata()


def test_values_that_disagree_are_not_merged():
    def casts(*names):
        def select(c):
            return {str(i): c.x.annotate(name=n).cast(pa.float32()) for i, n in enumerate(names)}

        return [value.metadata.name for value in recorded(SCHEMA, select).made_by("cast")]

    assert casts("a", "b", "a") == ["a", "b"]


def test_wrong_metadata_is_refused():
    with pytest.raises(jf.Error, match="has roles for 1 axes"):
        about(lambda c: c.w.annotate(axes=["a"]))
    with pytest.raises(TypeError, match="all text"):
        about(lambda c: c.w.annotate(user={"layer": 1}))


def test_it_is_read_from_the_outputs_saved_and_absent_from_the_code():
    program = jf.TransformProgram(SCHEMA, lambda c: {"t": weight(c).T, "x": c.x})
    wanted = (jf.Metadata(axes=("c", "b", "a"), **ABOUT), jf.Metadata(name="x"))
    assert program.output_metadata == wanted
    assert jf.load(program.save(version=3)).output_metadata == wanted
    assert jf.load(program.save()).output_metadata == wanted
    assert pickle.loads(pickle.dumps(program)).output_metadata == wanted

    compiles = jf.stats()["compiles"]
    plain = jf.TransformProgram(SCHEMA, lambda c: {"t": c.w.T, "x": c.x})
    assert jf.stats()["compiles"] == compiles
    assert program.save(version=2) == plain.save(version=2)


def test_a_column_of_any_layout_is_still_passed_through():
    rows = pa.record_batch(
        {
            "list": [[1], None],
            "coded": pa.array(["a", "b"]).dictionary_encode(),
            "large": pa.array(["a", None], pa.large_string()),
            "record": [{"x": [1]}, None],
        }
    )
    result = jf.transform(rows, lambda c: {name: c[name].annotate(name="n") for name in c})
    assert result.equals(rows)
