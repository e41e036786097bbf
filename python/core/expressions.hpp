// Binds the three ways to say what to compute: SQL text, UDFs and the builder.
// Operators and the conversion of Python's values are in jitform/_expressions/expr.py.
#pragma once

#include <jitform/program.hpp>

#include <nanobind/nanobind.h>

namespace jitform::python {

/// An `Sql`, a `Udf`, or a callable that takes a `Builder`. The result borrows a callable, and
/// may be used, copied and dropped without the GIL.
computation to_computation(nanobind::handle what);

void bind_expressions(nanobind::module_& module);

}  // namespace jitform::python
