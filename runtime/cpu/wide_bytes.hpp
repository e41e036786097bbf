// A chunk of 64 bytes. That is more work than a `chunk`, but most rows then fit one, and a branch
// on a row's size, which would often be mispredicted, costs more than either.
#pragma once

#include "bytes.hpp"

namespace jitform::rt {

inline constexpr bool has_wide_chunks = true;

/// So many, or all 64.
JITFORM_INLINE u64 lowest_bits(u64 count) {
  count = count < 64 ? count : 64;
#ifdef __BMI2__
  return __builtin_ia32_bzhi_di(~u64{0}, count);
#else
  return ~(~u64{0} << count % 64) | -(count / 64);
#endif
}

/// Its masks have a bit for each byte of the text, the first byte's lowest.
class wide_chunk {
 public:
  static constexpr i64 width = 64;
  static_assert(width <= scratch_slack);
  using bytes = u8 __attribute__((ext_vector_type(width)));

  /// The start of `s`, which may be empty. No byte is read that `text` does not allow.
  JITFORM_INLINE explicit wide_chunk(text s) : present_{lowest_bits(s.size)} {
    // Also with AVX-512, whose masked load is slower.
    if (reinterpret_cast<u64>(s.data) + width <= reinterpret_cast<u64>(s.limit)) [[likely]] {
      __builtin_memcpy(&bytes_, s.data, width);
      return;
    }
#ifdef __AVX512BW__
    // An empty text may have no address, and a masked load from there takes a hundred times as
    // long.
    static constexpr chars nothing{};
    auto const* const first = s.size != 0 ? reinterpret_cast<chars const*>(s.data) : &nothing;
    bytes_ = __builtin_bit_cast(bytes, __builtin_ia32_loaddquqi512_mask(first, chars{}, present_));
#else
    char copy[width] = {};
#pragma clang loop unroll(full)
    for (i64 at = 0; at < width; at += chunk::width) {
      if (at < s.size) chunk{s.data + at, s.size - at, s.limit}.store(copy + at);
    }
    __builtin_memcpy(&bytes_, copy, width);
#endif
  }

  /// Of a text that has so many bytes.
  JITFORM_INLINE explicit wide_chunk(char const* data) : present_{~u64{0}} {
    __builtin_memcpy(&bytes_, data, width);
  }

  /// Each byte is its own place.
  JITFORM_INLINE static wide_chunk counting() {
    struct places {
      char each[width]{};
      constexpr places() {
        for (int i = 0; i < width; ++i) each[i] = char(i);
      }
    };
    static constexpr places table;
    return wide_chunk{table.each};
  }

  template <class Lanes>
  JITFORM_INLINE static u64 bits_of(Lanes const& lanes) {
    using flags = bool __attribute__((ext_vector_type(width)));
    return __builtin_bit_cast(u64, __builtin_convertvector(lanes, flags));
  }

  /// Each place gets the byte that is `By` further on, or a zero.
  template <int By>
  JITFORM_INLINE static bytes moved(bytes const& all) {
    constexpr int first = By < 0 ? width + By : By;
#define JITFORM_UP(x) (x), (x) + 1, (x) + 2, (x) + 3, (x) + 4, (x) + 5, (x) + 6, (x) + 7
    return __builtin_shufflevector(
        By < 0 ? bytes{} : all, By < 0 ? all : bytes{}, JITFORM_UP(first), JITFORM_UP(first + 8),
        JITFORM_UP(first + 16), JITFORM_UP(first + 24), JITFORM_UP(first + 32),
        JITFORM_UP(first + 40), JITFORM_UP(first + 48), JITFORM_UP(first + 56));
#undef JITFORM_UP
  }

  /// Those past the text are arbitrary.
  JITFORM_INLINE bytes const& all() const { return bytes_; }
  /// The same chunk, in which they count as present.
  JITFORM_INLINE wide_chunk whole() const {
    wide_chunk made = *this;
    made.present_ = ~u64{0};
    return made;
  }
  JITFORM_INLINE u64 present() const { return present_; }
  JITFORM_INLINE u64 equal_to(char wanted) const {
    return bits_of(bytes_ == u8(wanted)) & present_;
  }
  JITFORM_INLINE u64 equal_to(wide_chunk const& other) const {
    return bits_of(bytes_ == other.bytes_) & present_;
  }
  JITFORM_INLINE bool starts_with(wide_chunk const& other) const {
    return (other.present_ & ~equal_to(other)) == 0;
  }
  JITFORM_INLINE u64 at_least(u8 least) const { return bits_of(bytes_ >= least) & present_; }
  /// Of a set of ASCII bytes, in which bit `c / 16` of entry `c % 16` stands for `c`.
  JITFORM_INLINE u64 in_set(u8 const* members) const {
    static constexpr u8 powers[16] = {1, 2, 4, 8, 16, 32, 64, 128};
    return bits_of((looked_up(members, bytes_ & u8(15)) & looked_up(powers, bytes_ >> 4)) !=
                   u8(0)) &
           present_;
  }
  JITFORM_INLINE u64 character_starts() const {
    return bits_of((bytes_ & u8(0xC0)) != u8(0x80)) & present_;
  }

  JITFORM_INLINE void flip_case(char first) {
    bytes_ ^= __builtin_bit_cast(bytes, bytes_ - u8(first) < u8(26)) & u8(0x20);
  }
  /// Puts `fresh` where `source` has `old`.
  JITFORM_INLINE void exchange(wide_chunk const& source, char old, char fresh) {
    bytes_ = source.bytes_ == u8(old) ? bytes(u8(fresh)) : bytes_;
  }
  JITFORM_INLINE void fill(u64 places, char fresh) {
    using flags = bool __attribute__((ext_vector_type(width)));
    bytes const chosen = -__builtin_convertvector(__builtin_bit_cast(flags, places), bytes);
    bytes_ = (bytes_ & ~chosen) | (chosen & u8(fresh));
  }
  /// Writes `width` bytes, however few were read.
  JITFORM_INLINE void store(char* to) const { __builtin_memcpy(to, &bytes_, width); }
  /// The same, but only the bytes in `kept`, end to end.
  JITFORM_INLINE void store_only(char* to, u64 kept) const {
#ifdef __AVX512VBMI2__
    chars const made =
        __builtin_ia32_compressqi512_mask(__builtin_bit_cast(chars, bytes_), chars{}, kept);
    __builtin_memcpy(to, &made, width);
#else
    u64 words[width / 8];
    __builtin_memcpy(words, &bytes_, width);
    for (i64 i = 0; i < width / 8 && (present_ >> 8 * i & 1) != 0; ++i, kept >>= 8) {
#ifdef __BMI2__
      u64 const spread = __builtin_ia32_pdep_di(kept, 0x0101010101010101U) * 0xFF;
      u64 const made = __builtin_ia32_pext_di(words[i], spread);
      __builtin_memcpy(to, &made, 8);
      to += __builtin_popcountg(u8(kept));
#else
      for (i64 place = 0; place < 8; to += kept >> place++ & 1) *to = char(words[i] >> 8 * place);
#endif
    }
#endif
  }
  /// The same, but with the first `size` bytes in reverse.
  JITFORM_INLINE void store_reversed(char* to, i64 size) const {
    bytes const both[2] = {reversed().bytes_};
    __builtin_memcpy(to, reinterpret_cast<char const*>(both) + width - size, width);
  }

  /// All 64 bytes, the last first. Those from past the text are arbitrary, and count as present.
  JITFORM_INLINE wide_chunk reversed() const {
    wide_chunk made = whole();
#define JITFORM_DOWN(x) (x) + 7, (x) + 6, (x) + 5, (x) + 4, (x) + 3, (x) + 2, (x) + 1, (x)
    made.bytes_ = __builtin_shufflevector(bytes_, bytes_, JITFORM_DOWN(56), JITFORM_DOWN(48),
                                          JITFORM_DOWN(40), JITFORM_DOWN(32), JITFORM_DOWN(24),
                                          JITFORM_DOWN(16), JITFORM_DOWN(8), JITFORM_DOWN(0));
#undef JITFORM_DOWN
    return made;
  }

 private:
  using sixteen = u8 __attribute__((ext_vector_type(16)));
#ifdef __AVX512BW__
  using chars = char __attribute__((vector_size(width)));
#else
  using chars = char __attribute__((vector_size(chunk::width)));
#endif

  JITFORM_INLINE static chars shuffled(chars const& table, chars const& places) {
#ifdef __AVX512BW__
    return __builtin_ia32_pshufb512(table, places);
#elif defined(__AVX2__)
    return __builtin_ia32_pshufb256(table, places);
#else
    return __builtin_shufflevector(table, places);
#endif
  }

  /// Each place is below 16.
  JITFORM_INLINE static bytes looked_up(u8 const* entries, bytes const& places) {
    sixteen table;
    __builtin_memcpy(&table, entries, sizeof table);
    struct parts {
      chars each[width / sizeof(chars)];
    };
#define JITFORM_ALL 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    auto const tables = __builtin_bit_cast(
        parts,
        __builtin_shufflevector(table, table, JITFORM_ALL, JITFORM_ALL, JITFORM_ALL, JITFORM_ALL));
#undef JITFORM_ALL
    auto found = __builtin_bit_cast(parts, places);
#pragma clang loop unroll(full)
    for (chars& part : found.each) part = shuffled(tables.each[0], part);
    return __builtin_bit_cast(bytes, found);
  }

  bytes bytes_;
  u64 present_;
};

/// For a function that reads a whole row, which the next is likely to follow. The CPU has too few
/// such rows in flight to hide a miss by itself. It reads nothing.
JITFORM_INLINE void ask_ahead(char const* data) {
  // NOLINTNEXTLINE(*-no-int-to-ptr): an empty row may have no address.
  __builtin_prefetch(reinterpret_cast<char const*>(reinterpret_cast<u64>(data) + 4096));
}

/// For one that reads only a part. Where rows are long, no single request would meet a later one's
/// part, and to fetch all of them costs less than a miss in each.
JITFORM_INLINE void ask_ahead(text s) {
  constexpr i64 longest_fetched = 1024;
  ask_ahead(s.data);
  if (s.size > 128 && s.size <= longest_fetched) [[unlikely]] {
#pragma clang loop unroll(disable)
    for (i64 at = 64; at < s.size; at += 64) ask_ahead(s.data + at);
  }
}

/// The place of the lowest bit, or 64 if there is none.
JITFORM_INLINE i64 lowest_in(u64 mask) { return __builtin_ctzg(mask, 64); }
JITFORM_INLINE i64 ones_in(u64 mask) { return __builtin_popcountg(mask); }

/// The bit that has `earlier` bits below it, which are fewer than 64; or 0.
JITFORM_INLINE u64 nth_bit(u64 mask, i64 earlier) {
#ifdef __BMI2__
  return __builtin_ia32_pdep_di(u64{1} << earlier, mask);
#else
  if ((mask & (mask + 1)) == 0) return mask & u64{1} << earlier;  // No gaps, as in ASCII.
  for (; earlier > 0; --earlier) mask &= mask - 1;
  return mask & -mask;
#endif
}

}  // namespace jitform::rt
