"""`TransformProgram`, which is compiled once and run on batch after batch."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cached_property, partial
from types import SimpleNamespace
from typing import Any, NoReturn, TypedDict

import pyarrow as pa

from jitform import _core
from jitform._data.arrow import Data, SchemaLike, refuse_cut_names, to_schema
from jitform._data.frames import is_on_host, open_data, schema_of
from jitform._data.lazy_frames import LazyResults
from jitform._data.results import PandasResults
from jitform._data.unreadable import Wanted, blaming_stand_ins, refuse_stand_ins
from jitform._data.values import scalar_argument
from jitform._errors import Error
from jitform._expressions.computation import Select, Where, to_computation
from jitform._expressions.expr import Function
from jitform._expressions.metadata import Metadata, to_metadata
from jitform._expressions.udfs import UdfLanguage, to_udf
from jitform._gpu.devices import made_on, resident_data
from jitform._gpu.stream_handles import stream_handle
from jitform._interception.hook_dispatch import Stack, announcing
from jitform._interception.interceptor_class import Interceptor
from jitform._programs.array_runs import ArrayRuns
from jitform._programs.batch_by_batch import map_stream, map_table, without_needless_cuts
from jitform._programs.options import (
    Compile,
    Deadline,
    Filter,
    Input,
    Layouts,
    Limits,
    Lowering,
    OnError,
    RunOptions,
    check_seconds,
    microseconds_of,
    program_options,
    to_limits,
    with_one_time,
)
from jitform._programs.records import record_runner

_DEFAULT_OPTIONS = RunOptions()
_ROW_NUMBER = "__jitform_row_number__"


class _Build(TypedDict):
    """The options that a saved program does not hold."""

    target: str
    device: int
    threads: int | None
    lowering: Lowering
    limits: Limits | Mapping[str, float] | None
    compile_only: bool
    compile: Compile | None
    on_error: OnError
    layouts: Layouts
    host_functions: Mapping[str, object]
    """Held here, they live as long as the program."""


class TransformProgram:
    """A compiled transform. Any number of threads may run it at once.

    Args:
        schema: The columns that each run brings: a schema, a dict of types, or sample data.
        select: A SQL select list, or a lambda from `Columns` to a dict of expressions, which is
            called once.
        where: The condition for a row to be kept, in the same form as `select`.
        scalars: The names and types of values that each run brings; `$name` in SQL.
        outputs: The result's schema. A UDF needs it; expressions are cast to it, in order. A null
            in a field that is not nullable is an `invalid_value` error.
        udf: In place of `select`, the source of `__device__ void f(Out*..., In...)`.
        udf_language: "cpp", or for CUDA "ptx" or "ltoir".
        entry: The UDF's function; by default `transform`, or else the first.
        null_aware: The UDF takes `optional<T>`, and is called for rows with nulls too.
        has_user_data: The UDF's arguments are led by `(void* user_data, cudf::size_type row)`.
        headers: What the UDF's `#include` finds, by name.
        supplied_offsets: The text outputs that the UDF writes in place.
        functions: Named UDFs that `select` and `where` may call.
        filter: What `where` gives: the kept "rows"; those led by their `row_index` ("indices");
            or, without a select list, a "mask" over all rows.
        target: "cpu", "cuda" or "hip" for this machine, or what a fleet shares, like
            "cpu:x86-64-v3" or "cuda:sm_90".
        device: Which GPU, for a target that is one.
        threads: The most that one run may use; by default JITFORM_THREADS, or every core.
        interceptors: Hooks that change or watch the program, after those of any `with` around it.
        lowering: "fallback" computes `scaled_dot` as the operations that define it, and
            "native" keeps a GPU from using its vendor's GEMM.
        limits: Bounds on the program's size and on the memory that a run takes.
        compile_only: Fills the cache and loads nothing, so `target` may be another machine's.
        compile: When the program gets machine code; until then it is interpreted, with the same
            results. "eager" waits for it, "adaptive" compiles on the side once the program proves
            hot, and "never" only interprets. By default JITFORM_COMPILE, or "eager".
        timeout: Seconds after which the build ends with a `cancelled` error.
        on_error: With "report", a failing row is kept with null outputs, and a last output,
            `row_error`, has its `code`, `expression` and `message`.
        layouts: "any" takes an input's type in another layout or encoding; "exact" refuses it.
        host_functions: What a UDF may declare `extern "C"` and call, by name: ctypes functions,
            Numba's `cfunc`s, or addresses.
    """

    def __init__(
        self,
        schema: SchemaLike | Data | None,
        select: Select | None = None,
        where: Where | None = None,
        *,
        scalars: SchemaLike | None = None,
        outputs: SchemaLike | None = None,
        udf: str | bytes | None = None,
        udf_language: UdfLanguage = "cpp",
        entry: str = "",
        null_aware: bool = False,
        has_user_data: bool = False,
        headers: Mapping[str, str] | None = None,
        supplied_offsets: Sequence[str] = (),
        functions: Sequence[Function] = (),
        filter: Filter = "rows",
        target: str = "cpu",
        device: int = 0,
        threads: int | None = None,
        interceptors: Sequence[Interceptor] = (),
        lowering: Lowering = "library",
        limits: Limits | Mapping[str, float] | None = None,
        compile_only: bool = False,
        compile: Compile | None = None,
        timeout: float | None = None,
        on_error: OnError = "raise",
        layouts: Layouts = "any",
        host_functions: Mapping[str, object] | None = None,
    ) -> None:
        columns, values = schema_of(schema), to_schema(scalars, "scalars")
        given = None if outputs is None else to_schema(outputs, "outputs")
        refuse_cut_names(columns, values, given)
        for name in supplied_offsets:
            if given is None or name not in given.names:
                raise Error(f"supplied_offsets names `{name}`, which is not in outputs", "spec")

        what: Any
        if udf is not None:
            if select is not None or where is not None or functions:
                raise Error(
                    "udf takes the place of select, where and functions. To combine them, "
                    "make it a jf.Function",
                    "spec",
                )
            what = to_udf(
                udf,
                language=udf_language,
                entry=entry or "",
                null_aware=null_aware,
                has_user_data=has_user_data,
                headers=headers or {},
            )
        elif entry or null_aware or has_user_data or headers or udf_language != "cpp":
            raise Error(
                "udf_language, entry, null_aware, has_user_data and headers go with udf", "spec"
            )
        else:
            what = to_computation(select, where, functions, columns.names)
        build = _Build(
            target=target,
            device=device,
            threads=threads,
            lowering=lowering,
            limits=limits,
            compile_only=compile_only,
            compile=compile,
            on_error=on_error,
            layouts=layouts,
            host_functions=dict(host_functions or {}),
        )
        stack = Stack(interceptors)
        options = program_options(stack.natives, filter=filter, timeout=timeout, **build)
        with blaming_stand_ins(columns):
            program = _core.build(columns, values, what, options, given, list(supplied_offsets))
        self._adopt(program, columns, values, build, stack)

    def _adopt(
        self,
        program: _core.Program,
        columns: pa.Schema,
        scalars: pa.Schema,
        build: _Build,
        stack: Stack,
    ) -> None:
        self._program = program
        self._columns = columns
        self._scalars = scalars
        self._scalar_types = dict(zip(scalars.names, scalars.types, strict=True))
        self._wanted = Wanted(columns, program)
        self._output_schema = self._schema_for(columns)
        self._variants = {(False, False): program}
        self._build = build
        self._stack = stack
        self._records: _core.RecordRunner | None = None

    @property
    def inputs(self) -> tuple[Input, ...]:
        """The columns, then the scalars."""
        return tuple(
            Input(field.name, field.type, fields is self._scalars, field.nullable)
            for fields in (self._columns, self._scalars)
            for field in fields
        )

    @property
    def used_inputs(self) -> tuple[Input, ...]:
        """Those that an output or the `where` depends on. A run need not bring the others."""
        inputs = self.inputs
        return tuple(inputs[i] for i in self._program.used_inputs())

    @property
    def output_schema(self) -> pa.Schema:
        """The names and types of the columns that a run gives."""
        return self._output_schema

    @property
    def output_metadata(self) -> tuple[Metadata, ...]:
        """What the graph says about each output."""
        places = range(len(self._output_schema))
        return tuple(to_metadata(self._program.output_metadata(i)) for i in places)

    @property
    def is_compiled(self) -> bool:
        """Whether runs use machine code of the program's own, and not the interpreter."""
        return self._program.is_compiled()

    def wait_until_compiled(self, timeout: float | None = None) -> bool:
        """Starts the compile if need be, and gives `is_compiled` when it or `timeout` is over."""
        check_seconds("timeout", timeout)
        return self._program.wait_until_compiled(timeout)

    def run(
        self, data: Data | None = None, options: RunOptions | None = None, /, **scalars: object
    ) -> Any:
        """Computes the outputs. Columns are matched by name, and only the used ones count.

        A pyarrow batch or table, a Polars or pandas frame and a dict of NumPy arrays each give
        their own kind. A stream, such as a DuckDB relation, gives a `pa.RecordBatchReader` that
        computes as it is read. Data on a GPU gives a `DeviceBatch`.
        """
        if options is None:
            if type(data) is dict and not scalars and is_on_host(data):
                result = None if self._array_runs is None else self._array_runs.run(data)
                if result is not None:
                    return result
            options = _DEFAULT_OPTIONS
        elif not isinstance(options, RunOptions):
            raise TypeError(f"expected RunOptions, got {options!r}. Scalars are passed by keyword")
        values = self._scalar_arguments(scalars) if scalars or self._scalar_types else []

        stream = 0 if options.stream is None else stream_handle(options.stream)
        timeout = options.timeout
        deadline = None if timeout is None else Deadline(timeout)
        now = microseconds_of(options.now)
        program = self._program

        def measured(batch: Any, first_row: int) -> Any:
            used = None if options.usage is None else _core.Usage()
            try:
                return run_batch(batch, first_row, used)
            finally:
                if used is not None and (total := options.usage) is not None:
                    total.peak_bytes = max(total.peak_bytes, used.peak_bytes)
                    total.result_bytes += used.result_bytes

        def run_batch(batch: Any, first_row: int, used: _core.Usage | None = None) -> Any:
            return program.run(
                batch,
                values,
                first_row,
                options.rows,
                options.user_data,
                tuple(options.string_offsets),
                options.validation == "contents",
                stream,
                timeout if deadline is None else deadline.seconds_left(),
                used,
                now,
                options.seed,
                options.first_row,
            )

        run: Callable[[Any, int], Any] = run_batch if options.usage is None else measured
        if self._stack.watches_runs:
            run = announcing(run, self, scalars)

        def step(batch: pa.RecordBatch, first_row: int) -> pa.RecordBatch:
            return pa.record_batch(run(batch, first_row))

        if not is_on_host(data) and (resident := resident_data(data, stream, self._wanted)):
            return made_on(options.stream, run(resident, 0))

        source, restore = open_data(data, self._wanted)
        self._wanted.check_names(source.schema)
        if isinstance(restore, LazyResults):
            return self._run_lazily(restore, options, scalars)
        if isinstance(source, pa.RecordBatch):
            return restore(step(source, 0))
        if isinstance(source, pa.RecordBatchReader):
            deadline = None  # Its reader sets the pace, so each batch has the whole timeout.
            # They may lie in the caller's arrays, which can change before the stream is read.
            values = [pa.concat_arrays([x]) if isinstance(x, pa.Array) else x for x in values]
            return restore(map_stream(step, source, options))

        if (narrow := without_needless_cuts(source, self._wanted)) is not None:
            source = narrow
        if not (isinstance(restore, PandasResults) and program.drops_rows()):
            program = self._variant(is_narrow=narrow is not None, numbers_rows=False)
            return restore(map_table(step, source, options))
        # The rows that are kept need their labels, so their numbers go through the filter too.
        program = self._variant(is_narrow=narrow is not None, numbers_rows=True)
        numbered = source.append_column(_ROW_NUMBER, pa.arange(0, source.num_rows))
        result = map_table(step, numbered, options)
        last = result.num_columns - 1 - (self._build["on_error"] == "report")
        return restore(result.remove_column(last), result.column(last))

    def run_record(self, record: Mapping[str, Any], /, **scalars: object) -> Any:
        """Computes the outputs of one row, from a dict of Python's values to another.

        None is null. The result is None if `where` drops the row.
        """
        runner = self._records
        if runner is None:
            is_any = self._build["layouts"] == "any"
            runner = record_runner(self._program, self.inputs, self._output_schema, is_any)
            self._records = runner
        if scalars and not scalars.keys() <= self._scalar_types.keys():
            self._refuse_scalars(scalars)
        values = record if type(record) is dict else _to_dict(record)
        if self._stack.watches_runs:
            return announcing(_ignoring_batch(runner, values, scalars), self, scalars)(record, 0)
        return runner.run(values, scalars)

    def _run_lazily(
        self, query: LazyResults, options: RunOptions, scalars: dict[str, object]
    ) -> Any:
        if options.rows is not None or options.string_offsets:
            raise Error(
                "rows and string_offsets describe one batch, and cannot fit a query", "spec"
            )
        narrow, kept = self._without_unused_columns(), self._scalars_for_later(scalars)
        options = with_one_time(options)

        def run(batch: Any, first_row: int) -> Any:
            return narrow.run(
                batch, replace(options, first_row=options.first_row + first_row), **kept
            )

        return query.then(
            run,
            narrow._columns.names,
            # Both number the rows of the whole frame.
            needs_all_rows=self._program.gives_indices() or options.user_data is not None,
        )

    def _scalars_for_later(self, scalars: dict[str, object]) -> dict[str, object]:
        """Checked now, and copied: the caller's arrays can change before a query runs."""
        self._scalar_arguments(scalars)
        return deepcopy(scalars)

    def _refuse_where(self, host: str) -> None:
        if self._program.drops_rows():
            raise Error(
                f"{host} gives one result for each row, so the program cannot have a where. "
                'For a condition, build it with filter="mask"',
                "spec",
            )

    @cached_property
    def _array_runs(self) -> ArrayRuns | None:
        if self._scalar_types or self._stack.watches_runs:
            return None
        return ArrayRuns.of(self._program, self._columns, self._output_schema)

    def _variant(self, *, is_narrow: bool, numbers_rows: bool) -> _core.Program:
        """The program for other columns. All of them share their machine code."""
        program = self._variants.get((is_narrow, numbers_rows))
        if program is None:
            program = self._program.without_unused_columns() if is_narrow else self._program
            if numbers_rows:
                program = program.carrying_row_numbers(_ROW_NUMBER)
            self._variants[is_narrow, numbers_rows] = program
        return program

    def _without_unused_columns(self) -> "TransformProgram":
        return _adopted(self._program.without_unused_columns(), self._build, self._stack)

    def _schema_for(self, columns: pa.Schema) -> pa.Schema:
        """The result's, in which an output that is one of `columns` has that field's metadata."""
        capsule = self._program.result_schema(columns.__arrow_c_schema__())
        return pa.schema(SimpleNamespace(__arrow_c_schema__=lambda: capsule))

    def explain(self, *, source: bool = False, assembly: bool = False) -> str:
        """The graph and the plan, and on request the generated C++ and the machine code."""
        return self._program.explain(source, assembly)

    def save(self, version: int | None = None) -> bytes:
        """The specs and the graph as JSON, for `load`: no machine code, and no target.

        It is a `limit` error if `load` would refuse the result under this program's limits.

        Args:
            version: Of the format, for a reader that runs an older release; by default the newest.
        """
        if version is not None and not -(2**31) <= version < 2**31:
            raise Error(f"cannot write version {version}: there is no such version", "format")
        return self._program.save(version, check_limits=True)

    def with_scalars(self, /, **scalars: object) -> "TransformProgram":
        """The program without these scalars, whose values it keeps a copy of.

        What depends on them alone, such as quantised weights, is computed here and never again.
        """
        types = self._scalar_types
        for name in scalars.keys() - types.keys():
            raise Error(f"the program has the scalars ({', '.join(types)}), got `{name}`", "spec")
        values = {name: scalar_argument(x, types[name], name) for name, x in scalars.items()}
        return _adopted(self._program.with_scalars(values), self._build, self._stack)

    def __reduce__(self) -> tuple[Callable[[bytes], "TransformProgram"], tuple[bytes]]:
        if self._build["host_functions"]:
            raise Error(
                "a program with host_functions cannot be pickled: their addresses are this "
                "process's. Save it, and give them to `load`",
                "unsupported",
            )
        return partial(load_trusted, **self._build), (self._program.save(None),)

    def __repr__(self) -> str:
        inputs = [f"{'$' * i.is_scalar}{i.name}: {i.type}" for i in self.inputs]
        outputs = [f"{field.name}: {field.type}" for field in self._output_schema]
        target = self._build["target"]
        return f"<TransformProgram ({_brief(inputs)}) -> ({_brief(outputs)}) for {target}>"

    def _scalar_arguments(self, given: dict[str, object]) -> list[Any]:
        types = self._scalar_types
        if given.keys() != types.keys():
            used = {each.name for each in self.used_inputs if each.is_scalar}
            if not used <= given.keys() <= types.keys():
                self._refuse_scalars(given)
        return [
            scalar_argument(given[name], type, name) if name in given else None
            for name, type in types.items()
        ]

    def _refuse_scalars(self, given: dict[str, object]) -> NoReturn:
        expected = ", ".join(self._scalar_types)
        raise Error(
            f"the program expects the scalars ({expected}), got ({', '.join(given)})", "spec"
        )


def load(
    saved: bytes | bytearray | memoryview | str,
    allow_native_code: bool = False,
    *,
    target: str = "cpu",
    device: int = 0,
    threads: int | None = None,
    interceptors: Sequence[Interceptor] = (),
    lowering: Lowering = "library",
    limits: Limits | Mapping[str, float] | None = None,
    compile_only: bool = False,
    compile: Compile | None = None,
    timeout: float | None = None,
    on_error: OnError = "raise",
    layouts: Layouts = "any",
    host_functions: Mapping[str, object] | None = None,
) -> TransformProgram:
    """Builds a program that `TransformProgram.save` wrote, in this release or an older one.

    Without `allow_native_code` it refuses a UDF, and is safe on bytes from anyone. The other
    options are those of `TransformProgram`. The program was intercepted before it was saved, so
    only `interceptors` apply, and none from a `with`.
    """
    if isinstance(saved, str):
        saved = saved.encode(errors="surrogatepass")
    elif not isinstance(saved, bytes | bytearray | memoryview):
        raise TypeError(f"expected the bytes of a saved program, got {type(saved).__name__}")
    build = _Build(
        target=target,
        device=device,
        threads=threads,
        lowering=lowering,
        limits=limits,
        compile_only=compile_only,
        compile=compile,
        on_error=on_error,
        layouts=layouts,
        host_functions=dict(host_functions or {}),
    )
    stack = Stack(interceptors, scoped=False)
    options = program_options(stack.natives, timeout=timeout, **build)
    return _adopted(_core.load(bytes(saved), allow_native_code, options), build, stack)


def load_trusted(
    saved: bytes, limits: Limits | Mapping[str, float] | None = None, **options: Any
) -> TransformProgram:
    """For a pickle or a task, whose sender can already run any code here. It may be of any size."""
    unbounded = replace(to_limits(limits), saved_bytes=2**62)
    return load(saved, allow_native_code=True, limits=unbounded, **options)


def infer_schema(
    schema: SchemaLike | Data | None,
    select: Select | None = None,
    where: Where | None = None,
    *,
    scalars: SchemaLike | None = None,
    functions: Sequence[Function] = (),
    filter: Filter = "rows",
    limits: Limits | Mapping[str, float] | None = None,
    timeout: float | None = None,
    target: str = "cpu",
    lowering: Lowering = "library",
    on_error: OnError = "raise",
    host_functions: Mapping[str, object] | None = None,
) -> pa.Schema:
    """The `output_schema` of such a program.

    It fails exactly where the build would, but needs no GPU, and compiles nothing unless a UDF is
    called.
    """
    columns, values = schema_of(schema), to_schema(scalars, "scalars")
    refuse_cut_names(columns, values)
    what = to_computation(select, where, functions, columns.names)
    stack = Stack(())
    options = program_options(
        stack.natives,
        filter=filter,
        limits=limits,
        timeout=timeout,
        target=target,
        lowering=lowering,
        on_error=on_error,
        host_functions=host_functions,
    )
    with blaming_stand_ins(columns):
        outputs = pa.schema(_core.infer_outputs(columns, values, what, options))
    refuse_stand_ins(outputs)
    return outputs


def _adopted(built: _core.Program, build: _Build, stack: Stack) -> TransformProgram:
    columns, scalars = map(pa.schema, built.inputs())
    program = TransformProgram.__new__(TransformProgram)
    program._adopt(built, columns, scalars, build, stack)
    return program


def _to_dict(record: object) -> dict[str, Any]:
    if not isinstance(record, Mapping):
        raise TypeError(f"a record is a dict of values, got {type(record).__name__}")
    return dict(record)


def _ignoring_batch(
    runner: _core.RecordRunner, record: dict[str, Any], scalars: dict[str, object]
) -> Callable[[Any, int], Any]:
    return lambda *_: runner.run(record, scalars)


def _brief(items: list[str], most: int = 8) -> str:
    return ", ".join(items if len(items) <= most else [*items[:most], f"{len(items) - most} more"])
