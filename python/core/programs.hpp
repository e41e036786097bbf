// Binds `transform_program`, for one batch at a time, with the GIL released while it works.
// Tables and streams are taken apart in jitform/_programs/batch_by_batch.py.
#pragma once

#include <nanobind/nanobind.h>

namespace jitform::python {

void bind_programs(nanobind::module_& module);

}  // namespace jitform::python
