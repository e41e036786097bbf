// Looks up a flag that was computed for each entry of a dictionary, a block of rows at a time. In
// the loop itself that would be a load for each lane, and most dictionaries fit one register.
#pragma once

#include "bitmaps.hpp"
#include "columns.hpp"

namespace jitform::rt {

template <class Index>
class entry_flags : public block_flags {
 public:
  /// `flags` has a byte for each of the `entries`, and one more for null.
  JITFORM_INLINE entry_flags(argument const& flags, reader<Index> indices, i64 entries, i64 rows)
      : block_flags{false},
        flags_{flags},
        indices_{indices},
        entries_{entries},
        of_null_{flags_[entries] != 0},
        is_all_set_{entries < rows && entries < max_of<i32> && are_all_set(flags_, entries)},
        is_packed_{can_permute && entries < most_packed && entries < rows} {
#pragma clang loop vectorize(disable) unroll(disable)
    for (i64 entry = 0; is_packed_ && entry <= entries; ++entry)
      packed_[entry / 32] |= u32{flags_[entry] != 0} << (31 - entry % 32);
  }

  JITFORM_INLINE bool operator()(row at, bool valid) const {
    return (valid & (*this)[at]) | (!valid & of_null_);
  }

  JITFORM_INLINE void begin_block(i64 first, i64 count) {
    if (is_all_set_ && count == block_rows && are_all_entries(first)) {
      spread(~u64{0});
    } else {
      spread(is_packed_ && count == block_rows ? permuted(first) : loaded(first, count));
    }
  }

 private:
  using place = either<sizeof(Index) == 8, u64, u32>;

  JITFORM_INLINE static bool are_all_set(reader<u8> flags, i64 count) {
    u8 all = 1;
#pragma clang loop vectorize_width(32) interleave_count(1) unroll(disable)
    for (i64 entry = 0; entry < count; ++entry) all &= flags[entry];
    return all != 0;
  }

  JITFORM_INLINE bool are_all_entries(i64 first) const {
    place most = 0;
    for (i64 lane = 0; lane < block_rows; ++lane)
      most = __builtin_elementwise_max(most, place(indices_[first + lane]));
    return most < place(entries_);
  }

  JITFORM_INLINE u64 loaded(i64 first, i64 count) const {
    u64 found = 0;
#pragma clang loop vectorize(disable) unroll_count(8)
    for (i64 row = first + count; row-- > first;)
      found = 2 * found + u64{flags_[entry_of(indices_[row], true, entries_)] != 0};
    return found;
  }

  static constexpr i64 most_packed = 256;

#ifdef __AVX2__
  static constexpr bool can_permute = true;

  JITFORM_INLINE u64 permuted(i64 first) const {
    using words = int __attribute__((vector_size(32)));
    using floats = f32 __attribute__((vector_size(32)));
    using places = place __attribute__((ext_vector_type(8)));
    words table;
    __builtin_memcpy(&table, packed_, sizeof table);
    u64 found = 0;
#pragma clang loop unroll(full)
    for (i64 lane = 0; lane < block_rows; lane += 8) {
      places given;
#pragma clang loop unroll(full)
      for (int i = 0; i < 8; ++i) given[i] = place(indices_[first + lane + i]);
      auto const entry =
          __builtin_convertvector(__builtin_elementwise_min(given, places(entries_)), words);
      words const signs = __builtin_ia32_permvarsi256(table, entry >> 5) << (entry & 31);
      found |= u64(__builtin_ia32_movmskps256(__builtin_bit_cast(floats, signs))) << lane;
      asm("" : "+r"(found));  // Or the compiler joins the eight masks in a vector, slowly.
    }
    return found;
  }
#else
  static constexpr bool can_permute = false;

  JITFORM_INLINE static u64 permuted(i64 /*first*/) { return 0; }
#endif

  reader<u8> flags_;
  reader<Index> indices_;
  i64 entries_;
  bool of_null_;
  bool is_all_set_;  // Every entry has the flag, as when it says that the entry is valid.
  bool is_packed_;
  u32 packed_[most_packed / 32]{};  // In each word, the first entry is the sign.
};

}  // namespace jitform::rt
