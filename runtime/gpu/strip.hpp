// A few neighbouring elements in a thread's registers, which move in loads and stores of up to 16
// bytes. A GPU reaches its bandwidth only with that much in flight for each thread.
#pragma once

#include "core.hpp"

namespace jitform::rt {

template <class T, int Size>
class strip {
 public:
  /// Past the first `count`, which is 1 or more, the last element is repeated.
  JITFORM_INLINE void load(cell<T> const* from, int count) {
    if (is_whole(from, count)) {
#pragma unroll
      for (int i = 0; i < word_count; i += words_at_once)
        native::load_words<words_at_once>(words_ + i, reinterpret_cast<u32 const*>(from) + i);
      return;
    }
    clear();
#pragma unroll
    for (int i = 0; i < Size; ++i)
      put_bits(i, reinterpret_cast<bits const*>(from)[i < count ? i : count - 1]);
  }

  JITFORM_INLINE void store(void* to, int count) const {
    if (is_whole(to, count)) {
#pragma unroll
      for (int i = 0; i < word_count; i += words_at_once)
        native::store_words<words_at_once>(static_cast<u32*>(to) + i, words_ + i);
      return;
    }
#pragma unroll
    for (int i = 0; i < Size; ++i) {
      if (i < count) static_cast<bits*>(to)[i] = bits_at(i);
    }
  }

  // A place must be a constant once loops are unrolled, or the registers become memory.

  JITFORM_INLINE T operator[](int place) const { return __builtin_bit_cast(T, bits_at(place)); }
  /// Each place is put once between two calls of `clear`.
  JITFORM_INLINE void put(int place, T value) { put_bits(place, __builtin_bit_cast(bits, value)); }
  JITFORM_INLINE void clear() {
#pragma unroll
    for (int i = 0; i < word_count; ++i) words_[i] = 0;
  }

 private:
  using bits = either<sizeof(T) == 1, u8, either<sizeof(T) == 2, u16, modular<T>>>;
  static constexpr int word_count = (Size * width<T> + 31) / 32;
  static constexpr int words_at_once = word_count < 4 ? word_count : 4;

  JITFORM_INLINE static bool is_whole(void const* address, int count) {
    return Size * width<T> >= 32 && count == Size &&
           reinterpret_cast<u64>(address) % (4 * words_at_once) == 0;
  }

  JITFORM_INLINE bits bits_at(int place) const {
    modular<T> value = 0;
#pragma unroll
    for (int bit = 0; bit < width<T>; bit += 32)
      value |= modular<T>{words_[(place * width<T> + bit) / 32]} << bit;
    return bits(value >> place * width<T> % 32);
  }

  JITFORM_INLINE void put_bits(int place, bits value) {
#pragma unroll
    for (int bit = 0; bit < width<T>; bit += 32)
      words_[(place * width<T> + bit) / 32] |= u32(value >> bit) << place * width<T> % 32;
  }

  // Bytes stay packed: to take them apart would wait for the load.
  u32 words_[word_count]{};
};

}  // namespace jitform::rt
