// The unit in which text is scanned and copied. This is the portable one, a byte at a time, which
// suits a GPU's threads; cpu/bytes.hpp has the same interface over vectors.
#pragma once

#include "core.hpp"

namespace jitform::rt {

/// A bit for each byte of a chunk, the first byte's lowest.
using byte_mask = u32;

/// The first `width` bytes of some text, or all of it if it is shorter.
class chunk {
 public:
  static constexpr i64 width = 1;

  /// `size` is at least 1. No byte past it is read, unless it lies before `limit`, as in `text`.
  JITFORM_INLINE chunk(char const* data, i64 /*size*/, char const* /*limit*/) : byte_{u8(*data)} {}

  JITFORM_INLINE byte_mask equal_to(char wanted) const { return byte_ == u8(wanted); }
  /// Of the first byte that is `wanted`. If there is none: `width`, or any place past the text.
  JITFORM_INLINE i64 place_of(char wanted) const { return byte_ != u8(wanted); }
  JITFORM_INLINE byte_mask beyond_ascii() const { return byte_ >= 0x80; }
  /// The bytes that do not continue a UTF-8 character.
  JITFORM_INLINE byte_mask character_starts() const { return (byte_ & 0xC0) != 0x80; }

  /// Changes the case of the 26 ASCII letters from `first`.
  JITFORM_INLINE void flip_case(char first) { byte_ ^= u8(byte_ - first) < 26 ? 0x20 : 0; }
  /// Writes `width` bytes, however few were read.
  JITFORM_INLINE void store(char* to) const { *to = char(byte_); }

 private:
  u8 byte_;
};

/// The place of the lowest bit of a mask that has one.
JITFORM_INLINE i64 first_in(byte_mask /*mask*/) { return 0; }
JITFORM_INLINE i64 count_in(byte_mask mask) { return mask; }

}  // namespace jitform::rt
