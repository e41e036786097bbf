// What follows the CPU's loop from block to block: bitmaps, each read or written a word at a time,
// and requests for the values that come next.
#pragma once

#include "loop.hpp"

namespace jitform::rt {

/// What the loop calls. Each follower hides those that it has a use for.
struct follower {
  JITFORM_INLINE void begin_block(i64 /*first*/, i64 /*count*/) const {}
  JITFORM_INLINE void look_ahead(i64 /*first*/) const {}
  JITFORM_INLINE void end_block(i64 /*first*/, i64 /*count*/) const {}
};

// These two serve a part of a block, and touch no byte that holds none of its rows.
[[gnu::pure]] JITFORM_OUTLINE u64 load_last_bits(u8 const* bytes, i64 shift, i64 count) {
  u64 word = bytes[0] >> shift;
#pragma clang loop vectorize(disable) unroll(disable)
  for (i64 have = 8 - shift; have < count; have += 8) word |= u64{*++bytes} << have;
  return word;
}

JITFORM_OUTLINE void store_last_bits(u8* bytes, i64 shift, u64 word, i64 count) {
  if (shift != 0) word = word << shift | (*bytes & ((1U << shift) - 1));
  count += shift;
#pragma clang loop vectorize(disable) unroll(disable)
  for (; count > 0; count -= 8, word >>= 8) *bytes++ = u8(word);
}

/// A block's bits, a byte each. Vectors of bytes then hold many rows' flags, and no lane shifts.
class block_flags : public follower {
 public:
  // Each is the test that becomes one instruction. Clang would do logic on the signs in bytes,
  // where AVX-512 has masks.
#ifdef __AVX512BW__
  JITFORM_INLINE bool operator[](row at) const { return bytes_[at.lane] != 0; }
#else
  JITFORM_INLINE bool operator[](row at) const { return bytes_[at.lane] < 0; }
#endif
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
  /// In parts as narrow as the loop's stores. A wider load could not take its bytes from those, and
  /// would wait until every earlier store had reached the cache.
  JITFORM_INLINE u64 gather() const {
    using quarter = i8 __attribute__((ext_vector_type(16)));
    using sixteen = bool __attribute__((ext_vector_type(16)));
    u64 word = 0;
#pragma clang loop unroll(full)
    for (int i = 0; i < 4; ++i) {
      quarter part = reinterpret_cast<quarter const*>(bytes_)[i];
#ifdef __x86_64__
      // Or the loads are merged. After `volatile` ones, Clang fears that columns overlap the flags.
      asm("" : "+x"(part));
#endif
      word |= u64{__builtin_bit_cast(u16, __builtin_convertvector(part < 0, sixteen))} << 16 * i;
    }
    return word;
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

 private:
  u8 const* bits_;
  i64 offset_;
};

/// Without a bitmap, the bits are dropped.
class bit_writer : public block_flags {
 public:
  JITFORM_INLINE explicit bit_writer(void* bits)
      : block_flags{false}, bits_{static_cast<u8*>(bits)} {}

  JITFORM_INLINE void end_block(i64 first, i64 count) const {
    if (bits_ == nullptr) return;
    u64 const word = gather();
    if (count < block_rows) {
      store_last_bits(bits_ + (first >> 3), first & 7, word & ((u64{1} << count) - 1), count);
    } else {
      reinterpret_cast<cell<u64, -1>*>(bits_ + (first >> 3))->value = word;
    }
  }

 private:
  u8* bits_;
};

/// Asks for a column's values well before they are needed. That reads nothing, so it may pass the
/// buffer's end.
template <i64 Width>
class read_ahead : public follower {
 public:
  JITFORM_INLINE explicit read_ahead(argument const& column)
      : start_{static_cast<char const*>(column.values) + column.offset * Width} {}

  JITFORM_INLINE void look_ahead(i64 first) const {
    // On Zen 4, unrolled requests are slower than none at all.
#pragma clang loop unroll(disable)
    for (i64 at = 0; at < block_rows * Width; at += 64)
      __builtin_prefetch(start_ + first * Width + at + 2048);
  }

  /// For a position that is computed. Those of a column's items rise with the rows.
  JITFORM_INLINE void ask_beyond(i64 position) const {
    __builtin_prefetch(start_ + position * Width + 2048);
  }

 private:
  char const* start_;
};

}  // namespace jitform::rt
