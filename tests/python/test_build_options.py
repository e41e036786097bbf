"""The compile modes, timeouts and limits, as options of every way to build a program."""

import pickle

import jitform as jf
import pyarrow as pa
import pytest

TABLE = pa.table({"x": [1, 2, 3]})
DOUBLED = {"y": [2, 4, 6]}
WAYS = {
    "handle": lambda **options: jf.TransformProgram(TABLE, "x * 2 AS y", **options).run(TABLE),
    "load": lambda **options: jf.load(
        jf.TransformProgram(TABLE, "x * 2 AS y").save(), **options
    ).run(TABLE),
    "direct": lambda **options: jf.transform(TABLE, "x * 2 AS y", **options),
    "lambda": lambda **options: jf.transform(TABLE, lambda c: {"y": c.x * 2}, **options),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("mode", ["eager", "adaptive", "never", None])
def test_every_way_to_build_takes_a_mode_a_timeout_and_limits(way, mode):
    limits = {"compile_seconds": 100.5, "compile_bytes": 8 << 30}
    assert WAYS[way](compile=mode, timeout=600, limits=limits).to_pydict() == DOUBLED


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        ({"compile": "lazy"}, "spec", "compile must be one of eager, adaptive, never"),
        ({"timeout": -1}, "spec", "timeout must be a number of seconds"),
        ({"timeout": float("nan")}, "spec", "timeout must be a number of seconds"),
        ({"timeout": "1"}, "spec", "timeout must be a number of seconds"),
        ({"limits": {"compile_seconds": -1}}, "spec", "limits.compile_seconds must be"),
        ({"limits": {"compile_bytes": 0.5}}, "spec", "limits.compile_bytes must be"),
        ({"limits": {"nodes": 1}}, "limit", "limits.nodes"),
    ],
)
def test_a_bad_option_is_named(way, options, code, words):
    with pytest.raises(jf.Error, match=words) as caught:
        WAYS[way](**options)
    assert caught.value.code == code


def test_a_program_can_be_waited_for_and_so_can_its_pickle():
    program = jf.TransformProgram(TABLE, "x * 2 AS y", compile="adaptive", timeout=600)
    for each in program, pickle.loads(pickle.dumps(program)):
        assert each.wait_until_compiled()
        assert each.is_compiled
        assert each.wait_until_compiled(timeout=0)


def test_the_direct_call_keeps_its_program_whatever_the_timeout_until_memory_is_released(
    monkeypatch,
):
    modes = []

    def build(*arguments, **options):
        modes.append(options["compile"])
        return jf.TransformProgram(*arguments, **options)

    monkeypatch.setattr("jitform._programs.direct.TransformProgram", build)
    monkeypatch.delenv("JITFORM_COMPILE", raising=False)
    jf.release_memory()
    for timeout in 600, 700, None:
        assert WAYS["direct"](timeout=timeout).to_pydict() == DOUBLED
    assert modes == ["adaptive"]

    jf.release_memory()
    monkeypatch.setenv("JITFORM_COMPILE", "eager")
    assert WAYS["direct"]().to_pydict() == DOUBLED
    assert modes == ["adaptive", None]
