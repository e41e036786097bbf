// The interface of ../bytes.hpp over a CPU's vectors. Most text fits one, so what matters is to
// load it without a branch on its size, and without touching a byte outside its buffer.
#pragma once

#include "core.hpp"

namespace jitform::rt {

// Also with AVX-512: nearly every load of 64 bytes would straddle two lines of the cache.
#ifdef __AVX2__
using byte_mask = u32;
#else
using byte_mask = u16;
#endif

class chunk {
 public:
  static constexpr i64 width = 8 * sizeof(byte_mask);
  static_assert(width <= scratch_slack);

  JITFORM_INLINE chunk(char const* data, i64 size, char const* limit) {
    size = size < width ? size : width;
    present_ = byte_mask(~u64{0} >> (64 - size));
    if (reinterpret_cast<u64>(data) + width <= reinterpret_cast<u64>(limit)) [[likely]] {
      bytes_ = read<bytes>(data);
      return;
    }
    load(data, size);
  }

  JITFORM_INLINE byte_mask equal_to(char wanted) const { return where(bytes_ == u8(wanted)); }
  JITFORM_INLINE i64 place_of(char wanted) const {
    return __builtin_ctzg(bits_of(bytes_ == u8(wanted)), int{width});
  }
  JITFORM_INLINE byte_mask beyond_ascii() const { return where(bytes_ >= u8(0x80)); }
  JITFORM_INLINE byte_mask character_starts() const {
    return where((bytes_ & u8(0xC0)) != u8(0x80));
  }

  JITFORM_INLINE void flip_case(char first) {
    bytes_ ^= __builtin_bit_cast(bytes, bytes_ - u8(first) < u8(26)) & u8(0x20);
  }
  JITFORM_INLINE void store(char* to) const { __builtin_memcpy(to, &bytes_, width); }

 private:
  using bytes = u8 __attribute__((ext_vector_type(width)));
  using flags = bool __attribute__((ext_vector_type(width)));

  template <class Lanes>
  JITFORM_INLINE static byte_mask bits_of(Lanes const& lanes) {
    return __builtin_bit_cast(byte_mask, __builtin_convertvector(lanes, flags));
  }
  template <class Lanes>
  JITFORM_INLINE byte_mask where(Lanes const& lanes) const {
    return bits_of(lanes) & present_;
  }

  template <class T>
  JITFORM_INLINE static T read(char const* data) {
    T value;
    __builtin_memcpy(&value, data, sizeof value);
    return value;
  }

  /// One to three bytes, as the low bytes of a word.
  JITFORM_INLINE static u32 read_few(char const* data, i64 size) {
    return u32{u8(data[0])} | u32{u8(data[size / 2])} << (size / 2 * 8) |
           u32{u8(data[size - 1])} << ((size - 1) * 8);
  }

#if defined(__AVX512BW__) && defined(__AVX512VL__)
  JITFORM_INLINE void load(char const* data, i64 /*size*/) {
    using chars = char __attribute__((vector_size(32)));
    bytes_ = __builtin_bit_cast(
        bytes,
        __builtin_ia32_loaddquqi256_mask(reinterpret_cast<chars const*>(data), chars{}, present_));
  }
#elif defined(__AVX2__)
  // AVX2 masks whole words. The bytes left over come from a word that ends where the text does.
  JITFORM_INLINE void load(char const* data, i64 size) {
    using words = int __attribute__((vector_size(32)));
    constexpr words places{0, 1, 2, 3, 4, 5, 6, 7};
    u32 const rest = size < 4 ? read_few(data, size)
                              : u32(u64{read<u32>(data + size - 4)} >> (32 - size % 4 * 8));
    words const whole = places < int(size >> 2);
    bytes_ = __builtin_bit_cast(
        bytes, __builtin_ia32_maskloadd256(reinterpret_cast<words const*>(data), whole) |
                   (~whole & int(rest)));
  }
#else
  // Two reads that overlap.
  JITFORM_INLINE void load(char const* data, i64 size) {
    using words = u64 __attribute__((vector_size(16)));
    words halves{};
    if (size > 8) {
      halves = words{read<u64>(data), read<u64>(data + size - 8) >> (128 - 8 * size)};
    } else if (size >= 4) {
      halves[0] = read<u32>(data) | u64{read<u32>(data + size - 4)} << (8 * size - 32);
    } else {
      halves[0] = read_few(data, size);
    }
    bytes_ = __builtin_bit_cast(bytes, halves);
  }
#endif

  bytes bytes_;
  byte_mask present_;
};

JITFORM_INLINE i64 first_in(byte_mask mask) { return __builtin_ctzg(mask); }
JITFORM_INLINE i64 count_in(byte_mask mask) { return __builtin_popcountg(mask); }

}  // namespace jitform::rt
