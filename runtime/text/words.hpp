// Text eight bytes at a time, as a word whose lowest byte is the first.
#pragma once

#include "text.hpp"

namespace jitform::rt {

JITFORM_INLINE u64 word_at(char const* bytes) {
  u64 word = 0;
  copy_bytes(reinterpret_cast<char*>(&word), bytes, 8);
  return word;
}

JITFORM_INLINE void put_word(char* out, u64 word) {
  copy_bytes(out, reinterpret_cast<char const*>(&word), 8);
}

}  // namespace jitform::rt
