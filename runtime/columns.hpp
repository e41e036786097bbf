// Reading and writing the columns whose rows have a fixed width.
#pragma once

#include "core.hpp"

namespace jitform::rt {

template <class T>
class reader {
 public:
  JITFORM_INLINE explicit reader(argument const& column)
      : cells_{static_cast<cell<T> const*>(column.values) + column.offset} {}
  JITFORM_INLINE T operator[](i64 row) const { return cells_[row].value; }

 private:
  cell<T> const* cells_;
};

/// A decimal128 of at most 18 digits, whose high word is only the sign.
template <bool InVectors>
class low_word_reader {
 public:
  JITFORM_INLINE explicit low_word_reader(argument const& column)
      : words_{static_cast<cell<i64> const*>(column.values) + 2 * column.offset} {}
  // The sign is in both. But a loop of vectors that skips words must end one row at a time, as it
  // might otherwise read past its last.
  JITFORM_INLINE i64 operator[](i64 row) const {
    return words_[2 * row].value | (InVectors ? words_[2 * row + 1].value & min_of<i64> : 0);
  }

 private:
  cell<i64> const* words_;
};

/// `Tag` differs among a kernel's writers, which tells the compiler that they do not overlap.
template <class T, int Tag>
class writer {
 public:
  JITFORM_INLINE explicit writer(argument const& column)
      : cells_{static_cast<cell<T, Tag>*>(column.values) + column.offset} {}
  JITFORM_INLINE void put(i64 row, T value) const { cells_[row].value = value; }

 private:
  cell<T, Tag>* cells_;
};

template <int Tag>
class low_word_writer {
 public:
  JITFORM_INLINE explicit low_word_writer(argument const& column)
      : words_{static_cast<cell<i64, Tag>*>(column.values) + 2 * column.offset} {}
  JITFORM_INLINE void put(i64 row, i64 value) const {
    words_[2 * row].value = value;
    words_[2 * row + 1].value = value >> 63;
  }

 private:
  cell<i64, Tag>* words_;
};

/// Bits in any order. Without a bitmap, every one is set.
class bit_lookup {
 public:
  JITFORM_INLINE bit_lookup(void const* bits, i64 offset)
      : bits_{static_cast<u8 const*>(bits)}, offset_{offset} {}
  JITFORM_INLINE bool operator[](i64 row) const {
    return bits_ == nullptr || ((bits_[(offset_ + row) >> 3] >> ((offset_ + row) & 7)) & 1);
  }

 private:
  u8 const* bits_;
  i64 offset_;
};

/// Where a row finds what was computed for its dictionary entry. One more entry, past the last,
/// stands for null; an index that is out of range gets that too, so nothing is read out of bounds.
template <class Index>
JITFORM_INLINE i64 entry_of(Index index, bool valid, i64 entries) {
  return valid & (u64(index) < u64(entries)) ? i64(index) : entries;
}

}  // namespace jitform::rt
