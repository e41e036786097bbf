"""The one exception that jitform raises for its own failures."""


class Error(Exception):
    """A failure, with the name of its kind in `code`, such as "type" or "overflow".

    What the message says is in attributes too. One that does not apply is None.

    Attributes:
        row: The lowest failing row, counted from 0 at the start of the batch, table or stream.
        reason: What is wrong, without where.
        expression: The operation that failed in that row, as SQL.
        columns: The names of the inputs that were refused; it may be empty.
        limit: The field of `Limits` that was passed.
        clause: The SQL text at fault: "select", "where" or "inputs".
        line: In that text, from 1.
        character: In that line, from 1.
    """

    __module__ = "jitform"

    def __init__(self, message: str, code: str = "internal", row: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.row = row
        self.reason = message
        self.expression: str | None = None
        self.columns: tuple[str, ...] = ()
        self.limit: str | None = None
        self.clause: str | None = None
        self.line: int | None = None
        self.character: int | None = None
        self._row_offset = 0  # Where the message has the row's number, if it does.


def at_row(error: Error, row: int, remark: str = "") -> Error:
    """The same failure under another row number, which `remark` follows in the message."""
    message, start = str(error), error._row_offset
    if start:
        before, after = message[:start], message[start + len(str(error.row)) :]
    else:
        before, after = f"{message} (at row ", ")"
    moved = Error(f"{before}{row}{remark}{after}")
    vars(moved).update(vars(error), row=row, _row_offset=len(before))
    return moved


def column_error(name: str, message: str) -> Error:
    """A `spec` error that refuses one input."""
    error = Error(message, "spec")
    error.columns = (name,)
    return error
