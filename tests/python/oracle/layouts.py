"""Arrow arrays as awkward as the format allows.

There is garbage under nulls and before a slice, and each buffer is unaligned or touches a page that
cannot be read, so a kernel that reads one byte too many crashes the test.
"""

import ctypes
import itertools
import mmap
import struct

import numpy as np
import pyarrow as pa

from oracle.values import counts_of, has_items, is_bytes, is_text, to_bytes, types

PLACES = ["before a guard page", "after a guard page", "unaligned"]
INDEX_TYPES = [pa.type_for_alias(f"{u}int{bits}") for bits in (8, 16, 32, 64) for u in ("", "u")]
LIST_KINDS = [pa.list_, pa.large_list, pa.list_view, pa.large_list_view]
GARBAGE_TEXT = [b"", b"x", b"\xff\xf0", b"99999999999999999999999 and more \xe2"]

_libc = ctypes.CDLL(None, use_errno=True)
_libc.mprotect.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]


def plain_layouts(type):
    if is_text(type):
        return [pa.string(), pa.large_string(), pa.string_view()]
    if is_bytes(type):
        return [pa.binary(), pa.large_binary(), pa.binary_view()]
    if types.is_decimal(type):
        widths = [(pa.decimal128, 38), (pa.decimal64, 18), (pa.decimal32, 9)]
        return [make(type.precision, type.scale) for make, most in widths if type.precision <= most]
    if types.is_list(type):
        items = itertools.cycle(plain_layouts(type.value_type))
        return [kind(item) for kind, item in zip(LIST_KINDS, items, strict=False)]
    if types.is_map(type):
        return [pa.map_(key, type.item_type) for key in plain_layouts(type.key_type)]
    return [type]


def random_layout(random, type):
    if types.is_struct(type):
        return pa.struct([(field.name, random_layout(random, field.type)) for field in type])
    if types.is_list(type):
        return random.choice(LIST_KINDS)(_item_layout(random, type.value_type))
    if types.is_map(type):
        key = random.choice(plain_layouts(type.key_type))
        return pa.map_(key, _item_layout(random, type.item_type))
    layout = random.choice(plain_layouts(type))
    if random.random() < 0.2:
        layout = _decoded_layout(layout)
    if types.is_null(type) or random.random() < 0.75:
        return layout
    if random.random() < 0.3:
        return pa.run_end_encoded(random.choice([pa.int16(), pa.int32(), pa.int64()]), layout)
    return pa.dictionary(random.choice(INDEX_TYPES), layout)


def _item_layout(random, type):
    """With room in a dictionary for all the items of a column."""
    layout = random_layout(random, type)
    if types.is_struct(layout):
        return pa.struct([(field.name, _item_layout(random, field.type)) for field in type])
    return pa.dictionary(pa.int16(), layout.value_type) if types.is_dictionary(layout) else layout


def _decoded_layout(type):
    """One that kernels do not read as it is, if there is such a one."""
    if types.is_decimal(type):
        return pa.decimal256(type.precision, type.scale)
    return pa.bool8() if types.is_boolean(type) else type


def placed(data, place):
    """A buffer that holds `data`, between two pages without access."""
    page = mmap.PAGESIZE
    room = (len(data) // page + 1) * page
    memory = mmap.mmap(-1, room + 2 * page, flags=mmap.MAP_PRIVATE)
    start = [page + room - len(data), page, page + 1][PLACES.index(place)]
    memory[start : start + len(data)] = data
    whole = pa.py_buffer(memory)
    for guard in (0, page + room):
        assert _libc.mprotect(whole.address + guard, page, 0) == 0, ctypes.get_errno()
    return whole.slice(start, len(data))


def build(random, values, type, offset=0):
    """An array of `type` that holds `values`, and starts `offset` rows into its buffers."""
    if types.is_null(type):
        return pa.nulls(offset + len(values)).slice(offset)
    rows = [None] * offset + list(values)
    valid = [random.random() < 0.5 for _ in range(offset)] + [x is not None for x in values]
    if types.is_dictionary(type):
        return _dictionary(random, values, type, offset)
    if types.is_run_end_encoded(type):
        return _runs(random, rows, type).slice(offset, len(values))
    if isinstance(type, pa.Bool8Type):
        counts = [x and random.choice([1, 2, -128]) for x in values]
        return pa.ExtensionArray.from_storage(type, build(random, counts, pa.int8(), offset))
    children = None
    if types.is_struct(type):
        # Fields stay valid under a null struct.
        spare = next((row for row in rows if row), dict.fromkeys(type.names))
        contents = []
        children = [
            build(random, [(row or spare)[field.name] for row in rows], field.type, offset=3)
            for field in type
        ]
    elif has_items(type):
        contents, children = _lists(random, rows, type)
    elif types.is_boolean(type):
        contents = [_bitmap([random.random() < 0.5 if x is None else x for x in rows])]
    elif is_text(type) or is_bytes(type):
        contents = _text(random, [x.encode() if isinstance(x, str) else x for x in rows], type)
    else:
        contents = [
            b"".join(_garbage(random, type) if x is None else to_bytes(x, type) for x in rows)
        ]
    buffers = [placed(data, random.choice(PLACES)) for data in [_bitmap(valid), *contents]]
    if None not in values and random.random() < 0.5:
        buffers[0] = None
    return pa.Array.from_buffers(type, len(values), buffers, offset=offset, children=children)


def _bitmap(bits):
    # The spare bits of the last byte are set.
    return np.packbits(np.array(bits + [1] * (-len(bits) % 8), bool), bitorder="little").tobytes()


def _garbage(random, type):
    """Zero, -1, the extremes and noise: what traps a division or overflows a sum."""
    rest = type.byte_width - 1
    patterns = [b"\0" * rest + b"\0", b"\0" * rest + b"\x80", b"\xff" * rest + b"\x7f"]
    return random.choice([*patterns, b"\xff" * (rest + 1), random.randbytes(rest + 1)])


def _text(random, rows, type):
    if type not in (pa.string_view(), pa.binary_view()):
        rows = [random.choice(GARBAGE_TEXT) if row is None else row for row in rows]
        width = 8 if type in (pa.large_string(), pa.large_binary()) else 4
        offsets = np.cumsum([2, *map(len, rows)], dtype=f"i{width}")
        return [offsets.tobytes(), b"".join([b"\xff\xff", *rows])]
    views, stores = bytearray(), [bytearray(), bytearray()]
    for row in rows:
        if row is None:
            views += struct.pack("<i4sii", 2**30, b"wild", 77, 2**30)
        elif len(row) <= 12:
            views += struct.pack("<i12s", len(row), row)
        else:
            store = random.randrange(len(stores))
            views += struct.pack("<i4sii", len(row), row[:4], store, len(stores[store]))
            stores[store] += row
    return [views, *stores]


def _lists(random, rows, type):
    """Null rows have items too, and so has the room before the first row and after the last."""
    is_map = types.is_map(type)
    spare = next((row for row in rows if row), [])[:2]
    if types.is_fixed_size_list(type):
        items = [x for row in rows for x in row or [None] * type.list_size]
        return [], [build(random, items, type.value_type, offset=3)]
    is_view = types.is_list_view(type) or types.is_large_list_view(type)
    order = random.sample(range(len(rows)), len(rows)) if is_view else range(len(rows))
    items, starts, sizes = list(spare), [0] * len(rows), [0] * len(rows)
    for place in order:
        row = random.choice([[], spare]) if rows[place] is None else rows[place]
        starts[place], sizes[place] = len(items), len(row)
        items += row
    width = 8 if types.is_large_list(type) or types.is_large_list_view(type) else 4
    bounds = [starts, sizes] if is_view else [[*starts, len(items)]]
    items += random.choice([[], spare])
    if is_map:
        keys = build(random, [key for key, _ in items], type.key_type)
        values = build(random, [value for _, value in items], type.item_type, offset=3)
        keys = keys if not keys.buffers()[0] else pa.array(keys.to_pylist(), type.key_type)
        child = pa.StructArray.from_arrays([keys, values], fields=[type.key_field, type.item_field])
    else:
        child = build(random, items, type.value_type, random.choice([0, 5]))
    return [np.array(x, f"i{width}").tobytes() for x in bounds], [child]


def _runs(random, rows, type):
    """A last run lies beyond the rows."""
    runs = [list(run) for _, run in itertools.groupby([*rows, None], repr)]
    ends = pa.array(itertools.accumulate(map(len, runs)), type.run_end_type)
    values = build(random, [run[0] for run in runs], type.value_type, random.choice([0, 5]))
    return pa.RunEndEncodedArray.from_arrays(ends, values, type)


def _spelled(value):
    """`repr` alone hides a NaN's sign."""
    return repr(value), isinstance(value, float) and np.signbit(value)


def _dictionary(random, values, type, offset):
    """Some nulls are indices and some are entries, and one entry that no row uses is extreme."""
    entries = {_spelled(value): value for value in [*values, None]}
    if is_text(type.value_type):
        entries["unused"] = "not a number"
    elif types.is_integer(type.value_type) or types.is_decimal(type.value_type):
        entries["unused"] = counts_of(type.value_type)[-1]
    keys = random.sample(list(entries), len(entries))
    places = {key: index for index, key in enumerate(keys)}
    indices = [None if x is None and random.random() < 0.5 else places[_spelled(x)] for x in values]
    return pa.DictionaryArray.from_arrays(
        build(random, indices, type.index_type, offset),
        build(random, [entries[key] for key in keys], type.value_type, random.choice([0, 5])),
        safe=False,
    )
