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

import pyarrow as pa

from jitform._cli.arrow_input import open_ipc, open_parquet
from jitform._cli.csv.reader import open_csv
from jitform._cli.forms import ISO_TIMES
from jitform._cli.json_input import open_json_lines
from jitform._cli.request import Request, Source
from jitform._cli.text_column import Column, settle
from jitform._data.values import MAX_DIGITS

_MARKS = {
    rb"\x1f\x8b": "gzip",
    rb"\x28\xb5\x2f\xfd": "zstd",
    rb"BZh\d1AY": "bz2",
    rb"\x04\x22\x4d\x18": "lz4",
    rb"PAR1\x15": "parquet",
    rb"ARROW1\0\0": "arrow",
    # Before Arrow 0.15 a stream began with a length, and the offset of a flatbuffer's root.
    rb"\xff{4}|...\0[\x04\x08\x0c\x10\x14]\0{3}": "arrows",
    rb"PK\x03\x04|\xd0\xcf\x11\xe0|\xfd7zXZ": "archive",
}


def open_inputs(request: Request, scratch: Path) -> list[Source]:
    """All come in the first one's order of columns, and in common types."""
    names = [name for word in request.options.inputs for name in _files(word, request)]
    located = [
        _locate(replace(request, name=name, path=name, partition=partition), scratch)
        for name, partition in zip(names, _partitions(names, request), strict=True)
    ]
    parquet = open_parquet([file for file, kind in located if kind == "parquet"])
    sources = [next(parquet) if kind == "parquet" else _open(file, kind) for file, kind in located]
    schema = sources[0].schema
    for source in sources:
        if source.schema != schema:
            schema = _common_schema(schema, source, sources[0].request.name)
    return [source if source.schema == schema else source.cast(schema) for source in sources]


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
    """What Hive's `key=value` folders say of each file: integers, dates or else strings."""
    keys = list({key: 0 for name in names for key in re.findall(r"([^/=]+)=[^/]*/", name)})
    if not keys:
        return [{}] * len(names)
    import pyarrow.dataset as ds

    hive = ds.HivePartitioning(pa.schema((key, pa.string()) for key in keys))
    found = [ds.get_partition_keys(hive.parse(name)) for name in names]
    columns = Column.for_needed(keys, replace(request, name="the folders' names"))
    for column in (column for column in columns.values() if column.declared is None):
        # No type may take two folders for one, as a double would 1.1 and 1.10.
        column.forms, column.null_words = [column.forms[0], ISO_TIMES[0]], pa.array([], pa.string())
    texts = {i: pa.array([values.get(keys[i]) for values in found], pa.string()) for i in columns}
    settle(columns, lambda: iter([(len(names), texts)]), ",")
    typed = {column.name: column.read(texts[i]) for i, column in columns.items()}
    return [{k: typed[k][i] if k in typed else pa.NA for k in keys} for i in range(len(names))]


def _locate(request: Request, scratch: Path) -> tuple[Request, str | None]:
    """The input as a file that can be read more than once, and its format unless it is text."""

    def copied(stream: IO[bytes]) -> Request:
        with NamedTemporaryFile(dir=scratch, delete=False) as copy:
            shutil.copyfileobj(stream, copy)
        return replace(request, path=copy.name, compression=None)

    def sniffed() -> str | None:
        with request.blaming():
            start = request.open().read(16)
        if not start:
            raise request.refusal("the file is empty")
        return next((kind for mark, kind in _MARKS.items() if re.match(mark, start, re.S)), None)

    if request.name == "-":
        request = replace(copied(sys.stdin.buffer), name="standard input")
    elif not Path(request.path).is_file():
        with Path(request.path).open("rb") as pipe:
            request = copied(pipe)
    if (kind := sniffed()) in {"gzip", "zstd", "bz2", "lz4"}:
        request = replace(request, compression=kind)
        if (kind := sniffed()) in {"parquet", "arrow"}:  # Their readers seek.
            with request.blaming():
                request = copied(request.open())
    return request, kind


def _open(request: Request, kind: str | None) -> Source:
    if kind in {"arrow", "arrows"}:
        return open_ipc(request, is_stream=kind == "arrows")
    if kind is not None:
        raise request.refusal("this is a workbook or an archive. Unpack it, or save it as CSV")
    if re.search(r"(?i)\.(parquet|pq|arrows?|feather|ipc)(\.gz)?$", request.name):
        raise request.refusal("despite its name, this is not a Parquet or an Arrow file")
    with request.open_text() as file:
        start = file.read(256).lstrip("\ufeff \t\r\n")
    if "\0" in start[:4] or "\n\0" in start:  # UTF-16 without a mark may pass for UTF-8.
        raise request.not_text()
    if re.match(r"\[\s*\{", start):
        raise request.refusal("this is a JSON array. `jq -c '.[]'` makes JSON Lines of it")
    is_json = re.search(r"(?i)\.(nd)?jsonl?(\.gz)?$", request.name) or re.match(r'\{\s*["}]', start)
    return open_json_lines(request) if is_json else open_csv(request)


def _common_schema(schema: pa.Schema, source: Source, first: str) -> pa.Schema:
    request = source.request
    ours, theirs = ({n[i] for i in request.needed(n)} for n in (schema.names, source.schema.names))
    for name in sorted(ours ^ theirs):
        which = f"has a column `{name}`, and this has none" if name in ours else f"has no `{name}`"
        raise request.refusal(f"{first} {which}")
    for name in sorted(ours):
        if schema.names.count(name) + source.schema.names.count(name) > 2:
            raise request.refusal(f"its columns cannot be matched: `{name}` is there twice")
        pair = [schema.field(name), source.schema.field(name)]
        if (field := _common_field(*pair)) is None:
            raise request.refusal(
                f"column `{name}` is {pair[1].type}, but {pair[0].type} in the files before. "
                "Declare its type in --schema"
            )
        schema = schema.set(schema.get_field_index(name), field)
    return schema


def _common_field(*pair: pa.Field) -> pa.Field | None:
    """One to which a cast keeps each value, or fails."""
    try:
        [field] = pa.unify_schemas([pa.schema([f]) for f in pair], promote_options="permissive")
    except pa.ArrowException:
        return None
    if pa.types.is_floating(field.type) and any(pa.types.is_decimal(f.type) for f in pair):
        return None
    if pa.types.is_decimal256(field.type) and not any(pa.types.is_decimal256(f.type) for f in pair):
        return field.with_type(pa.decimal128(MAX_DIGITS, field.type.scale))
    return field
