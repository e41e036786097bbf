"""Runs the command: builds the program, streams the files through it, and reports failures."""

import os
import signal
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow as pa

import jitform as jf
from jitform import _core
from jitform._cli.arguments import parse_arguments
from jitform._cli.inputs import open_inputs
from jitform._cli.outputs import open_file, open_output
from jitform._cli.programs import (
    declarations,
    load_program,
    program_builder,
    read_scalars,
    source_for,
)
from jitform._cli.progress import printable, tell, tracked
from jitform._cli.request import Request, Source
from jitform._errors import at_row
from jitform._programs.options import with_one_time

_ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def main() -> int:
    """The whole process."""
    if not os.environ.get("JITFORM_LOG"):
        jf.set_log_level("warn")
    # Each batch should reuse the memory of the last, and not have the system clear new pages.
    # glibc keeps free memory up to twice the largest block that it has seen freed.
    bytes(1 << 24)
    pa.enable_signal_handlers(False)
    for ending in _ENDINGS:
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, _end)
    return run(sys.argv[1:])


def _end(number: int, _frame: object) -> None:
    """An exception, unlike the default action, removes the unfinished output and any copies."""
    for ending in _ENDINGS:
        signal.signal(ending, signal.SIG_IGN)  # A second signal must not cut that short.
    # What is still buffered must not wait for a reader that has stalled.
    _drop_standard_output()
    sys.exit(128 + number)


def _drop_standard_output() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def run(words: Sequence[str]) -> int:
    """Carries out a command line, and returns the exit status."""
    options = parse_arguments(words)
    try:
        with (
            tempfile.TemporaryDirectory(prefix="jitform-") as scratch,
            _tracing(options.trace) as hooks,
        ):
            _transform(options, Path(scratch), hooks)
    except BrokenPipeError:
        # The reader has all that it wants. Python must not flush to it again as it ends.
        _drop_standard_output()
        return 0
    except (jf.Error, pa.ArrowException, OSError, UnicodeError, MemoryError) as failure:
        tell(_describe(failure))
        return 1
    return 0


@contextmanager
def _tracing(path: Path | None) -> Iterator[list[jf.Interceptor]]:
    """The interceptors for --trace. Its file is written after a failure too, which it shows."""
    if path is None:
        yield []
        return
    trace = jf.interceptors.Trace()
    failure = None
    with open_file(path) as file:
        try:
            yield [trace]
        except Exception as cause:
            failure = cause
        file.write(trace.timeline().encode())
    if failure is not None:
        raise failure


def _transform(options: Namespace, scratch: Path, hooks: list[jf.Interceptor]) -> None:
    start = time.perf_counter()
    saved = load_program(options, hooks) if options.program else None
    columns, types = declarations(options, saved)
    scalars = read_scalars(options, types)
    types |= {name: value.type for name, value in scalars.items()}
    request = Request(options, columns)
    sources = open_inputs(request, scratch)
    if saved:
        sources = [source_for(saved, source) for source in sources]
    opened = time.perf_counter()

    build = program_builder(request, sources[0].schema, types)
    if options.compile_only:
        for target in options.target:
            outcome = _core.compile_ahead(partial(build, target=target, compile_only=True))
            print(f"{target}: {outcome}")
        if options.save is not None:
            with open_file(options.save) as file:
                file.write(build(target=options.target[0], compile_only=True).save())
        return
    program = saved or build(target=options.target[0], interceptors=hooks)
    built = time.perf_counter()
    for name in types.keys() - scalars.keys():
        raise jf.Error(f"${name} has no value. Pass --set {name}=VALUE", "spec")

    counts = _stream(sources, program, scalars, options)
    if options.stats:
        counts |= {
            "inspect_ms": 1e3 * (opened - start),
            "build_ms": 1e3 * (built - opened),
            "total_ms": 1e3 * (time.perf_counter() - start),
            **jf.stats(),
        }
        for name, count in counts.items():
            print(f"{name}: {round(count, 2)}", file=sys.stderr)


def _stream(
    sources: list[Source],
    program: jf.TransformProgram,
    scalars: dict[str, pa.Scalar],
    options: Namespace,
) -> dict[str, float]:
    counts = {"rows_in": 0, "rows_out": 0, "compute_ms": 0.0}
    checked = with_one_time(
        jf.RunOptions(validation="contents", now=options.now, seed=options.seed)
    )
    # A bar would be drawn among the rows.
    prints_rows = options.output is None and options.format != "table" and sys.stdout.isatty()
    with open_output(options, program.output_schema) as write:
        for source in sources:
            name, batches, rows_before = source.request.name, source.batches(), 0
            for batch in batches if prints_rows else tracked(batches, name, source.rows):
                before = time.perf_counter()
                first_row = int(counts["rows_in"]) + rows_before
                try:
                    result = program.run(batch, replace(checked, first_row=first_row), **scalars)
                except jf.Error as error:
                    if error.row is None:
                        raise
                    remark = f" of {name} (the first row of data is 1)"
                    raise at_row(error, rows_before + error.row + 1, remark) from None
                counts["compute_ms"] += 1e3 * (time.perf_counter() - before)
                counts["rows_out"] += result.num_rows
                rows_before += batch.num_rows
                write(result)
            counts["rows_in"] += rows_before
    return counts


def _describe(failure: BaseException) -> str:
    if isinstance(failure, OSError) and failure.filename is not None:
        return f"{failure.filename}: {failure.strerror}"
    if isinstance(failure, jf.Error) and failure.code == "limit":
        return _core.naming_the_option(printable(str(failure)))
    return str(failure) or "out of memory"
