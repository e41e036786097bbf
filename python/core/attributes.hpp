// Binds a node's attributes and a value's metadata. Attributes stay in C++, and are converted one
// at a time, when they are read: a constant can be a whole matrix.
#pragma once

#include <jitform/column.hpp>
#include <jitform/expr.hpp>

#include <nanobind/nanobind.h>

namespace jitform::python {

/// Not the map itself, which nanobind would turn into a dict.
struct node_attributes {
  attribute_map map;
};

/// A `Batch` of this one column.
nanobind::object exported_column(column_view const& column);

void bind_attributes(nanobind::module_& module);

}  // namespace jitform::python
