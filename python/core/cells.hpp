// The builder's functions on cells.
#pragma once

#include <nanobind/nanobind.h>

namespace jitform::python {

void bind_cells(nanobind::module_& module);

}  // namespace jitform::python
