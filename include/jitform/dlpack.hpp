// A DLPack tensor as a column: how NumPy, PyTorch and JAX share their arrays.
#pragma once

#include <jitform/column.hpp>

struct DLManagedTensor;

namespace jitform {

// The first dimension is the rows, and any further ones are a cell's. The tensor lies in the memory
// of the CPU, CUDA or ROCm, and holds integers or floats, narrow ones too; any other is a `spec`
// error. One that is not compact is copied on the CPU, and refused on a GPU. A tensor has no event:
// use it on the stream for which its producer made it ready.

/// A view that borrows the tensor's memory, which must outlive it.
JITFORM_API column_view view_tensor(DLManagedTensor const& tensor);
/// A view that owns the tensor. Its deleter is called once, even where this throws.
JITFORM_API column_view import_tensor(DLManagedTensor* tensor);

/// A tensor that shares the memory of a column without nulls, and is the caller's to delete. On a
/// GPU, call `order_after` with the consumer's stream.
JITFORM_API DLManagedTensor* export_tensor(column_view const& column);

}  // namespace jitform
