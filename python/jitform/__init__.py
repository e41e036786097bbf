"""Compile a column transform once, and run it on Arrow batches at vector speed.

>>> import jitform as jf, pyarrow as pa
>>> table = pa.table({"price": [10.0, 20.0]})
>>> net = jf.TransformProgram(table.schema, "price * (1 - $rate) AS net",
...                           scalars={"rate": pa.float64()})
>>> net.run(table, rate=0.25).to_pydict()
{'net': [7.5, 15.0]}
"""

from jitform import _core, datafusion, interceptors, polars, spark
from jitform._data.arrays import to_arrow, to_numpy
from jitform._errors import Error
from jitform._expressions.blocks import dequantize_blocks, quantize_blocks
from jitform._expressions.computation import Columns
from jitform._expressions.dots import dot_general, scaled_dot
from jitform._expressions.expr import Expr, Function, call, concatenate, literal
from jitform._expressions.lambdas import list_filter, list_reduce, list_transform
from jitform._expressions.metadata import Attributes, Metadata
from jitform._expressions.powers import pow2_decompose, pow2_round_down, pow2_round_up
from jitform._gpu.devices import DeviceBatch, DeviceColumn, synchronise, to_device
from jitform._interception.interceptor_class import (
    Binder,
    CodeEvent,
    Evaluation,
    Interceptor,
    RunCall,
    RunOutcome,
)
from jitform._programs.direct import transform
from jitform._programs.options import Input, Limits, RunOptions, RunUsage
from jitform._programs.process import (
    Operation,
    duckdb_extension,
    idle_memory,
    idle_memory_limit,
    operations,
    release_memory,
    set_idle_memory_limit,
    set_log_level,
    stats,
)
from jitform._programs.program import TransformProgram, infer_schema, load
from jitform._types.narrow import bfloat16, float8_e4m3fn, float8_e5m2, float8_e8m0fnu, float16
from jitform._types.tensors import tensor

__version__ = _core.version()

__all__ = [
    "Attributes",
    "Binder",
    "CodeEvent",
    "Columns",
    "DeviceBatch",
    "DeviceColumn",
    "Error",
    "Evaluation",
    "Expr",
    "Function",
    "Input",
    "Interceptor",
    "Limits",
    "Metadata",
    "Operation",
    "RunCall",
    "RunOptions",
    "RunOutcome",
    "RunUsage",
    "TransformProgram",
    "bfloat16",
    "call",
    "concatenate",
    "datafusion",
    "dequantize_blocks",
    "dot_general",
    "duckdb_extension",
    "float8_e4m3fn",
    "float8_e5m2",
    "float8_e8m0fnu",
    "float16",
    "idle_memory",
    "idle_memory_limit",
    "infer_schema",
    "interceptors",
    "list_filter",
    "list_reduce",
    "list_transform",
    "literal",
    "load",
    "operations",
    "polars",
    "pow2_decompose",
    "pow2_round_down",
    "pow2_round_up",
    "quantize_blocks",
    "release_memory",
    "scaled_dot",
    "set_idle_memory_limit",
    "set_log_level",
    "spark",
    "stats",
    "synchronise",
    "tensor",
    "to_arrow",
    "to_device",
    "to_numpy",
    "transform",
]
