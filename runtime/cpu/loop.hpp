// The CPU's loop over rows. It goes a block at a time, so that each bitmap is read and written as
// one word, and what is left for each row is straight-line code that Clang vectorises.
#pragma once

#include "core.hpp"

namespace jitform::rt {

struct row {
  i64 index;
  i64 lane;  ///< The row's place in its block.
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

/// A block's bits, a byte each. Vectors of bytes then hold many rows' flags, and no lane shifts.
class block_flags {
 public:
  JITFORM_INLINE bool operator[](row at) const { return bytes_[at.lane] < 0; }
  JITFORM_INLINE void put(row at, bool value) { bytes_[at.lane] = value ? -1 : 0; }

 protected:
  JITFORM_INLINE explicit block_flags(bool all) {
    __builtin_memset(bytes_, all ? -1 : 0, block_rows);
  }

  JITFORM_INLINE void spread(u64 word) {
    for (int i = 0; i < 2; ++i) {
      reinterpret_cast<half*>(bytes_)[i] =
          -__builtin_convertvector(__builtin_bit_cast(packed, u32(word >> 32 * i)), half);
    }
  }
  JITFORM_INLINE u64 gather() const {
    auto const bits_of = [&](int i) JITFORM_LAMBDA -> u64 {
      return __builtin_bit_cast(
          u32, __builtin_convertvector(reinterpret_cast<half const*>(bytes_)[i] < 0, packed));
    };
    return bits_of(0) | bits_of(1) << 32;
  }

 private:
  using half = i8 __attribute__((ext_vector_type(32)));
  using packed = bool __attribute__((ext_vector_type(32)));

  alignas(32) i8 bytes_[block_rows];
};

/// Bits in the order of the rows. Without a bitmap, every one is set.
class bit_reader : public block_flags {
 public:
  JITFORM_INLINE bit_reader(void const* bits, i64 offset)
      : block_flags{true}, bits_{static_cast<u8 const*>(bits)}, offset_{offset} {}

  JITFORM_INLINE void begin_block(i64 first, i64 count) {
    if (bits_ == nullptr) return;
    u8 const* const bytes = bits_ + ((offset_ + first) >> 3);
    i64 const shift = (offset_ + first) & 7;
    // A second word, a byte on, brings the bits that the shift leaves out, if there are any.
    spread(count < block_rows ? load_last_bits(bytes, shift, count)
                              : reinterpret_cast<cell<u64> const*>(bytes)->value >> shift |
                                    reinterpret_cast<cell<u64> const*>(bytes + (shift != 0))->value
                                        << (-shift & 7));
  }
  JITFORM_INLINE void end_block(i64 /*first*/, i64 /*count*/) const {}

 private:
  u8 const* bits_;
  i64 offset_;
};

/// Without a bitmap, the bits are dropped.
class bit_writer : public block_flags {
 public:
  JITFORM_INLINE explicit bit_writer(void* bits)
      : block_flags{false}, bits_{static_cast<u8*>(bits)} {}

  JITFORM_INLINE void begin_block(i64 /*first*/, i64 /*count*/) const {}
  JITFORM_INLINE void end_block(i64 first, i64 count) const {
    if (bits_ == nullptr) return;
    u64 const word = gather();
    if (count < block_rows) {
      store_last_bits(bits_ + (first >> 3), word & ((u64{1} << count) - 1), count);
    } else {
      reinterpret_cast<cell<u64, -1>*>(bits_ + (first >> 3))->value = word;
    }
  }

 private:
  u8* bits_;
};

/// Asks for a column's values some blocks before they are needed. That reads nothing, so it may
/// pass the buffer's end. A batch that is short enough to be in the cache is spared it.
template <i64 Width>
class read_ahead {
 public:
  JITFORM_INLINE read_ahead(argument const& column, i64 rows)
      : start_{rows < 32768
                   ? nullptr
                   : static_cast<char const*>(column.values) + column.offset * Width + 2048} {}

  JITFORM_INLINE void begin_block(i64 first, i64 /*count*/) const {
    if (start_ == nullptr) return;
#pragma clang loop unroll(full)
    for (i64 line = 0; line < Width; ++line) __builtin_prefetch(start_ + first * Width + 64 * line);
  }
  JITFORM_INLINE void end_block(i64 /*first*/, i64 /*count*/) const {}

 private:
  char const* start_;
};

/// Computes a whole block, and says whether some row failed.
template <pace Pace, class Compute>
JITFORM_INLINE bool any_fails(i64 first, Compute const& compute) {
  bool failed = false;
  u32 unused = 0;
  if constexpr (Pace == pace::wide) {
#pragma clang loop unroll(disable) vectorize_width(16) interleave_count(1)
    for (i64 lane = 0; lane < block_rows; ++lane)
      failed |= compute(row{first + lane, lane}, unused);
  } else {
#pragma clang loop unroll(disable)
    for (i64 lane = 0; lane < block_rows; ++lane)
      failed |= compute(row{first + lane, lane}, unused);
  }
  return failed;
}

/// Calls `compute(row, code)`, which stores a row's results and returns whether it failed, until
/// one does. In vectors, a whole block is first done with no thought for which row failed or
/// why, and only one that fails is done again, row by row.
template <pace Pace, class Compute, class... Bitmaps>
JITFORM_INLINE fault for_each_row(launch const& /*run*/, i64 begin, i64 end, Compute const& compute,
                                  Bitmaps&... bitmaps) {
  // Without flags to prepare, whole blocks have a loop to themselves, which is shorter.
  constexpr bool is_bare = Pace != pace::by_row && sizeof...(Bitmaps) == 0;
  if constexpr (is_bare) {
#pragma clang loop unroll(disable)
    while (begin <= end - block_rows && !any_fails<Pace>(begin, compute)) begin += block_rows;
  }
  u32 code = 0;
#pragma clang loop unroll(disable)
  for (i64 first = begin; first < end; first += block_rows) {
    i64 const count = end - first < block_rows ? end - first : block_rows;
    (bitmaps.begin_block(first, count), ...);
    i64 lane = 0;
    if constexpr (Pace != pace::by_row && !is_bare) {
      if (count == block_rows && !any_fails<Pace>(first, compute)) [[likely]]
        lane = count;
    }
#pragma clang loop vectorize(disable) unroll(disable)
    while (lane < count && !compute(row{first + lane, lane}, code)) ++lane;
    (bitmaps.end_block(first, count), ...);  // A filter's rows before a failure still count.
    if (lane < count) return {first + lane, code};
  }
  return {};
}

}  // namespace jitform::rt
