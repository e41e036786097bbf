"""Runs the command: builds the program, streams the file through it, and reports failures."""

import os
import signal
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa

import jitform as jf
from jitform import _core
from jitform.cli.arguments import parse_arguments
from jitform.cli.inputs import open_input
from jitform.cli.outputs import open_output
from jitform.cli.request import Request, Source, read_scalars
from jitform.errors import at_row


def main() -> int:
    """The whole process."""
    if not os.environ.get("JITFORM_LOG"):
        jf.set_log_level("warn")
    # An exception, unlike the default action, removes the unfinished output.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) == signal.SIG_DFL:
            signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        return run(sys.argv[1:])
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def run(words: Sequence[str]) -> int:
    """Carries out a command line, and returns the exit status."""
    options = parse_arguments(words)
    try:
        with tempfile.TemporaryDirectory(prefix="jitform-") as scratch:
            _transform(options, Path(scratch))
    except BrokenPipeError:
        # The reader has all that it wants. Python must not flush to it again as it ends.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (jf.Error, pa.ArrowException, OSError, UnicodeError, MemoryError) as failure:
        print(f"jitform: {_describe(failure)}", file=sys.stderr)
        return 1
    return 0


def _transform(options: Namespace, scratch: Path) -> None:
    start = time.perf_counter()
    request = Request.of(options, scratch)
    scalars = read_scalars(options.set, request.scalar_types)
    source = open_input(request)
    opened = time.perf_counter()

    build = partial(
        jf.TransformProgram,
        source.schema,
        options.select,
        options.where,
        scalars={name: value.type for name, value in scalars.items()}
        | {name: type for name, type in request.scalar_types.items() if name not in scalars},
    )
    if options.compile_only:
        for target in options.target:
            print(f"{target}: {_compile(partial(build, target=target, compile_only=True))}")
        return
    program = build(target=options.target[0])
    built = time.perf_counter()
    for name in request.scalar_types.keys() - scalars.keys():
        raise jf.Error(f"${name} has no value. Pass --set {name}=VALUE", "spec")

    counts = _stream(source, program, scalars, options, request.name)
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
    source: Source,
    program: jf.TransformProgram,
    scalars: dict[str, pa.Scalar],
    options: Namespace,
    name: str,
) -> dict[str, float]:
    checked = jf.RunOptions(validation="contents")
    rows_in = rows_out = 0
    seconds = 0.0
    with open_output(options.output, options.format, program.output_schema) as write:
        for batch in source.batches:
            before = time.perf_counter()
            try:
                result = program.run(batch, checked, **scalars)
            except jf.Error as error:
                if error.row is None:
                    raise
                remark = f" of {name} (the first row of data is 1)"
                raise at_row(error, rows_in + error.row + 1, remark) from None
            seconds += time.perf_counter() - before
            rows_in += batch.num_rows
            rows_out += result.num_rows
            write(result)
    return {"rows_in": rows_in, "rows_out": rows_out, "compute_ms": 1e3 * seconds}


def _compile(build: partial[jf.TransformProgram]) -> str:
    """Builds a program, and says what that took, in the words of `jitform compile`."""
    before = jf.stats()
    build()
    after = jf.stats()
    if after["compiles"] > before["compiles"]:
        _core.empty_memory_cache()  # So a second build shows what another process would find.
        build()
        if jf.stats()["compiles"] > after["compiles"]:
            raise jf.Error("the cache could not keep the code. Check JITFORM_CACHE_DIR", "io")
        return "compiled"
    return "nothing to compile" if after == before else "already in the cache"


def _describe(failure: BaseException) -> str:
    if isinstance(failure, OSError) and failure.filename is not None:
        return f"{failure.filename}: {failure.strerror}"
    return str(failure) or "out of memory"
