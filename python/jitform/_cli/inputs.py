"""Finds the input files and opens them as one table. First bytes tell a format, not the name."""

import glob
import os
import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO
from urllib.parse import unquote

import pyarrow as pa

from jitform._cli.arrow_input import open_ipc, open_parquet
from jitform._cli.csv_input import open_csv
from jitform._cli.forms import ISO_TIMES, forms_for
from jitform._cli.json_input import open_json
from jitform._cli.request import NOT_TEXT, Request, Source
from jitform._cli.text_column import Column, settle
from jitform._data.values import MAX_DIGITS

_FORMAT = re.compile(
    rb"(?s)(?P<gzip>\x1f\x8b)|(?P<zstd>\x28\xb5\x2f\xfd)|(?P<bz2>BZh\d1AY)|(?P<lz4>\x04\x22M\x18)"
    rb"|(?P<archive>PK\x03\x04|\xd0\xcf\x11\xe0|\xfd7zXZ)|(?P<parquet>PAR1\x15)"
    # Before Arrow 0.15 a stream began with a length, and the offset of a flatbuffer's root.
    rb"|(?P<arrow>ARROW1\0\0)|(?P<arrows>\xff{4}|...\0[\x04\x08\x0c\x10\x14]\0{3})"
)
_JSON = re.compile(r'\[\s*(\{|\]\s*$)|\{\s*["}\r\n]')


def open_inputs(request: Request, scratch: Path) -> list[Source]:
    """All come in the first one's order of columns, and in common types."""
    names = [name for word in request.options.inputs for name in _files(word, request)]
    located = [
        _locate(replace(request, name=name, path=name, partition=partition), scratch)
        for name, partition in zip(names, _partitions(names, request), strict=True)
    ]
    parquet = open_parquet([file for file, kind in located if kind == "parquet"])
    sources = [next(parquet) if k == "parquet" else _open(file, k) for file, k in located]
    schema = _wanted_schema(sources[0])
    for source in sources[1:]:
        schema = _common_schema(schema, source, sources[0].request.name)
    return [replace(source, schema=schema) for source in sources]


def _files(word: str, request: Request) -> list[str]:
    if word == "-" or not Path(word).is_dir():
        matches = [] if os.path.lexists(word) else sorted(glob.glob(word, recursive=True))  # noqa: PTH207
        return [name for name in matches if not Path(name).is_dir()] or [word]
    import pyarrow.dataset as ds  # It is slow to import, and most runs do without it.

    found = ds.dataset(f"{Path(word).absolute()}/", pa.schema([]), ignore_prefixes=["."]).files
    names = (os.path.relpath(file, word) for file in found)
    # Writers keep their own records in names like _SUCCESS, but _id=7/ is a partition.
    if files := [name for name in names if not re.search(r"(^|/)_([^/]*$|[^/=]*/)", name)]:
        return sorted(str(Path(word, name)) for name in files)
    raise replace(request, name=word).refusal("the folder has no data files")


def _partitions(names: list[str], request: Request) -> list[dict[str, pa.Scalar]]:
    """Hive's `key=value` folders. A double would take 1.1 and 1.10 for one, so none is tried."""
    folder = re.compile(r"([^/=]+)=(?:__HIVE_DEFAULT_PARTITION__|([^/]*))/")
    found = [{unquote(m[1]): m[2] and unquote(m[2]) for m in folder.finditer(n)} for n in names]
    keys = list({key: None for values in found for key in values})
    texts = pa.RecordBatch.from_pylist(found, pa.schema(dict.fromkeys(keys, pa.string())))
    paths, forms = replace(request, name="the folders' names"), [forms_for(None)[0], ISO_TIMES[0]]
    columns = [Column(name, kind, paths, *forms) for name, kind in paths.needed(keys).items()]
    typed = dict(zip(keys, texts.columns, strict=True))
    typed |= {key: form.read(texts[key]) for key, form in settle(columns, lambda: [texts]).items()}
    return [{key: typed[key][i] for key in keys} for i in range(len(names))]


def _locate(request: Request, scratch: Path) -> tuple[Request, str | None]:
    """The input as a file that can be read more than once, and its format unless it is text."""

    def copied(stream: IO[bytes]) -> Request:
        with stream, NamedTemporaryFile(dir=scratch, delete=False) as copy:
            shutil.copyfileobj(stream, copy)
        return replace(request, path=copy.name, compression=None)

    if request.name == "-":
        request = replace(copied(sys.stdin.buffer), name="standard input")
    elif not Path(request.path).is_file():
        request = copied(Path(request.path).open("rb"))  # noqa: SIM115
    with request.blaming():
        if (kind := _format(request)) in {"gzip", "zstd", "bz2", "lz4"}:
            request = replace(request, compression=kind)
            if (kind := _format(request)) in {"parquet", "arrow"}:  # Their readers seek.
                request = copied(request.open())
    return request, kind


def _format(request: Request) -> str | None:
    if not (start := request.open().read(16)):
        raise request.refusal("the file is empty")
    return found.lastgroup if (found := _FORMAT.match(start)) else None


def _open(request: Request, kind: str | None) -> Source:
    if kind in {"arrow", "arrows"}:
        return open_ipc(request, is_stream=kind == "arrows")
    if kind is not None:
        raise request.refusal("this is a workbook or an archive. Unpack it, or save it as CSV")
    if re.search(r"(?i)\.(parquet|pq|arrows?|feather|ipc)(\.gz)?$", request.name):
        raise request.refusal("despite its name, this is not a Parquet or an Arrow file")
    with request.text() as file:
        start = file.read(256).removeprefix("\ufeff").lstrip()
    if "\0" in start[:4] or "\n\0" in start:  # UTF-16 without a mark may pass for UTF-8.
        raise request.refusal(NOT_TEXT.format(request.options.encoding))
    is_json = re.search(r"(?i)\.(nd)?jsonl?(\.gz)?$", request.name) or _JSON.match(start)
    return open_json(request) if is_json else open_csv(request)


def _wanted_schema(source: Source) -> pa.Schema:
    """With the partition, the declared types, and the null type for what is not needed."""
    request, own = source.request, set(map(str.lower, source.schema.names))
    added = [(key, x.type) for key, x in request.partition.items() if key.lower() not in own]
    schema = pa.schema([*source.schema, *added])
    needed = request.needed(schema.names)
    met = {name.lower() for name, declared in needed.items() if declared is not None}
    for name in (name for name in request.columns.names if name.lower() not in met):
        asker = "the program reads" if request.options.program else "--schema declares"
        raise request.refusal(f"{asker} `{name}`, but the columns are {', '.join(schema.names)}")
    types = [needed.get(name, pa.null()) for name in schema.names]
    return pa.schema(f if t is None else (f.name, t) for f, t in zip(schema, types, strict=True))


def _common_schema(schema: pa.Schema, source: Source, first: str) -> pa.Schema:
    """One to which a cast keeps each value, or fails."""
    request, other = source.request, _wanted_schema(source)
    ours, theirs = request.needed(schema.names), request.needed(other.names)
    for name in sorted(ours.keys() ^ theirs.keys()):
        which = f"has a column `{name}`, and this has none" if name in ours else f"has no `{name}`"
        raise request.refusal(f"{first} {which}")
    for name in ours if schema != other else ():
        if schema.names.count(name) + other.names.count(name) > 2:
            raise request.refusal(f"its columns cannot be matched: `{name}` is there twice")
        old, new = schema.field(name), other.field(name)
        why = f"{new.type}, but {old.type} in the files before. Declare its type in --schema"
        refusal = request.refusal(f"column `{name}` is {why}")
        pair = [pa.schema([old]), pa.schema([new])]
        try:
            [field] = pa.unify_schemas(pair, promote_options="permissive")
        except pa.ArrowException:
            raise refusal from None
        decimals = {f.type.bit_width for f in (old, new) if pa.types.is_decimal(f.type)}
        if decimals and pa.types.is_floating(field.type):
            raise refusal
        if pa.types.is_decimal256(field.type) and 256 not in decimals:
            field = field.with_type(pa.decimal128(MAX_DIGITS, field.type.scale))
        schema = schema.set(schema.get_field_index(name), field)
    return schema
