// Where a thread notes that its call of a UDF has failed, here on a GPU.
#pragma once

#include "target.hpp"
#include "udf/status.hpp"

namespace jitform::rt::native {

/// It starts with any value.
JITFORM_INLINE udf_library::errc& udf_failure() {
  JITFORM_SHARED udf_library::errc each[block_threads];
  return each[thread_in_block()];
}

}  // namespace jitform::rt::native
