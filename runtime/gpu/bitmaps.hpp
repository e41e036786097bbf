// What follows a GPU's loop from wave to wave: the interface of ../cpu/bitmaps.hpp.
#pragma once

#include "columns.hpp"
#include "loop.hpp"

namespace jitform::rt {

/// Without a bitmap, every bit is set.
class bit_reader {
 public:
  JITFORM_INLINE bit_reader(void const* bits, i64 offset) : bits_{bits, offset} {}
  JITFORM_INLINE bool operator[](row at) const { return bits_[at.index]; }
  JITFORM_INLINE void end_wave(i64 /*first*/, i64 /*end*/) const {}

 private:
  bit_lookup bits_;
};

/// Without a bitmap, the bits are dropped.
class bit_writer {
 public:
  JITFORM_INLINE explicit bit_writer(void* bits) : bits_{static_cast<u8*>(bits)} {}
  JITFORM_INLINE void put(row /*at*/, bool value) { bit_ = value; }
  JITFORM_INLINE void end_wave(i64 first, i64 end) {
    if (bits_ != nullptr) store_wave_bits(bits_, first, end, bit_);
    bit_ = false;
  }

 private:
  u8* bits_;
  bool bit_ = false;
};

}  // namespace jitform::rt
