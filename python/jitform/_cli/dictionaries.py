"""Fits dictionaries that change between batches, at any depth, to what file formats allow."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

Change: TypeAlias = Callable[[pa.DictionaryArray], pa.Array]


def has_dictionary(kind: pa.DataType) -> bool:
    parts = (kind.field(i).type for i in range(kind.num_fields))
    return pa.types.is_dictionary(kind) or any(map(has_dictionary, parts))


def dictionaries_of(batch: pa.RecordBatch) -> list[pa.DictionaryArray]:
    """In the order in which `changed` meets them."""
    found: list[pa.DictionaryArray] = []

    def note(array: pa.DictionaryArray) -> pa.Array:
        found.append(array)
        return array

    changed(batch, note)
    return found


def changed(batch: pa.RecordBatch, change: Change) -> pa.RecordBatch:
    """With what `change` makes of each dictionary array, which may be of another type."""
    arrays = [_changed(array, change) for array in batch.columns]
    fields = [f.with_type(array.type) for f, array in zip(batch.schema, arrays, strict=True)]
    return pa.record_batch(arrays, schema=pa.schema(fields, batch.schema.metadata))


def _changed(array: pa.Array, change: Change) -> pa.Array:
    kind = array.type
    if pa.types.is_dictionary(kind):
        return change(array)
    if not has_dictionary(kind) or pa.types.is_union(kind) or pa.types.is_run_end_encoded(kind):
        return array
    if pa.types.is_struct(kind):
        parts = [_changed(array.field(i), change) for i in range(kind.num_fields)]
        fields = [field.with_type(part.type) for field, part in zip(kind, parts, strict=True)]
        mask = array.is_null() if array.null_count else None
        return pa.StructArray.from_arrays(parts, fields=fields, mask=mask)
    items = _changed(array.values, change)
    buffers = array.buffers()[: kind.num_buffers]
    kind = _list_like(kind, kind.field(0).with_type(items.type))
    return pa.Array.from_buffers(kind, len(array), buffers, array.null_count, array.offset, [items])


def _list_like(kind: pa.DataType, item: pa.Field) -> pa.DataType:
    if pa.types.is_map(kind):
        return pa.map_(*item.type, keys_sorted=kind.keys_sorted)
    if pa.types.is_fixed_size_list(kind):
        return pa.list_(item, kind.list_size)
    makers = (pa.list_, pa.large_list, pa.list_view, pa.large_list_view)
    return next(make(item) for make in makers if make(item).id == kind.id)


def without_null_entries(array: pa.DictionaryArray) -> pa.DictionaryArray:
    entries = array.dictionary
    return _recoded(array, entries.drop_null(), array.type) if entries.null_count else array


def unified(batches: Callable[[], Iterable[pa.RecordBatch]]) -> Iterator[pa.RecordBatch]:
    """The batches with the same dictionaries throughout. `batches` starts a pass over them."""
    merged: dict[int, _Merged] = {}
    for batch in batches():
        for i, array in enumerate(dictionaries_of(batch)):
            merged.setdefault(i, _Merged(array.type)).add(array.dictionary)
    for batch in batches():
        places = iter(merged.values())
        yield changed(batch, lambda array: next(places).recode(array))  # noqa: B023


class _Merged:
    """The entries of all dictionaries in one place, in the order in which they first came."""

    def __init__(self, kind: pa.DictionaryType) -> None:
        self._kind = kind
        self._entries = self._latest = pa.array([], kind.value_type)
        self._is_ordered = kind.ordered

    def add(self, entries: pa.Array) -> None:
        if entries.equals(self._latest):
            return
        self._latest = entries
        if len(self._entries) == 0:
            self._entries = entries
            return
        self._entries = pa.concat_arrays([self._entries, entries]).unique()
        # An order that the merged entries contradict would make comparisons wrong.
        places = pc.index_in(entries, self._entries)
        self._is_ordered &= pc.less(places[1:], places[:-1]).true_count == 0

    def recode(self, array: pa.DictionaryArray) -> pa.DictionaryArray:
        index = self._kind.index_type
        if len(self._entries) > 2 ** (index.bit_width - pa.types.is_signed_integer(index)):
            index = pa.int32()
        kind = pa.dictionary(index, self._kind.value_type, self._is_ordered)
        return _recoded(array, self._entries, kind)


def _recoded(array: pa.DictionaryArray, entries: pa.Array, kind: pa.DictionaryType) -> pa.Array:
    indices = array.indices
    if not array.dictionary.equals(entries):
        indices = pc.index_in(array.dictionary, entries).take(indices)
    return pa.DictionaryArray.from_arrays(
        indices.cast(kind.index_type), entries, ordered=kind.ordered
    )
