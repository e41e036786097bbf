// MD5, SHA-1 and SHA-256. Short messages wait in a memo until a vector's lanes are full; the host
// computes the others.
#pragma once

#include "digest_lanes.hpp"
#include "host_digests.hpp"
#include "text/writing.hpp"

namespace jitform::rt {
namespace digests {

/// Each word's four bytes, the lowest first, as eight digits.
JITFORM_INLINE void put_hex(words const& x, u64* out) {
  using doubled = u64 __attribute__((ext_vector_type(lanes)));
  using bytes = u8 __attribute__((ext_vector_type(4 * lanes)));
  using pairs = u16 __attribute__((ext_vector_type(4 * lanes)));
  using digits = u8 __attribute__((ext_vector_type(8 * lanes)));
  pairs const spread = __builtin_convertvector(__builtin_bit_cast(bytes, x), pairs);
  auto const values = __builtin_bit_cast(digits, pairs(spread >> 4 | (spread & u16(15)) << 8));
  auto const made = __builtin_bit_cast(
      doubled, digits(values + u8('0') + (__builtin_bit_cast(digits, values > u8(9)) & u8(39))));
  __builtin_memcpy(out, &made, sizeof made);
}

template <class Rounds>
class batch {
 public:
  batch() = default;
  batch(batch const&) = delete;
  batch& operator=(batch const&) = delete;
  JITFORM_INLINE ~batch() {
    if (count_ > 0) finish();
  }

  /// The digest in hexadecimal, which is written by the time that the batch ends.
  JITFORM_INLINE text add(scratch& memory, text s, i64 (*by_host)(text, char*) noexcept) {
    constexpr u64 longest = 503;  // All lanes wait for the longest message.
    char* const out = reserve(memory, 8 * Rounds::size);
    if (out == nullptr) return {};
    if (u64(s.size) > longest) {
      put_alone(out, s, by_host);
    } else {
      ask_ahead(s.data);
      sizes_[count_] = u32(s.size);
      waiting_[count_++] = {s, out};
      if (count_ == most) finish();
    }
    return keep(memory, 8 * Rounds::size);
  }

 private:
  static constexpr int most = Rounds::vectors * lanes;
  static constexpr int state_size = Rounds::vectors * Rounds::size;

  struct message {
    text bytes;
    char* out;
  };

  JITFORM_OUTLINE static void put_alone(char* out, text s, i64 (*by_host)(text, char*) noexcept) {
    words digest{};
    by_host(s, reinterpret_cast<char*>(&digest));
    u64 digits[lanes];
    put_hex(digest, digits);
    __builtin_memcpy(out, digits, 8 * Rounds::size);
  }

  JITFORM_INLINE static words in_order(words const& x) {
    if (!Rounds::is_big_endian) return x;
    return (rotated<8>(x) & 0x00FF00FFU) | (rotated<24>(x) & 0xFF00FF00U);
  }

  /// The block from `at` of a message that is followed by one set bit, and then zeros.
  JITFORM_INLINE static words block_of(text s, i64 at) {
    struct edge {
      u8 kept[192]{};
      u8 added[192]{};
      constexpr edge() {
        for (int i = 0; i < 64; ++i) kept[i] = 0xFF;
        added[64] = 0x80;
      }
    };
    static constexpr auto table = edge();
    i64 const left = s.size - at;
    i64 const place = 64 - (left < 64 ? left : 64);
    wide_chunk const read{from(s, left > 0 ? at : s.size)};
    words kept;
    words added;
    __builtin_memcpy(&kept, table.kept + (place < 65 ? place : 65), sizeof kept);
    __builtin_memcpy(&added, table.added + (place < 65 ? place : 65), sizeof added);
    return (__builtin_bit_cast(words, read.all()) & kept) | added;
  }

  JITFORM_OUTLINE void finish() {
    for (int i = count_; i < most; ++i) {
      waiting_[i].bytes = {};
      sizes_[i] = 0;
    }
    words sizes[Rounds::vectors];
    words longest{};
    __builtin_memcpy(sizes, sizes_, sizeof sizes);
    for (words const& each : sizes) longest = __builtin_elementwise_max(longest, each);
    words state[state_size];
    for (int i = 0; i < state_size; ++i) state[i] = Rounds::start[i % Rounds::size];
    for (u32 number = 0; number <= (__builtin_reduce_max(longest) + 8) / 64; ++number) {
      words blocks[most];
#pragma clang loop unroll(disable)
      for (int i = 0; i < most; ++i)
        blocks[i] = in_order(block_of(waiting_[i].bytes, 64 * i64{number}));
#pragma clang loop unroll(disable)
      for (i64 i = 0; i < Rounds::vectors; ++i) {
        transpose(blocks + lanes * i);
        blocks[lanes * i + (Rounds::is_big_endian ? 15 : 14)] |=
            (sizes[i] + 8) / 64 == number ? 8 * sizes[i] : words{};
      }
      words mixed[state_size];
      for (int i = 0; i < state_size; ++i) mixed[i] = state[i];
      Rounds::mix(mixed, blocks);
      for (int i = 0; i < state_size; ++i)
        state[i] += (sizes[i / Rounds::size] + 8) / 64 >= number ? mixed[i] : words{};
    }
    u64 digits[Rounds::size][most];
    for (i64 i = 0; i < state_size; ++i)
      put_hex(in_order(state[i]), digits[i % Rounds::size] + i / Rounds::size * lanes);
    for (int lane = 0; lane < count_; ++lane) {
      char* const out = waiting_[lane].out;
      for (i64 i = 0; i < Rounds::size; ++i) __builtin_memcpy(out + 8 * i, &digits[i][lane], 8);
    }
    count_ = 0;
  }

  message waiting_[most];
  u32 sizes_[most];
  int count_ = 0;
};

}  // namespace digests

using md5_memo = digests::batch<digests::md5_rounds>;
using sha1_memo = digests::batch<digests::sha1_rounds>;
using sha256_memo = digests::batch<digests::sha256_rounds>;

JITFORM_INLINE text md5(scratch& memory, md5_memo& batch, text s) {
  return batch.add(memory, s, jitform_md5);
}

JITFORM_INLINE text sha1(scratch& memory, sha1_memo& batch, text s) {
  return batch.add(memory, s, jitform_sha1);
}

JITFORM_INLINE text sha256(scratch& memory, sha256_memo& batch, text s) {
  return batch.add(memory, s, jitform_sha256);
}

JITFORM_INLINE u64 md5_word(text s, int place) {
  u64 words[longest_digest / 8];
  jitform_md5(s, reinterpret_cast<char*>(words));
  return words[place];
}

JITFORM_INLINE u64 md5_number_upper(text s) { return md5_word(s, 0); }
JITFORM_INLINE u64 md5_number_lower(text s) { return md5_word(s, 1); }

}  // namespace jitform::rt
