"""Builds the program that the command line describes, and reads the values of --set."""

from collections.abc import Callable
from functools import partial

import pyarrow as pa

import jitform as jf
from jitform import _core
from jitform.cli.digits import first_changed
from jitform.cli.forms import parse_value
from jitform.cli.request import Request


def read_scalars(request: Request) -> dict[str, pa.Scalar]:
    """The values of --set, each in its declared type, or else the one that its text shows."""
    types = request.scalar_types
    spellings = {name.lower(): name for name in types}
    values = {}
    for given, text in request.options.set:
        name = given if given in types else spellings.get(given.lower(), given)
        values[name] = value = parse_value(text, types.get(name))
        if value is None:
            raise jf.Error(f"--set {name}: {text!r} is not a value of {types[name]}", "spec")
        if name not in types and value.type == pa.float64() and first_changed(pa.array([text])):
            raise jf.Error(
                f"--set {name}: a DOUBLE would round {text}. Declare ${name} a DECIMAL or a DOUBLE "
                "in --schema",
                "spec",
            )
    return values


def program_builder(
    request: Request, schema: pa.Schema, scalars: dict[str, pa.Scalar]
) -> Callable[..., jf.TransformProgram]:
    """Its keywords are those of `TransformProgram`, such as `target`."""
    options = request.options
    types = request.scalar_types | {name: value.type for name, value in scalars.items()}
    build = partial(jf.TransformProgram, scalars=types, limits=options.limit)
    if options.udf is None:
        return partial(build, schema, options.select, options.where)
    return partial(
        build,
        pa.schema(list(request.declared(schema.names).values()) or schema),
        udf=options.udf.read_text("utf-8-sig", "replace"),
        outputs=_core.parse_inputs(options.outputs)[0],
        null_aware=options.null_aware,
    )


def compile_ahead(build: Callable[[], jf.TransformProgram]) -> str:
    """Builds a program, and says what that took, in the words of `jitform compile`."""
    before = jf.stats()
    build()
    after = jf.stats()
    if after["compiles"] > before["compiles"]:
        _core.empty_memory_cache()  # So a second build shows what another process would find.
        build()
        if jf.stats()["compiles"] > after["compiles"]:
            raise jf.Error("the cache could not keep the code. Check JITFORM_CACHE_DIR", "io")
        return "compiled"
    return "nothing to compile" if after == before else "already in the cache"
