// A DLPack tensor as a column: how NumPy, PyTorch and JAX share their arrays.
#pragma once

#include <jitform/column.hpp>

struct DLManagedTensor;

namespace jitform {

// The first dimension is the rows, and any further ones are a cell's. The tensor lies in the CPU's
// memory and holds integers or floats, narrow ones too; any other is a `spec` error. It is copied
// only if it is not compact, and then the view owns the copy.

/// A view that borrows the tensor's memory, which must outlive it.
JITFORM_API column_view view_tensor(DLManagedTensor const& tensor);
/// A view that owns the tensor. Its deleter is called once, even where this throws.
JITFORM_API column_view import_tensor(DLManagedTensor* tensor);

}  // namespace jitform
