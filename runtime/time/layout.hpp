// Most written times have their digits and marks in fixed places, which a few words can check.
#pragma once

#include "known.hpp"
#include "text/words.hpp"
#include "wide_bytes.hpp"

namespace jitform::rt::times {

/// What each byte must be.
struct layout {
  static constexpr int longest = 64;
  static constexpr char digit = '\1';
  static constexpr char anything = '\2';

  char bytes[longest]{};
  int size = 0;

  constexpr layout() = default;
  /// In `picture`, 0 stands for a digit and ? for anything.
  template <int Size>
  constexpr layout(char const (&picture)[Size]) {
    for (int i = 0; i + 1 < Size; ++i) {
      char const c = picture[i] == '?' ? anything : picture[i];
      add(c == '0' ? digit : c, 1);
    }
  }

  constexpr void add(char c, int count) {
    for (; count > 0; --count) bytes[size++] = c;
  }

  /// A word of the bytes from `at`, in which a digit is `for_digit` and a plain byte `for_plain`,
  /// or itself if that is negative.
  constexpr u64 word(int at, u8 for_digit, int for_plain) const {
    u64 made = 0;
    for (int i = 0; i < 8 && at + i < size; ++i) {
      char const c = bytes[at + i];
      u8 const plain = for_plain < 0 ? u8(c) : u8(for_plain);
      if (c != anything) made |= u64{c == digit ? for_digit : plain} << 8 * i;
    }
    return made;
  }
};

/// Whether the text starts so.
template <layout Wanted>
JITFORM_INLINE bool starts_as(text s) {
  if (s.size < Wanted.size) return false;
  ask_ahead(s.data);
  u64 wrong = 0;
  unrolled<0, (Wanted.size + 7) / 8>([&]<int I>() JITFORM_LAMBDA {
    constexpr int size = Wanted.size < 8 ? Wanted.size : 8;
    constexpr int at = 8 * I + size > Wanted.size ? Wanted.size - size : 8 * I;
    constexpr u64 expected = Wanted.word(at, '0', -1);
    constexpr u64 past_nine = Wanted.word(at, 6, 0);
    constexpr u64 checked = Wanted.word(at, 0xF0, 0xFF);
    u64 word = 0;
    copy_bytes(reinterpret_cast<char*>(&word), s.data + at, size);
    word ^= expected;
    wrong |= (word | (word + past_nine)) & checked;
  });
  return wrong == 0;
}

}  // namespace jitform::rt::times
