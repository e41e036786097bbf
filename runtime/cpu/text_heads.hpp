// Tests of a string column against short constants, on its size and first bytes as integers. Unlike
// text, those vectorise.
#pragma once

#include "bitmaps.hpp"
#include "columns.hpp"

namespace jitform::rt {

/// Bytes past the text, and past those that the kernel's tests read, are arbitrary.
struct text_head {
  i64 size;
  u64 words[2];
};

/// Fetches so many `Words` of each row before its block is computed.
template <class Offset, int Words>
class offset_heads : public follower {
 public:
  JITFORM_INLINE explicit offset_heads(argument const& column)
      : offsets_{column},
        bytes_{static_cast<char const*>(column.bytes)},
        size_{static_cast<char const*>(column.limits) - bytes_} {}

  JITFORM_INLINE text_head operator[](row at) const {
    return {Offset(modular<Offset>(offsets_[at.index + 1]) - modular<Offset>(offsets_[at.index])),
            {Words > 0 ? words_[0][at.lane] : 0, Words > 1 ? words_[1][at.lane] : 0}};
  }

  JITFORM_INLINE void begin_block(i64 first, i64 count) {
    if constexpr (Words > 0) {
      if (count < block_rows || !has_room(first)) [[unlikely]] {
        fetch_bytewise(words_, offsets_, bytes_, size_, first, count);
      } else if (offsets_[first + block_rows - 1] - offsets_[first] < 16 * block_rows) {
        fetch<false>(first);
      } else {
        fetch<true>(first);
      }
    }
  }

 private:
  JITFORM_INLINE bool has_room(i64 first) const {
    modular<Offset> last = 0;
    for (i64 lane = 0; lane < block_rows; ++lane)
      last = __builtin_elementwise_max(last, modular<Offset>(offsets_[first + lane]));
    constexpr i64 read = i64{8} * Words;
    return size_ >= read && u64{last} <= u64(size_ - read) && Offset(last) >= 0;
  }

  /// The CPU does not see far enough ahead by itself where each row is most of a line of the cache.
  template <bool AsksAhead>
  JITFORM_INLINE void fetch(i64 first) {
#pragma clang loop vectorize(disable) unroll_count(8)
    for (i64 lane = 0; lane < block_rows; ++lane) {
      char const* const start = bytes_ + offsets_[first + lane];
      if (AsksAhead) __builtin_prefetch(start + 4096);
      for (int i = 0; i < Words; ++i)
        words_[i][lane] = reinterpret_cast<cell<u64> const*>(start)[i].value;
    }
  }

  JITFORM_OUTLINE static void fetch_bytewise(u64 (*words)[block_rows], reader<Offset> offsets,
                                             char const* bytes, i64 size, i64 first, i64 count) {
#pragma clang loop vectorize(disable) unroll(disable)
    for (i64 i = 0; i < count * Words; ++i) {
      u64 const start = u64(offsets[first + i / Words]) + 8 * (i % Words);
      u64 word = 0;
#pragma clang loop vectorize(disable) unroll(disable)
      for (u64 at = 0; at < 8 && start + at < u64(size); ++at)
        word |= u64{u8(bytes[start + at])} << 8 * at;
      words[i % Words][i / Words] = word;
    }
  }

  reader<Offset> offsets_;
  char const* bytes_;
  i64 size_;
  u64 words_[2][block_rows];
};

/// It follows no view, so of a text beyond 12 bytes it has only the first 4.
class view_heads : public read_ahead<16> {
 public:
  JITFORM_INLINE explicit view_heads(argument const& column)
      : read_ahead{column},
        words_{static_cast<cell<u64> const*>(column.values) + 2 * column.offset} {}

  JITFORM_INLINE text_head operator[](row at) const {
    u64 const low = words_[2 * at.index].value;
    u64 const high = words_[2 * at.index + 1].value;
    return {i32(low), {low >> 32 | high << 32, high >> 32}};
  }

 private:
  cell<u64> const* words_;
};

/// `constant` has up to 16 bytes, and is padded.
JITFORM_INLINE bool has_bytes_of(text_head const& head, text constant) {
  u64 differs = 0;
  for (i64 i = 0; i < 2; ++i) {
    i64 const left = constant.size - 8 * i;
    u64 const used = left >= 8 ? ~u64{0} : (u64{1} << 8 * (left > 0 ? left : 0)) - 1;
    differs |= (head.words[i] ^ reinterpret_cast<cell<u64> const*>(constant.data)[i].value) & used;
  }
  return differs == 0;
}

JITFORM_INLINE bool equal(text_head const& a, text b) {
  return (a.size == b.size) & has_bytes_of(a, b);
}
JITFORM_INLINE bool equal(text a, text_head const& b) { return equal(b, a); }
JITFORM_INLINE bool not_equal(text_head const& a, text b) { return !equal(a, b); }
JITFORM_INLINE bool not_equal(text a, text_head const& b) { return !equal(b, a); }

JITFORM_INLINE bool starts_with(text_head const& s, text part) {
  return (s.size >= part.size) & has_bytes_of(s, part);
}

}  // namespace jitform::rt
