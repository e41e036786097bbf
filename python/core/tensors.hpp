// Tensors as NumPy sees them. It exchanges no narrow floats, so here their bits cross, and the type
// beside them.
#pragma once

#include <jitform/column.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <string>
#include <utility>

namespace jitform::python {

/// A compact array of floats: its bits, and the name of their type.
using array_bits =
    std::pair<nanobind::ndarray<nanobind::ro, nanobind::c_contig, nanobind::device::cpu>,
              std::string>;

/// Borrows it, as a column whose rows are its first axis, or without one as a scalar.
column_view view_array(array_bits const& array);
/// The way back, for a result that nothing else refers to: float32s, or the bits of bfloat16s.
nanobind::object to_bits(column_view const& array);

void bind_tensors(nanobind::module_& module);

}  // namespace jitform::python
