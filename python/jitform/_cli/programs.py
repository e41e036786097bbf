"""Builds or loads the program that the command line names, and reads the values of --set."""

import json
import os
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import pyarrow as pa

import jitform as jf
from jitform import _core
from jitform._cli.digits import is_changed
from jitform._cli.forms import forms_for
from jitform._cli.request import Request, Source, cast
from jitform._cli.spelling import Number, is_number, json_text
from jitform._data.nested_values import NestedValues, has_members

Types: TypeAlias = dict[str, pa.DataType]


def load_program(options: Namespace, hooks: list[jf.Interceptor]) -> jf.TransformProgram:
    most = options.limit.get("saved_bytes", _core.Limits().saved_bytes)
    saved = _core.read_saved(os.fsencode(options.program), most)
    settings = {"target": options.target[0], "interceptors": hooks, "limits": options.limit}
    try:
        return jf.load(saved, options.allow_native_code, **settings)
    except jf.Error as error:
        raise jf.Error(f"{options.program}: {error}", error.code) from None


def declarations(options: Namespace, saved: jf.TransformProgram | None) -> tuple[pa.Schema, Types]:
    """The columns and the scalars whose types --schema or the saved program gives."""
    if saved is not None:
        # `compile --schema-from` gives the null type to the columns that it has no use for.
        used = pa.schema(field for field in _columns(saved) if field.type != pa.null())
        return used, {input.name: input.type for input in saved.inputs if input.is_scalar}
    columns, scalars = _core.parse_inputs(options.schema) if options.schema else ([], [])
    return pa.schema(columns), {field.name: field.type for field in pa.schema(scalars)}


def source_for(saved: jf.TransformProgram, source: Source) -> Source:
    for name in source.request.columns.names:
        if name not in source.schema.names:
            raise source.request.refusal(f"the program reads `{name}`, in exactly that spelling")
    return replace(source, schema=_columns(saved))


def _columns(program: jf.TransformProgram) -> pa.Schema:
    return pa.schema((input.name, input.type) for input in program.inputs if not input.is_scalar)


def read_scalars(options: Namespace, types: Types) -> dict[str, pa.Scalar]:
    """The values of --set, each in its declared type, or else the one that its text shows."""
    spellings = {name.lower(): name for name in types}
    values = {}
    for given, text in options.set:
        name = given if given in types else spellings.get(given.lower(), given)
        values[name] = value = _parse(text, types.get(name))
        if value is None:
            raise jf.Error(f"--set {name}: {text!r} is not a value of {types[name]}", "spec")
        if name not in types and value.type == pa.float64() and is_changed(text):
            raise jf.Error(
                f"--set {name}: a DOUBLE would round {text}. Declare ${name} a DECIMAL or a DOUBLE "
                "in --schema",
                "spec",
            )
    return values


def _parse(text: str, declared: pa.DataType | None) -> pa.Scalar | None:
    """One value in an unambiguous spelling. Without a declared type, any other is text."""
    if isinstance(declared, pa.FixedSizeListType) and is_number(declared.value_type):
        return _parse_vector(text, declared)
    if declared is not None and has_members(declared):
        return _parse_json(text, declared)
    texts, forms = pa.array([text]), forms_for(declared)
    for form in forms:
        if not form.remark and form.fits(texts):
            return form.read(texts)[0]
    if declared is None:
        return texts[0]
    with suppress(pa.ArrowException, jf.Error):
        return None if forms else cast(texts, declared)[0]
    return None


def _parse_vector(text: str, declared: pa.FixedSizeListType) -> pa.Scalar | None:
    """Like "[0.5, -1]"."""
    items = [item.strip() for item in text.strip().removeprefix("[").removesuffix("]").split(",")]
    with suppress(pa.ArrowException):
        return pa.array([items]).cast(declared)[0]
    return None


def _parse_json(text: str, declared: pa.DataType) -> pa.Scalar | None:
    """Each number, boolean or string in it is read as a --set of its own would be."""

    def one_leaf(value: object, kind: pa.DataType) -> pa.Array:
        if (leaf := _parse(value if isinstance(value, str) else json_text(value), kind)) is None:
            raise ValueError
        return pa.repeat(leaf, 1)

    with suppress(ValueError, RecursionError):
        value = json.loads(text, parse_float=Number, parse_int=Number, parse_constant=Number)
        return NestedValues(one_leaf).array([value], declared)[0]
    return None


def program_builder(
    request: Request, schema: pa.Schema, scalars: Types
) -> Callable[..., jf.TransformProgram]:
    """Its keywords are those of `TransformProgram`, such as `target`."""
    options = request.options
    build = partial(jf.TransformProgram, scalars=scalars, limits=options.limit)
    if options.udf is None:
        return partial(_with_list_hint, build, schema, options.select, options.where)
    return partial(
        build,
        pa.schema(request.needed(schema.names)) if request.columns else schema,
        udf=_read_source(options),
        outputs=_core.parse_inputs(options.outputs)[0],
        null_aware=options.null_aware,
    )


def _with_list_hint(
    build: Callable[..., jf.TransformProgram], schema: pa.Schema, *sql: str, **settings: object
) -> jf.TransformProgram:
    """Parquet has no lists of a fixed length, so most writers leave vectors as plain lists."""
    try:
        return build(schema, *sql, **settings)
    except jf.Error as error:
        lists = [f for f in schema if isinstance(f.type, pa.ListType | pa.LargeListType)]
        vectors = [f.name for f in lists if pa.types.is_floating(f.type.value_type)]
        if not vectors or "list<" not in str(error):
            raise
        hint = f"To use a list as a vector, declare its length: --schema '{vectors[0]} FLOAT[N]'"
        raise jf.Error(f"{str(error).rstrip('.')}. {hint}", error.code) from None


def _read_source(options: Namespace) -> str:
    try:
        return str(options.udf.read_text("utf-8-sig"))
    except UnicodeError:
        raise jf.Error(
            f"{options.udf}: this is not UTF-8 text. Save it as UTF-8", "format"
        ) from None
