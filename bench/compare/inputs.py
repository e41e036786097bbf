"""The columns that the workloads read. The same seed gives the same values in every run."""

import subprocess

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from compare import BUILT

ROWS = 1 << 20


def _batch(columns: dict[str, pa.Array]) -> pa.RecordBatch:
    """A copy in Arrow's own memory, which is aligned to 64 bytes."""
    return pa.record_batch({name: pa.concat_arrays([array]) for name, array in columns.items()})


def doubles(rows: int = ROWS) -> pa.RecordBatch:
    random = np.random.default_rng(0)
    return _batch({name: pa.array(random.random(rows)) for name in "pdt"})


def integers_with_nulls(rows: int = ROWS) -> pa.RecordBatch:
    random = np.random.default_rng(0)
    return _batch(
        {
            name: pa.array(random.integers(-1000, 1000, rows), mask=random.random(rows) < 0.2)
            for name in "abc"
        }
    )


def decimals() -> pa.RecordBatch:
    """Of nine digits, since DuckDB refuses a product of more than eighteen."""
    random = np.random.default_rng(0)
    cents = {name: pa.array(random.integers(0, 10**9, ROWS)) for name in "pd"}
    money = pa.decimal128(12, 2)
    return _batch({name: x.cast(pa.decimal128(19)).view(money) for name, x in cents.items()})


def dates() -> pa.RecordBatch:
    days = np.random.default_rng(0).integers(0, 60 * 365, ROWS, dtype=np.int32)
    return _batch({"d": pa.array(days).view(pa.date32())})


def addresses() -> pa.RecordBatch:
    """Such as `kqzvb.mwoeitr@xbdlrqa.org`: 27 bytes on average."""
    random = np.random.default_rng(0)

    def any_of(words: list[str]) -> pa.Array:
        return pa.array(words).take(random.integers(0, len(words), ROWS))

    def word() -> pa.Array:
        letters = list("abcdefghijklmnopqrstuvwxyz")
        return any_of(["".join(random.choice(letters, n)) for n in random.integers(3, 12, 1000)])

    parts = [word(), ".", word(), "@", word(), any_of([".com", ".org", ".net", ".co.uk"])]
    return _batch({"e": pc.binary_join_element_wise(*parts, "")})


def ship_modes() -> pa.RecordBatch:
    modes = ["AIR", "FOB", "MAIL", "RAIL", "REG AIR", "SHIP", "TRUCK"]
    indices = np.random.default_rng(0).integers(0, len(modes), ROWS, dtype=np.int32)
    return _batch({"mode": pa.DictionaryArray.from_arrays(indices, modes)})


def tpch(table: str, *columns: str) -> pa.RecordBatch:
    read = pq.read_table(_tpch_file(table), columns=list(columns)).slice(0, ROWS)
    arrays = {name: read[name].combine_chunks() for name in columns}
    for name, array in arrays.items():
        if array.type == pa.string_view():
            arrays[name] = array.cast(pa.string())
    return _batch(arrays)


def _tpch_file(table: str) -> str:
    """Generated once, at a scale factor that gives just over `ROWS` rows."""
    folder = BUILT / "tpch"
    if not (file := folder / f"{table}.parquet").exists():
        scale = {"lineitem": "0.2", "part": "0.2", "orders": "0.7"}[table]
        words = ["parquet", "--scale-factor", scale, "--tables", table, "--output-dir", str(folder)]
        subprocess.run(["tpchgen-cli", *words], check=True, capture_output=True)
    return str(file)


def text_layouts(batch: pa.RecordBatch) -> dict[str, pa.RecordBatch]:
    """The batch, and if it has text, also the same with views in place of offsets."""
    fields = [f.with_type(pa.string_view()) if f.type == pa.string() else f for f in batch.schema]
    if pa.schema(fields) == batch.schema:
        return {"": batch}
    return {"offsets": batch, "views": batch.cast(pa.schema(fields))}


def in_small_batches(batch: pa.RecordBatch) -> pa.Table:
    """For a peer that makes a pass for each operation: its intermediates then stay in the cache."""
    return pa.Table.from_batches(pa.table(batch).to_batches(max_chunksize=1 << 14))


def decoded(batch: pa.RecordBatch) -> pa.RecordBatch:
    """For a peer that has no dictionaries."""
    plain = [x.dictionary_decode() if pa.types.is_dictionary(x.type) else x for x in batch.columns]
    return pa.record_batch(plain, names=batch.schema.names)


def is_one_dictionary(batch: pa.RecordBatch) -> bool:
    """Then a peer may compute once for each entry, and look the rows up."""
    return bool(batch.num_columns == 1 and pa.types.is_dictionary(batch[0].type))
