"""`--program`: a saved program says which columns and scalars to read, and as what."""

from argparse import Namespace
from dataclasses import replace

import pyarrow as pa

import jitform as jf
from jitform import _core
from jitform.cli.request import Request, Source


def load_program(options: Namespace, hooks: list[jf.Interceptor]) -> jf.TransformProgram:
    most = options.limit.get("saved_bytes", _core.Limits().saved_bytes)
    saved = bytearray()
    with options.program.open("rb") as file:
        # It stops just past the limit, which is enough for loading to refuse the file.
        while len(saved) <= most and (piece := file.read(1 << 20)):
            saved += piece
    try:
        return jf.load(
            bytes(saved),
            options.allow_native_code,
            target=options.target[0],
            interceptors=hooks,
            limits=options.limit,
        )
    except jf.Error as error:
        raise jf.Error(f"{options.program}: {error}", error.code) from None


def request_for(program: jf.TransformProgram, request: Request) -> Request:
    # `compile --schema-from` gives the null type to the columns that it has no use for.
    used = pa.schema(field for field in _columns(program) if field.type != pa.null())
    scalars = {input.name: input.type for input in program.inputs if input.is_scalar}
    return replace(request, columns=used, scalar_types=scalars)


def source_for(program: jf.TransformProgram, source: Source) -> Source:
    for name in source.request.columns.names:
        if name not in source.schema.names:
            raise source.request.refusal(f"the program reads `{name}`, in exactly that spelling")
    return source.cast(_columns(program))


def _columns(program: jf.TransformProgram) -> pa.Schema:
    return pa.schema((input.name, input.type) for input in program.inputs if not input.is_scalar)
