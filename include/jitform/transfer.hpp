// Moves columns between the host and a GPU, and waits for a GPU's work.
#pragma once

#include <jitform/column.hpp>
#include <jitform/device.hpp>

namespace jitform {

struct transfer_options {
  device_stream stream = nullptr;         ///< It must outlive a copy that is made on a GPU.
  device_allocator* allocator = nullptr;  ///< For a copy on a GPU. Null is the device's pool.
};

/// A copy in that device's memory, which keeps its buffers and its name alive. `{}` is the host.
/// Where that is one end, the copy is complete on return. From one GPU to another, `options` are
/// the second's.
JITFORM_API column_view copy_to(column_view const& column, device_id to,
                                transfer_options const& options = {});
JITFORM_API table copy_to(table const& columns, device_id to, transfer_options const& options = {});

/// Makes work that is queued on `stream` from now on wait until the column is ready. The host does
/// not wait.
JITFORM_API void order_after(column_view const& column, device_stream stream);

/// Waits for a stream, reports a fault in its work, and lets go of the arguments of ended runs.
JITFORM_API void synchronise(device_id device, device_stream stream = nullptr);

}  // namespace jitform
