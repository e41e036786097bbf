// DLPack tensors as NumPy sees them. Its own importer refuses the narrow floats, so here it is
// given their bits, and the type beside them.
#pragma once

#include <nanobind/nanobind.h>

namespace jitform::python {

void bind_tensors(nanobind::module_& module);

}  // namespace jitform::python
