// Where a thread notes that its call of a UDF has failed, here in the host's memory.
#pragma once

#include "target.hpp"
#include "udf/status.hpp"

namespace jitform::rt {

/// As with `errno`, the address is the same throughout a kernel.
extern "C" __attribute__((const)) udf_library::errc* jitform_udf_failure() noexcept;

namespace native {

JITFORM_INLINE udf_library::errc& udf_failure() { return *jitform_udf_failure(); }

}  // namespace native
}  // namespace jitform::rt
