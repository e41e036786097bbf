// The portable form of cpu/base64_chunk.hpp.
#pragma once

#include "core.hpp"

namespace jitform::rt {

inline constexpr i64 base64_chunk_bytes = 3;

JITFORM_INLINE void put_base64_chunk(char* out, text s) {
  char const* const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  u32 group = 0;
  for (int i = 0; i < 3; ++i) group = group << 8 | (i < s.size ? u8(s.data[i]) : 0);
  for (int i = 0; i < 4; ++i) out[i] = alphabet[group >> (18 - 6 * i) & 63];
}

}  // namespace jitform::rt
