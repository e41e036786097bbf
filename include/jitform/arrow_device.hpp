// Exchange through the Arrow C Device interface: columns on a GPU, without a copy.
#pragma once

#include <jitform/arrow.hpp>

// The layout and the guard are fixed by Arrow's specification.
// NOLINTBEGIN
#ifndef ARROW_C_DEVICE_DATA_INTERFACE
#define ARROW_C_DEVICE_DATA_INTERFACE

#define ARROW_DEVICE_CPU 1
#define ARROW_DEVICE_CUDA 2
#define ARROW_DEVICE_CUDA_HOST 3
#define ARROW_DEVICE_OPENCL 4
#define ARROW_DEVICE_VULKAN 7
#define ARROW_DEVICE_METAL 8
#define ARROW_DEVICE_VPI 9
#define ARROW_DEVICE_ROCM 10
#define ARROW_DEVICE_ROCM_HOST 11
#define ARROW_DEVICE_EXT_DEV 12
#define ARROW_DEVICE_CUDA_MANAGED 13
#define ARROW_DEVICE_ONEAPI 14
#define ARROW_DEVICE_WEBGPU 15
#define ARROW_DEVICE_HEXAGON 16

extern "C" {
typedef int32_t ArrowDeviceType;

struct ArrowDeviceArray {
  struct ArrowArray array;
  int64_t device_id;
  ArrowDeviceType device_type;
  void* sync_event;
  int64_t reserved[3];
};
}
#endif
// NOLINTEND

namespace jitform {

// As their namesakes in arrow.hpp, for the host, CUDA and ROCm. A `sync_event` becomes the columns'
// `ready()`, and the other way round; none of these waits for it.

JITFORM_API column_view import_device_column(ArrowSchema const& schema, ArrowDeviceArray* array);
/// The columns keep the whole batch alive, as its event is the batch's.
JITFORM_API table import_device_batch(ArrowSchema const& schema, ArrowDeviceArray* batch);

/// A column on a GPU needs an owner.
JITFORM_API void export_device_column(column_view const& column, ArrowSchema* schema,
                                      ArrowDeviceArray* array);
/// All columns are on one device.
JITFORM_API void export_device_batch(table const& columns, ArrowSchema* schema,
                                     ArrowDeviceArray* batch);

}  // namespace jitform
