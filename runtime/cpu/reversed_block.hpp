// A wide chunk in reverse, which can be tested against any set of ASCII bytes.
#pragma once

#include "wide_bytes.hpp"

namespace jitform::rt {

/// The first byte has the highest bit, so that a sum's carries run toward the text's start.
class reversed_block {
 public:
  static constexpr i64 width = 64;

  /// The start of `s`. The bits of bytes past its end are arbitrary.
  JITFORM_INLINE explicit reversed_block(text s) : bytes_{wide_chunk{s}.reversed()} {
    constexpr u8 powers[16] = {1, 2, 4, 8, 16, 32, 64, 128};
    row_bits_ = looked_up(powers, bytes_ >> 4);
  }

  JITFORM_INLINE u64 equal_to(u8 wanted) const { return wide_chunk::bits_of(bytes_ == wanted); }
  JITFORM_INLINE u64 at_least(u8 least) const { return wide_chunk::bits_of(bytes_ >= least); }
  /// Of a set of ASCII bytes, in which bit `c / 16` of entry `c % 16` stands for `c`.
  JITFORM_INLINE u64 in_set(u8 const* members) const {
    return wide_chunk::bits_of((looked_up(members, bytes_ & u8(15)) & row_bits_) != u8(0));
  }

 private:
  using bytes = wide_chunk::bytes;
  using sixteen = u8 __attribute__((ext_vector_type(16)));
#ifdef __AVX512BW__
  using chars = char __attribute__((vector_size(width)));
#else
  using chars = char __attribute__((vector_size(chunk::width)));
#endif

  JITFORM_INLINE static chars shuffled(chars const& table, chars const& places) {
#ifdef __AVX512BW__
    return __builtin_ia32_pshufb512(table, places);
#elif defined(__AVX2__)
    return __builtin_ia32_pshufb256(table, places);
#else
    return __builtin_shufflevector(table, places);
#endif
  }

  /// Each place is below 16.
  JITFORM_INLINE static bytes looked_up(u8 const* entries, bytes const& places) {
    sixteen table;
    __builtin_memcpy(&table, entries, sizeof table);
    struct parts {
      chars each[width / sizeof(chars)];
    };
#define JITFORM_ALL 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    auto const tables = __builtin_bit_cast(
        parts,
        __builtin_shufflevector(table, table, JITFORM_ALL, JITFORM_ALL, JITFORM_ALL, JITFORM_ALL));
#undef JITFORM_ALL
    auto found = __builtin_bit_cast(parts, places);
#pragma clang loop unroll(full)
    for (chars& part : found.each) part = shuffled(tables.each[0], part);
    return __builtin_bit_cast(bytes, found);
  }

  bytes bytes_;
  bytes row_bits_;  // For each byte, its bit in an entry of a set.
};

}  // namespace jitform::rt
