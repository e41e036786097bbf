// How a kernel learns that its run should end, here from the host.
#pragma once

#include "target.hpp"

/// For the copy of a loop that only reads, which long rows take.
#define JITFORM_FOR_LONG_ROWS __attribute__((pure)) JITFORM_OUTLINE

namespace jitform::rt {

/// Whether this thread's run has been stopped. It is declared pure, so that a loop which may call
/// it is optimised as well as one that cannot; `progress` keeps two calls from being taken for one.
extern "C" __attribute__((pure, cold)) bool jitform_is_stopped(i64 progress) noexcept;

namespace native {

/// It saves the registers that it uses, so that its callers need not.
#ifdef __clang__
__attribute__((preserve_most))
#endif
__attribute__((pure, cold, noinline)) inline bool is_stopped(i64 progress) {
  return jitform_is_stopped(progress);
}

}  // namespace native
}  // namespace jitform::rt
