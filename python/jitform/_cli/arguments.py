"""The command line of `jitform run`."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NoReturn

from jitform import _core
from jitform._cli.outputs import FORMATS, format_of
from jitform._cli.progress import printable
from jitform._errors import Error

_EXAMPLES = """examples:
  jitform run trips.csv --select "zone, round(100 * tip / fare, 1) AS tip_pct"
  jitform run trips.csv --select "*" --where 'fare > $least' --set least=50 -o dear.parquet
  jitform run prices.csv --select "code, price * 2" --schema "price DECIMAL(9, 2)" --decimal ,
  jitform run day*.csv.gz --udf net.cpp --schema "price DOUBLE" --outputs "net DOUBLE" -o net.jsonl
"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


def parse_arguments(words: Sequence[str]) -> argparse.Namespace:
    """The options. A wrong call ends the process with status 2."""
    parser = _parser()
    options = parser.parse_intermixed_args(_with_values_attached(words))
    options.target = options.target or ["cpu"]
    options.limit = dict(options.limit)
    options.format = options.format or format_of(options.output)
    for mistake in _mistakes(options):
        parser.error(mistake)
    return options


def _mistakes(options: argparse.Namespace) -> Iterator[str]:
    if len(options.target) > 1 and not options.compile_only:
        yield "a run has one --target"
    if options.inputs.count("-") > 1:
        yield "standard input can be read only once"
    if options.udf is None and (options.outputs or options.null_aware):
        yield "--outputs and --null-aware go with --udf"
    if options.udf is not None and not options.outputs:
        yield "--udf needs --outputs, such as 'net DOUBLE'"
    if options.udf is not None and options.where:
        yield "--where goes with --select"
    if options.program is not None and (options.where or options.schema):
        yield "a saved program brings its own --where and --schema"
    others = [*options.inputs, options.output, options.udf, options.program]
    if options.trace and options.trace.resolve() in {Path(x).resolve() for x in others if x}:
        yield f"--trace would overwrite {options.trace}"
    if options.format is None:
        endings = ", ".join(f".{name}" for name in FORMATS if name != "table")
        yield f"the name {options.output} tells no format. End it in {endings}, or pass --format"
    if options.escape_formulas and options.format not in {"csv", "tsv"}:
        yield "--escape-formulas is for CSV and TSV output"
    is_binary = options.format in {"parquet", "arrow", "arrows"}
    if is_binary and options.output is None and sys.stdout.isatty():
        yield f"{options.format} is not for a terminal. Pass -o FILE"


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="jitform run",
        usage="%(prog)s INPUT... --select TEXT [--where TEXT] [-o OUTPUT] [OPTION]...",
        description="Transforms CSV, TSV, JSON Lines, Parquet and Arrow files, batch by batch.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("inputs", metavar="INPUT", nargs="+", help="files, folders, globs, or - for standard input")
    what = parser.add_mutually_exclusive_group(required=True).add_argument
    what("--select", metavar="TEXT", type=_text, help="a SQL select list")
    what("--udf", metavar="FILE", type=Path, help="a C++ function, in place of --select")
    what("--program", metavar="FILE", type=Path, help="a saved program, in place of --select")
    add("--allow-native-code", action="store_true", help="accept a UDF in the saved program")
    add("--where", metavar="TEXT", default="", type=_text, help="keep the rows where this is true")
    add("-o", "--output", type=_output, help="the file to write, in place of standard output")
    add("--format", choices=FORMATS, help="of the output; by default as its name says, or csv")
    add(
        "--escape-formulas",
        action="store_true",
        help="in CSV output, put ' before text that a spreadsheet would take for a formula",
    )
    add(
        "--set",
        metavar="NAME=VALUE",
        action="append",
        default=[],
        type=_setting,
        help="the value of $NAME",
    )
    add(
        "--schema",
        metavar="TEXT",
        type=_text,
        help="types for some columns and scalars: 'zip VARCHAR, $rate DECIMAL(4, 2)'",
    )
    add("--now", metavar="TIME", type=_instant, help="what now() gives: 2024-02-03T04:05:06Z")
    add("--seed", metavar="N", type=_count, help="makes random() and uuid() repeatable")
    add(
        "--target",
        action="append",
        default=[],
        help="cpu, a level such as cpu:x86-64-v3, cuda or hip",
    )
    add(
        "--limit",
        metavar="NAME=NUMBER",
        action="append",
        default=[],
        type=_limit,
        help=f"set {_core.limit_names()}",
    )
    add("--stats", action="store_true", help="print rows, times and cache counts to standard error")
    add(
        "--trace",
        metavar="FILE",
        type=Path,
        help="write a timeline of compiles and batches, in Chrome's trace format",
    )
    # How `jitform compile --schema-from` gets the very program that a run would build.
    add("--compile-only", action="store_true", help=argparse.SUPPRESS)
    add("--save", type=Path, help=argparse.SUPPRESS)

    add = parser.add_argument_group(
        "with --udf",
        "Its arguments are the outputs, the columns of --schema or else all, and the scalars.",
    ).add_argument
    add("--outputs", metavar="TEXT", type=_text, help="what it writes: 'net DOUBLE, ok BOOLEAN'")
    add("--null-aware", action="store_true", help="it takes optional<T>, and sees nulls too")

    add = parser.add_argument_group("CSV input, where the file does not tell").add_argument
    add(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the first row names the columns. If not, they are column0, column1...",
    )
    add("--delimiter", metavar="CHAR", type=_delimiter, help="between fields; 'tab' for a tab")
    add(
        "--encoding",
        metavar="NAME",
        type=_encoding,
        default="UTF-8",
        help="where it is not UTF-8, such as cp1252, utf-16 or shift_jis. For JSON Lines too",
    )
    add("--skip-rows", metavar="N", type=_count, help="the number of lines above the header")
    add(
        "--decimal", metavar="MARK", choices=[".", ","], default="", help="the decimal mark: . or ,"
    )
    add(
        "--date-order",
        choices=["dmy", "mdy", "ymd"],
        default="",
        help="of day, month and year in 03/04/2024",
    )
    add(
        "--null",
        metavar="TEXT",
        action="append",
        default=[],
        type=_text,
        help="a value that means null, in text columns too",
    )
    add("--verbatim", action="store_true", help="keep spaces around values, and empty last rows")
    return parser


def _with_values_attached(words: Sequence[str]) -> list[str]:
    """argparse would take the value in `--select -a` for an option."""
    joined: list[str] = []
    for word in words:
        if joined and joined[-1] in {"--select", "--where", "--null"} and word[:2] != "--":
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _text(word: str) -> str:
    """Arguments are UTF-8, even where the locale says ASCII."""
    try:
        return word.encode("utf-8", "surrogateescape").decode()
    except UnicodeError:
        raise argparse.ArgumentTypeError("the text is not UTF-8") from None


def _output(word: str) -> Path | None:
    return None if word == "-" else Path(word)


def _setting(word: str) -> tuple[str, str]:
    name, equals, value = _text(word).partition("=")
    if not name or not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, got {word!r}")
    return name.removeprefix("$"), value


def _limit(word: str) -> tuple[str, float]:
    name, bounds = word.partition("=")[0], _core.Limits()
    try:
        _core.set_limit(bounds, _text(word))
    except Error as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return name, getattr(bounds, name)


def _delimiter(word: str) -> str:
    delimiter = "\t" if word in {"tab", r"\t"} else word
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n':
        raise argparse.ArgumentTypeError(f"expected one ASCII character, not a quote, got {word!r}")
    return delimiter


def _encoding(word: str) -> str:
    try:
        "a".encode(word)
    except (LookupError, UnicodeError):
        raise argparse.ArgumentTypeError(f"{word!r} is not a known text encoding") from None
    return word


def _instant(word: str) -> datetime:
    """In UTC, unless it has an offset."""
    try:
        time = datetime.fromisoformat(word)
    except ValueError:
        message = f"expected a time like 2024-02-03T04:05:06Z, got {word!r}"
        raise argparse.ArgumentTypeError(message) from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _count(word: str) -> int:
    if not word.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a count, got {word!r}")
    return int(word)
