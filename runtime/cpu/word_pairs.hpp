// Reads and writes a struct of 16 bytes as two words. Fields of several widths do not vectorise.
#pragma once

#include "core.hpp"

namespace jitform::rt {

struct word_pair {
  u64 low;
  u64 high;
};

template <class T>
class word_pair_reader {
 public:
  JITFORM_INLINE explicit word_pair_reader(argument const& column)
      : words_{static_cast<cell<u64> const*>(column.values) + 2 * column.offset} {}
  JITFORM_INLINE T operator[](i64 row) const {
    return __builtin_bit_cast(T, word_pair{words_[2 * row].value, words_[2 * row + 1].value});
  }

 private:
  cell<u64> const* words_;
};

template <class T, int Tag>
class word_pair_writer {
 public:
  JITFORM_INLINE explicit word_pair_writer(argument const& column)
      : words_{static_cast<cell<u64, Tag>*>(column.values) + 2 * column.offset} {}
  JITFORM_INLINE void put(i64 row, T value) const {
    auto const pair = __builtin_bit_cast(word_pair, value);
    words_[2 * row].value = pair.low;
    words_[2 * row + 1].value = pair.high;
  }

 private:
  cell<u64, Tag>* words_;
};

}  // namespace jitform::rt
