// A DLPack tensor as a column, without a copy: how NumPy, PyTorch and JAX share their arrays.
#pragma once

#include <jitform/column.hpp>

struct DLManagedTensor;

namespace jitform {

// The tensor has one dimension, lies compactly in the CPU's memory, and holds integers, float32 or
// float64. Any other is a `spec` error.

/// A view that borrows the tensor's memory, which must outlive it.
JITFORM_API column_view view_tensor(DLManagedTensor const& tensor);
/// A view that owns the tensor. Its deleter is called once, even where this throws.
JITFORM_API column_view import_tensor(DLManagedTensor* tensor);

}  // namespace jitform
