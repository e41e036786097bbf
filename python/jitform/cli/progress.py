"""A progress bar on a terminal, for work that lasts long enough to want one."""

import sys
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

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
        desc=label, total=total, unit=unit, unit_scale=True, delay=PATIENCE, leave=False
    ) as bar:
        for part in parts:
            yield part
            bar.update(len(part))


def tell(message: str) -> None:
    """Prints a line to standard error, in the place of any bar."""
    wipe = "\r\033[K" if sys.stderr.isatty() else ""
    print(f"{wipe}jitform: {message}", file=sys.stderr)
