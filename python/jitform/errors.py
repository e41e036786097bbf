"""The one exception that jitform raises for its own failures."""

import re


class Error(Exception):
    """A failure, with the name of its kind in `code`, such as "type" or "overflow".

    For a failure in the data, `row` is the lowest failing row, counted from 0 at the start of the
    batch, table or stream. Otherwise it is None.
    """

    __module__ = "jitform"

    def __init__(self, message: str, code: str = "internal", row: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.row = row


def at_row(error: Error, row: int, remark: str = "") -> Error:
    """The same failure under another row number, which `remark` follows in the message."""
    message = str(error)
    # The message quotes the expression, whose text might hold the same words.
    mentions = list(re.finditer(rf"\bat row {error.row}\b", message))
    if not mentions:
        return Error(f"{message} (at row {row}{remark})", error.code, row)
    unquoted = (m for m in mentions if message.count("`", 0, m.start()) % 2 == 0)
    start, end = next(unquoted, mentions[-1]).span()
    return Error(f"{message[:start]}at row {row}{remark}{message[end:]}", error.code, row)
