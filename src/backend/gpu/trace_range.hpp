// Marks a stretch of time for the vendor's profiler: an NVTX range for CUDA, a ROCTX one for HIP.
#pragma once

#include <jitform/device.hpp>

namespace jitform::gpu {

/// It does nothing where the vendor's marker library is not installed.
class trace_range {
 public:
  trace_range(device_kind kind, char const* name);
  trace_range(trace_range const&) = delete;
  trace_range& operator=(trace_range const&) = delete;
  ~trace_range() {
    if (pop_ != nullptr) pop_();
  }

 private:
  int (*pop_)() = nullptr;
};

}  // namespace jitform::gpu
