"""Looks at graphs after interception, without compiling them."""

from contextlib import ExitStack

import jitform as jf
import pyarrow as pa


class Recorder(jf.Interceptor):
    """Passes every call on, and keeps its result."""

    def __init__(self):
        self.values = []

    def bind(self, primitive, operands, attributes, next):
        results = next(primitive, operands, attributes)
        self.values.append(results[0])
        return results

    @property
    def primitives(self):
        return [value.primitive for value in self.values]

    def made_by(self, primitive):
        return [value for value in self.values if value.primitive == primitive]


def recorded(schema, select, *interceptors, **options):
    recorder = Recorder()
    with ExitStack() as scopes:
        for interceptor in (*interceptors, recorder):
            scopes.enter_context(interceptor)
        jf.infer_schema(schema, select, **options)
    return recorder


def cells(**arrays):
    return pa.record_batch({name: jf.to_arrow(array) for name, array in arrays.items()})
