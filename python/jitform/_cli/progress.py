"""What goes to standard error: messages, and on a terminal a progress bar for long work."""

import sys
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

from jitform import _core

_Part = TypeVar("_Part", bound=Sized)

PATIENCE = 1.0
"""The seconds that pass before a bar appears."""


def tracked(
    parts: Iterable[_Part], label: str, total: int | None = None, unit: str = " rows"
) -> Iterator[_Part]:
    """`parts`, whose lengths are counted towards `total` as they are taken."""
    if not sys.stderr.isatty():
        yield from parts
        return
    from tqdm import tqdm  # It is slow to import, and runs in scripts do without it.

    with tqdm(
        desc=printable(label), total=total, unit=unit, unit_scale=True, delay=PATIENCE, leave=False
    ) as bar:
        for part in parts:
            yield part
            bar.update(len(part))


def printable(text: str) -> str:
    """With escapes for whatever would act on a terminal."""
    return _core.printable(text.encode("utf-8", "backslashreplace"))


def tell(message: str) -> None:
    """Prints a line to standard error, in the place of any bar."""
    wipe = "\r\033[K" if sys.stderr.isatty() else ""
    print(f"{wipe}jitform: {printable(message)}", file=sys.stderr)
