from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from typing import Any, TypeAlias

from jitform.arrow import ArrowArray, ArrowSchema

_Computation: TypeAlias = Sql | Udf | Callable[[Builder], None]

class Schema:
    def __arrow_c_schema__(self) -> object: ...

class Batch:
    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]: ...

class Udf:
    def __init__(
        self,
        source: str,
        entry: str,
        null_aware: bool,
        has_user_data: bool,
        headers: Mapping[str, str],
    ) -> None: ...

class NamedUdf:
    def __init__(
        self, name: str, parameters: list[ArrowSchema], result: ArrowSchema, code: Udf
    ) -> None: ...
    def call(self, arguments: Sequence[Expr], /) -> Expr: ...

class Sql:
    def __init__(self, select: str, where: str, functions: Sequence[NamedUdf]) -> None: ...

class Expr:
    @staticmethod
    def constant(array: ArrowArray, /) -> Expr: ...
    @staticmethod
    def text(text: str, /) -> Expr: ...
    @staticmethod
    def null() -> Expr: ...
    @staticmethod
    def integer(high: int, low: int, /) -> Expr: ...
    def schema(self) -> Schema: ...
    def primitive(self) -> str: ...
    def operands(self) -> list[Expr]: ...
    def cast(self, type: ArrowSchema, /) -> Expr: ...
    def try_cast(self, type: ArrowSchema, /) -> Expr: ...
    def saturating_cast(self, type: ArrowSchema, /) -> Expr: ...

class Builder:
    def find(self, name: str, /) -> Expr: ...
    def output(self, name: str, value: Expr, /) -> None: ...
    def where(self, condition: Expr, /) -> None: ...

class Filter(Enum):
    rows = 0
    indices = 1
    mask = 2

class Limits:
    nesting: int
    nodes: int
    columns: int
    text_bytes: int
    run_bytes: int

class ProgramOptions:
    target: str
    device: int
    threads: int
    filter: Filter
    limits: Limits
    compile_only: bool

class Program:
    def run(
        self,
        batch: ArrowArray,
        scalars: list[float | int | ArrowArray],
        first_row: int,
        rows: int | None,
        user_data: object,
        string_offsets: tuple[ArrowArray, ...],
        check_contents: bool,
    ) -> Batch: ...
    def outputs(self) -> Schema: ...
    def explain(self, source: bool, assembly: bool, /) -> str: ...

def build(
    schema: ArrowSchema,
    scalars: ArrowSchema,
    what: _Computation,
    options: ProgramOptions,
    outputs: ArrowSchema | None,
    supplied_offsets: Sequence[str],
) -> Program: ...
def infer_outputs(
    schema: ArrowSchema, scalars: ArrowSchema, what: _Computation, options: ProgramOptions, /
) -> Schema: ...
def parse_inputs(declarations: str, /) -> tuple[Schema, Schema]: ...
def call(name: str, arguments: Sequence[Expr], /) -> Expr: ...
def real(array: ArrowArray, /) -> float: ...
def operations() -> list[dict[str, Any]]: ...
def stats() -> dict[str, int]: ...
def empty_memory_cache() -> None: ...
def set_log_level(level: str, /) -> None: ...
def version() -> str: ...
