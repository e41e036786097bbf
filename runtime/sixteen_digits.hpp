// The digits of a number below 10^16. This is the portable form; cpu/ has one over vectors.
#pragma once

#include "text/eight_digits.hpp"

namespace jitform::rt {

class sixteen_digits {
 public:
  JITFORM_INLINE explicit sixteen_digits(u64 x)
      : high_{eight_digits(u32(x / ten_to<u64, 8>))}, low_{eight_digits(u32(x % ten_to<u64, 8>))} {}

  /// How many are left without the zeros at their end.
  JITFORM_INLINE i64 significant() const {
    return low_ != 0 ? 8 + size_without_zeros(low_) : size_without_zeros(high_);
  }
  JITFORM_INLINE void put_all(char* out) const {
    put_word(out, high_ | ascii_zeros);
    put_word(out + 8, low_ | ascii_zeros);
  }
  /// Without the zeros in front, but for the last. It may spoil 15 bytes after the end that it
  /// gives.
  JITFORM_INLINE char* put_unpadded(char* out) const {
    if (high_ == 0) return rt::put_unpadded(out, low_);
    return put_last_digits(rt::put_unpadded(out, high_), low_, 8);
  }

 private:
  u64 high_;
  u64 low_;
};

}  // namespace jitform::rt
