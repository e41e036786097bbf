// The interface of ../sixteen_digits.hpp over a CPU's vectors, with no branch on a number's length.
#pragma once

#include "text/eight_digits.hpp"

namespace jitform::rt {

class sixteen_digits {
 public:
  JITFORM_INLINE explicit sixteen_digits(u64 x)
      : number_{x < ten_to<u64, 16> ? x : ten_to<u64, 16> - 1} {
    using eights = u64 __attribute__((ext_vector_type(2)));
    using pairs = u16 __attribute__((ext_vector_type(8)));
    using products = u32 __attribute__((ext_vector_type(8)));
    auto const times = [](pairs a, u32 factor) JITFORM_LAMBDA {
      return __builtin_convertvector(__builtin_convertvector(a, products) * factor >> 16, pairs);
    };
    // Each step halves every group of digits, as `eight_digits` does.
    eights const halves = eights{x / ten_to<u64, 8>, x % ten_to<u64, 8>} & 0xFFFFFFFFU;
    eights const upper = halves * 0xD1B71759U >> 45;
    auto const fours = __builtin_bit_cast(pairs, upper | (halves - upper * 10000) << 32);
    pairs const hundreds = times(fours, 5243) >> 3;
    pairs const twos = __builtin_shufflevector(hundreds, pairs(fours - hundreds * u16(100)), 0, 8,
                                               2, 10, 4, 12, 6, 14);
    pairs const tens = times(twos, 6554);
    digits_ = __builtin_bit_cast(bytes, pairs((twos << 8) - tens * u16(10 * 256 - 1)));
  }

  JITFORM_INLINE i64 significant() const { return 16 - __builtin_clzg(not_zeros(), 16); }
  JITFORM_INLINE void put_all(char* out) const {
    bytes const made = digits_ | u8('0');
    __builtin_memcpy(out, &made, sizeof made);
  }
  JITFORM_INLINE char* put_unpadded(char* out) const {
    i64 const zeros = 16 - count();
#ifdef __SSSE3__
    using chars = char __attribute__((vector_size(16)));
    constexpr chars places{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    chars const made =
        __builtin_ia32_pshufb128(__builtin_bit_cast(chars, digits_), places + char(zeros)) | '0';
    __builtin_memcpy(out, &made, sizeof made);
#else
    char all[32]{};
    put_all(all);
    __builtin_memcpy(out, all + zeros, 16);
#endif
    return out + 16 - zeros;
  }

 private:
  using bytes = u8 __attribute__((ext_vector_type(16)));

  /// From the number and not from its digits, which the next row's place then need not wait for.
  JITFORM_INLINE i64 count() const {
    struct bounds {
      u64 each[17]{};
      constexpr bounds() {
        for (int i = 1; i < 17; ++i) each[i] = i == 1 ? 10 : 10 * each[i - 1];
      }
    };
    static constexpr bounds table;
    i64 const least = (64 - __builtin_clzg(number_ | 1)) * 1233 >> 12;  // Times the logarithm of 2.
    return least + (number_ >= table.each[least]);
  }

  JITFORM_INLINE u16 not_zeros() const {
    using flags = bool __attribute__((ext_vector_type(16)));
    return __builtin_bit_cast(u16, __builtin_convertvector(digits_ != u8(0), flags));
  }

  u64 number_;
  bytes digits_;
};

}  // namespace jitform::rt
