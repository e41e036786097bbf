"""A UDF's code and options, as the library takes them."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

from jitform import _core
from jitform._errors import Error

UdfLanguage: TypeAlias = Literal["cpp", "ptx", "ltoir"]


def to_udf(
    code: str | bytes,
    *,
    language: UdfLanguage,
    entry: str,
    null_aware: bool,
    has_user_data: bool,
    headers: Mapping[str, str],
) -> _core.Udf:
    if language not in _core.UdfLanguage.__members__:
        raise Error(f"a UDF's language is 'cpp', 'ptx' or 'ltoir', got {language!r}", "spec")
    if not isinstance(code, str | bytes | bytearray | memoryview):
        raise TypeError(f"a UDF is a str or bytes, got {type(code).__name__}")
    source = code.encode() if isinstance(code, str) else bytes(code)
    known = _core.UdfLanguage[language]
    return _core.Udf(source, entry, null_aware, has_user_data, dict(headers), known)
