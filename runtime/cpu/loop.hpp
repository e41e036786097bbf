// The CPU's loop over rows. It goes a block at a time, so that each bitmap is read and written as
// one word, and what is left for each row is straight-line code that Clang vectorises.
#pragma once

#include "core.hpp"

namespace jitform::rt {

struct row {
  i64 index;
  u64 bit;  ///< The row's bit in its block's words.
};

// These two serve a batch's last block, and touch no byte that holds none of its rows.
[[gnu::pure]] JITFORM_OUTLINE u64 load_last_bits(u8 const* bytes, i64 shift, i64 count) {
  u64 word = bytes[0] >> shift;
#pragma clang loop vectorize(disable) unroll(disable)
  for (i64 have = 8 - shift; have < count; have += 8) word |= u64{*++bytes} << have;
  return word;
}

JITFORM_OUTLINE void store_last_bits(u8* bytes, u64 word, i64 count) {
#pragma clang loop vectorize(disable) unroll(disable)
  for (; count > 0; count -= 8, word >>= 8) *bytes++ = u8(word);
}

/// Bits in the order of the rows. Without a bitmap, every one is set.
class bit_reader {
 public:
  JITFORM_INLINE bit_reader(void const* bits, i64 offset)
      : bits_{static_cast<u8 const*>(bits)}, offset_{offset} {}
  JITFORM_INLINE bool operator[](row at) const { return (word_ & at.bit) != 0; }

  JITFORM_INLINE void begin_block(i64 first, i64 count) {
    if (bits_ == nullptr) return;
    u8 const* const bytes = bits_ + ((offset_ + first) >> 3);
    i64 const shift = (offset_ + first) & 7;
    if (count < block_rows) {
      word_ = load_last_bits(bytes, shift, count);
    } else {
      // A second word, a byte on, brings the bits that the shift leaves out, if there are any.
      word_ = reinterpret_cast<cell<u64> const*>(bytes)->value >> shift |
              reinterpret_cast<cell<u64> const*>(bytes + (shift != 0))->value << (-shift & 7);
    }
  }
  JITFORM_INLINE void end_block(i64 /*first*/, i64 /*count*/) const {}

 private:
  u8 const* bits_;
  i64 offset_;
  u64 word_ = ~u64{0};
};

/// Without a bitmap, the bits are dropped.
class bit_writer {
 public:
  JITFORM_INLINE explicit bit_writer(void* bits) : bits_{static_cast<u8*>(bits)} {}
  JITFORM_INLINE void put(row at, bool value) { word_ |= value ? at.bit : 0; }

  JITFORM_INLINE void begin_block(i64 /*first*/, i64 /*count*/) { word_ = 0; }
  JITFORM_INLINE void end_block(i64 first, i64 count) const {
    if (bits_ == nullptr) return;
    if (count < block_rows) {
      store_last_bits(bits_ + (first >> 3), word_, count);
    } else {
      reinterpret_cast<cell<u64, -1>*>(bits_ + (first >> 3))->value = word_;
    }
  }

 private:
  u8* bits_;
  u64 word_ = 0;
};

/// Calls `compute(row, code)`, which stores a row's results and returns whether it failed, until
/// one does. With `InVectors`, a whole block is first done with no thought for which row failed or
/// why, and only one that fails is done again, row by row.
template <bool InVectors, class Compute, class... Bitmaps>
JITFORM_INLINE fault for_each_row(launch const& /*run*/, i64 begin, i64 end, Compute const& compute,
                                  Bitmaps&... bitmaps) {
  u32 code = 0;
#pragma clang loop unroll(disable)
  for (i64 first = begin; first < end; first += block_rows) {
    if constexpr (InVectors) {
#pragma clang loop unroll(disable)
      for (; end - first >= block_rows; first += block_rows) {
        (bitmaps.begin_block(first, block_rows), ...);
        bool failed = false;
#pragma clang loop unroll(disable)
        for (i64 lane = 0; lane < block_rows; ++lane) {
          u32 unused = 0;
          failed |= compute(row{first + lane, u64{1} << lane}, unused);
        }
        if (failed) break;
        (bitmaps.end_block(first, block_rows), ...);
      }
      if (first == end) break;
    }

    i64 const count = end - first < block_rows ? end - first : block_rows;
    (bitmaps.begin_block(first, count), ...);
    i64 lane = 0;
#pragma clang loop vectorize(disable) unroll(disable)
    while (lane < count && !compute(row{first + lane, u64{1} << lane}, code)) ++lane;
    (bitmaps.end_block(first, count), ...);  // A filter's rows before a failure still count.
    if (lane < count) return {first + lane, code};
  }
  return {};
}

}  // namespace jitform::rt
