"""Data on a GPU. It comes and goes without a copy, by Arrow's device interface or by DLPack."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from jitform import _core
from jitform._data.frames import open_data
from jitform._data.unreadable import Wanted, refuse_stand_ins
from jitform._errors import Error
from jitform._gpu.stream_handles import from_dlpack_stream, stream_handle, to_dlpack_stream

_DLPACK_TYPES = {"cpu": 1, "cuda": 2, "hip": 10}
_DLPACK_GPUS = {2: "cuda", 13: "cuda", 10: "hip"}  # 13 is CUDA's managed memory.


class _OnDevice:
    def __init__(self, resident: _core.Resident) -> None:
        self._resident = resident

    @property
    def device(self) -> str:
        """Like "cuda:0"."""
        kind, index = self._resident.device()
        return "cpu" if kind.name == "cpu" else f"{kind.name}:{index}"

    def __len__(self) -> int:
        return self._resident.rows()

    def _schema(self) -> pa.Schema:
        return pa.schema(self._resident.schema())

    def _on_host(self) -> pa.RecordBatch:
        return pa.record_batch(self._resident.moved(_core.DeviceKind.cpu, 0, 0).host_batch())


class DeviceColumn(_OnDevice):
    """One column in a GPU's memory, which may still be on its way."""

    @property
    def type(self) -> pa.DataType:
        """The column's Arrow type."""
        return self._schema().field(0).type

    def to_host(self) -> pa.Array:
        """Waits for it, and copies it."""
        return self._on_host().column(0)

    def __arrow_c_device_array__(
        self, requested_schema: object = None, **options: object
    ) -> tuple[object, object]:
        _refuse_options(options)
        return self._schema().field(0).__arrow_c_schema__(), self._resident.column_capsule()

    def __dlpack_device__(self) -> tuple[int, int]:
        kind, index = self._resident.device()
        return _DLPACK_TYPES[kind.name], index

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """The capsule is the one without a version, which every consumer reads."""
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError(f"the column is shared only as it lies on {self.device}")
        handle = from_dlpack_stream(stream, self._resident.device()[0].name)
        try:
            capsule = self._resident.tensor_capsule()
        except Error as cause:
            raise BufferError(str(cause)) from None
        if handle is not None:
            self._resident.order_after(handle)
        return capsule

    def __repr__(self) -> str:
        return f"<DeviceColumn of {len(self)} {self.type} on {self.device}>"


class DeviceBatch(_OnDevice):
    """A record batch in a GPU's memory, which may still be on its way."""

    @property
    def schema(self) -> pa.Schema:
        """The columns' names and Arrow types."""
        return self._schema()

    def __getitem__(self, key: str | int) -> DeviceColumn:
        names = self.schema.names
        if isinstance(key, str) and names.count(key) != 1:
            raise KeyError(f"the batch has {names.count(key)} columns named `{key}`")
        index = names.index(key) if isinstance(key, str) else range(len(names))[key]
        return DeviceColumn(self._resident.column(index))

    def to_host(self) -> pa.RecordBatch:
        """Waits for it, and copies it."""
        return self._on_host()

    def __arrow_c_schema__(self) -> object:
        return self._resident.schema().__arrow_c_schema__()

    def __arrow_c_device_array__(
        self, requested_schema: object = None, **options: object
    ) -> tuple[object, object]:
        _refuse_options(options)
        return self.__arrow_c_schema__(), self._resident.batch_capsule()

    def __repr__(self) -> str:
        return (
            f"<DeviceBatch of {len(self)} rows ({', '.join(self.schema.names)}) on {self.device}>"
        )


def to_device(data: Any, target: str, device: int = 0, *, stream: object = None) -> DeviceBatch:
    """Anything that `run` takes, as one batch on a GPU. What is there already is not copied."""
    handle = stream_handle(stream)
    source = resident_data(data, handle)
    if source is None:
        source = _core.Resident.from_batch(_one_batch(data))
    return made_on(stream, source.moved(_gpu_kind(target, device), device, handle))


def made_on(stream: object, result: _core.Resident) -> DeviceBatch:
    """Its memory is freed on that stream, so it keeps the stream's object alive."""
    return DeviceBatch(result if stream is None else result.holding(stream))


def synchronise(target: str, device: int = 0, *, stream: object = None) -> None:
    """Waits for a stream, raises a fault in its work, and lets go of ended runs' arguments."""
    _core.synchronise(_gpu_kind(target, device), device, stream_handle(stream))


def resident_data(data: Any, stream: int, wanted: Wanted | None = None) -> _core.Resident | None:
    """`data`, ready for work on `stream`, if any of it is on a GPU."""
    if not isinstance(data, Mapping):
        return _core.Resident.from_batch(data) if _is_device_arrow(data) else None
    names = wanted and wanted.types
    columns = {name: data[name] for name in data if not names or name in names}
    if not any(_is_device_arrow(values) or _tensor_kind(values) for values in columns.values()):
        return None
    parts = [_column(name, values, stream, wanted) for name, values in columns.items()]
    for name, part in zip(columns, parts, strict=True):
        if part.rows() != parts[0].rows():
            first = f"`{next(iter(columns))}` has {parts[0].rows()}"
            raise Error(f"column `{name}` has {part.rows()} rows, but {first}", "spec")
    return _core.Resident.joined(parts, parts[0].rows())


def _column(name: str, values: Any, stream: int, wanted: Wanted | None) -> _core.Resident:
    if _is_device_arrow(values):
        return _core.Resident.from_column(values, name)
    if kind := _tensor_kind(values):
        capsule = values.__dlpack__(stream=to_dlpack_stream(stream, kind))
        return _core.Resident.from_tensor(capsule, name)
    return _core.Resident.from_column(_one_batch({name: values}, wanted).column(0), name)


def _is_device_arrow(data: Any) -> bool:
    if isinstance(data, pa.RecordBatch | pa.Array):
        return not data.is_cpu
    if not hasattr(data, "__arrow_c_device_array__"):
        return False
    # Only data on the host should offer the host's interface too, but pylibcudf's always does.
    return not hasattr(data, "__arrow_c_array__") or _core.lies_on_a_gpu(data)


def _tensor_kind(values: Any) -> str | None:
    if isinstance(values, pa.Array) or not hasattr(values, "__dlpack_device__"):
        return None
    return _DLPACK_GPUS.get(values.__dlpack_device__()[0])


def _one_batch(data: Any, wanted: Wanted | None = None) -> pa.RecordBatch:
    source = open_data(data, wanted)[0]
    if wanted is None:
        refuse_stand_ins(source.schema)
    if isinstance(source, pa.RecordBatch):
        return source
    table = source if isinstance(source, pa.Table) else source.read_all()
    columns = [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns]
    return pa.RecordBatch.from_arrays(columns, schema=table.schema)


def _gpu_kind(target: str, device: int) -> _core.DeviceKind:
    if target not in ("cuda", "hip") or not 0 <= device < 2**31:
        raise Error(f"expected cuda or hip and a GPU's index, got {target!r} and {device}", "spec")
    return _core.DeviceKind[target]


def _refuse_options(options: Mapping[str, object]) -> None:
    if given := [name for name, value in options.items() if value is not None]:
        raise NotImplementedError(f"unknown options: {', '.join(given)}")
