"""A GPU's streams, as other libraries hold them and as DLPack numbers them."""

from typing import Any

from jitform._errors import Error

_CUDA_LEGACY_STREAM = 1


def stream_handle(stream: Any) -> int:
    """The handle that `stream` is or holds. None is the default stream, which is 0."""
    if hasattr(stream, "__cuda_stream__"):
        stream = stream.__cuda_stream__()[1]
    for attribute in ("cuda_stream", "ptr"):  # PyTorch's, and CuPy's.
        stream = getattr(stream, attribute, stream)
    if stream is None:
        return 0
    if type(stream) is not int:
        raise TypeError(f"expected a stream or its handle, got {type(stream).__name__}")
    if not 0 <= stream < 2**64:
        raise Error(f"{stream} is not the handle of a stream", "spec")
    return stream


def to_dlpack_stream(handle: int, kind: str) -> int:
    return _CUDA_LEGACY_STREAM if kind == "cuda" and handle == 0 else handle


def from_dlpack_stream(stream: int | None, kind: str) -> int | None:
    """The handle of a consumer's stream, or None if it asks for no ordering."""
    if stream == -1:
        return None
    if stream in ((0,) if kind == "cuda" else (1, 2)):
        raise BufferError(f"DLPack does not allow the stream {stream} on {kind}")
    return stream_handle(stream)
