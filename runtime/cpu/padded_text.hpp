// A constant text with room after it, so that it is read and copied in whole vectors as others are.
#pragma once

#include "core.hpp"

#define JITFORM_16_ZEROS "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
#define JITFORM_TEXT(literal) \
  padded_text(literal JITFORM_16_ZEROS JITFORM_16_ZEROS JITFORM_16_ZEROS JITFORM_16_ZEROS)

namespace jitform::rt {

template <i64 Size>
JITFORM_INLINE text padded_text(char const (&bytes)[Size]) {
  return {bytes, Size - 1 - scratch_slack, bytes + Size};
}

}  // namespace jitform::rt
