// The portable form of cpu/wide_bytes.hpp. A GPU's thread gains nothing from it, and so code that
// uses a `wide_chunk` for a short cut asks `has_wide_chunks` first.
#pragma once

#include "bytes.hpp"

namespace jitform::rt {

inline constexpr bool has_wide_chunks = false;

class wide_chunk {
 public:
  static constexpr i64 width = 1;

  JITFORM_INLINE explicit wide_chunk(text s) : present_{s.size > 0} {
    if (present_) byte_ = u8(*s.data);
  }
  JITFORM_INLINE explicit wide_chunk(char const* data) : present_{true}, byte_{u8(*data)} {}

  JITFORM_INLINE wide_chunk whole() const {
    wide_chunk made = *this;
    made.present_ = true;
    return made;
  }
  JITFORM_INLINE u64 present() const { return present_; }
  JITFORM_INLINE u64 equal_to(char wanted) const { return present_ && byte_ == u8(wanted); }
  JITFORM_INLINE u64 equal_to(wide_chunk const& other) const { return equal_to(char(other.byte_)); }
  JITFORM_INLINE bool starts_with(wide_chunk const& other) const {
    return !other.present_ || equal_to(other) != 0;
  }
  JITFORM_INLINE u64 at_least(u8 least) const { return present_ && byte_ >= least; }
  JITFORM_INLINE u64 character_starts() const { return present_ && (byte_ & 0xC0) != 0x80; }

  JITFORM_INLINE void flip_case(char first) { byte_ ^= u8(byte_ - first) < 26 ? 0x20 : 0; }
  JITFORM_INLINE void exchange(wide_chunk const& source, char old, char fresh) {
    byte_ = source.byte_ == u8(old) ? u8(fresh) : byte_;
  }
  JITFORM_INLINE void store(char* to) const { *to = char(byte_); }
  JITFORM_INLINE void store_only(char* to, u64 /*kept*/) const { store(to); }
  JITFORM_INLINE void store_reversed(char* to, i64 /*size*/) const { store(to); }

 private:
  bool present_;
  u8 byte_ = 0;
};

JITFORM_INLINE void ask_ahead(char const* /*data*/) {}
JITFORM_INLINE void ask_ahead(text /*s*/) {}
JITFORM_INLINE i64 lowest_in(u64 mask) { return mask != 0 ? 0 : 64; }
JITFORM_INLINE i64 ones_in(u64 mask) { return i64(mask); }
JITFORM_INLINE u64 nth_bit(u64 mask, i64 earlier) { return earlier == 0 ? mask : 0; }

}  // namespace jitform::rt
