"""Holds the interpreter and the compiled kernels to the same results, bit for bit.

Under the `both_tiers` fixture, every CPU program that a test builds or loads is made twice, and
each of its runs is compared. Without it, a small test would see just one of the two.
"""

import functools

import jitform as jf
import pyarrow as pa
import pytest


def bits(column):
    """The column as something that is equal only where the nulls and all bits of the values are."""
    if isinstance(column, pa.ChunkedArray):
        return [bits(chunk) for chunk in column.chunks]
    if isinstance(column, pa.ExtensionArray):
        return column.type, bits(column.storage)
    if pa.types.is_fixed_size_list(column.type):
        return column.type, column.is_valid(), bits(column.flatten())
    if pa.types.is_list(column.type) or pa.types.is_large_list(column.type):
        return column.type, column.value_lengths(), bits(column.flatten())
    if pa.types.is_struct(column.type):
        return column.type, column.is_valid(), [bits(field) for field in column.flatten()]
    if pa.types.is_floating(column.type):
        return column.type, column.view(pa.type_for_alias(f"uint{column.type.bit_width}"))
    if pa.types.is_run_end_encoded(column.type):
        return column.offset, len(column), column.run_ends, bits(column.values)
    if pa.types.is_dictionary(column.type):
        return column.indices, bits(column.dictionary)
    return column


def outcome(program, *arguments, **scalars):
    """What a run gives or raises, and that in a form to compare."""
    try:
        result = program.run(*arguments, **scalars)
    except jf.Error as error:
        return error, {"error": (error.code, error.row, str(error))}
    if isinstance(result, pa.RecordBatch | pa.Table):
        return result, dict(zip(enumerate(result.schema), map(bits, result.columns), strict=True))
    return result, {name: (x.dtype, x.shape, x.tobytes()) for name, x in result.items()}


class BothTiers:
    """Stands for the compiled one of two programs."""

    def __init__(self, compiled, interpreted):
        assert compiled.wait_until_compiled()
        self._compiled, self._interpreted = compiled, interpreted

    def __getattr__(self, name):
        return getattr(self._compiled, name)

    def __reduce__(self):
        return self._compiled.__reduce__()

    def with_scalars(self, /, **scalars):
        return BothTiers(*(x.with_scalars(**scalars) for x in (self._compiled, self._interpreted)))

    def run(self, data=None, *options, **scalars):
        if not isinstance(data, pa.RecordBatch | pa.Table | dict | None):
            return self._compiled.run(data, *options, **scalars)
        result, compiled = outcome(self._compiled, data, *options, **scalars)
        _, interpreted = outcome(self._interpreted, data, *options, **scalars)
        assert interpreted.keys() == compiled.keys(), self._compiled.explain()
        for key, value in compiled.items():
            assert interpreted[key] == value, f"{key} of\n{self._compiled.explain()}"
        if isinstance(result, jf.Error):
            raise result
        return result


def twice(make):
    @functools.wraps(make, updated=())
    def made(*arguments, **options):
        is_cpu = options.get("target", "cpu").startswith("cpu")
        if not is_cpu or options.keys() & {"compile", "compile_only"}:
            return make(*arguments, **options)
        return BothTiers(*(make(*arguments, **options, compile=x) for x in ("eager", "never")))

    return made


@pytest.fixture
def both_tiers(monkeypatch):
    monkeypatch.setattr(jf, "TransformProgram", twice(jf.TransformProgram))
    monkeypatch.setattr(jf, "load", twice(jf.load))


@pytest.fixture(params=["never", "eager"])
def compile_mode(request, monkeypatch):
    """Runs the test in each of the two modes, for every program and direct call that it makes."""
    monkeypatch.setenv("JITFORM_COMPILE", request.param)
    return request.param
