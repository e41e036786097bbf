// The portable form of cpu/text_parts.hpp: parts are written one at a time.
#pragma once

#include "list.hpp"

namespace jitform::rt {

inline constexpr i64 parts_at_once = 1;

JITFORM_INLINE bool put_parts_at_once(char* /*to*/, text /*s*/, i64 /*start*/, u64 /*ends*/) {
  return false;
}

}  // namespace jitform::rt
