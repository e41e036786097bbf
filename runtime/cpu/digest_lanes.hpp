// MD5, SHA-1 and SHA-256 of many messages at once, one in each lane of a vector. The steps of
// one message each wait for the last, so alone it leaves most of a core idle.
#pragma once

#include "core.hpp"

namespace jitform::rt::digests {

inline constexpr int lanes = 16;
using words = u32 __attribute__((ext_vector_type(lanes)));

template <int Bits>
JITFORM_INLINE words rotated(words const& x) {
  return x << Bits | x >> (32 - Bits);
}

/// RFC 1321.
struct md5_rounds {
  static constexpr int size = 4;
  static constexpr bool is_big_endian = false;
  static constexpr u32 start[] = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476};
  static constexpr u32 sines[] = {
      0xD76AA478, 0xE8C7B756, 0x242070DB, 0xC1BDCEEE, 0xF57C0FAF, 0x4787C62A, 0xA8304613,
      0xFD469501, 0x698098D8, 0x8B44F7AF, 0xFFFF5BB1, 0x895CD7BE, 0x6B901122, 0xFD987193,
      0xA679438E, 0x49B40821, 0xF61E2562, 0xC040B340, 0x265E5A51, 0xE9B6C7AA, 0xD62F105D,
      0x02441453, 0xD8A1E681, 0xE7D3FBC8, 0x21E1CDE6, 0xC33707D6, 0xF4D50D87, 0x455A14ED,
      0xA9E3E905, 0xFCEFA3F8, 0x676F02D9, 0x8D2A4C8A, 0xFFFA3942, 0x8771F681, 0x6D9D6122,
      0xFDE5380C, 0xA4BEEA44, 0x4BDECFA9, 0xF6BB4B60, 0xBEBFBC70, 0x289B7EC6, 0xEAA127FA,
      0xD4EF3085, 0x04881D05, 0xD9D4D039, 0xE6DB99E5, 0x1FA27CF8, 0xC4AC5665, 0xF4292244,
      0x432AFF97, 0xAB9423A7, 0xFC93A039, 0x655B59C3, 0x8F0CCC92, 0xFFEFF47D, 0x85845DD1,
      0x6FA87E4F, 0xFE2CE6E0, 0xA3014314, 0x4E0811A1, 0xF7537E82, 0xBD3AF235, 0x2AD7D2BB,
      0xEB86D391};
  static constexpr int turns[] = {7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};

  /// Each step waits for the last, so a second vector is almost free where there are registers.
#ifdef __AVX512F__
  static constexpr int vectors = 2;
#else
  static constexpr int vectors = 1;
#endif

  /// One vector's state and block follow another's.
  JITFORM_INLINE static void mix(words* states, words* blocks) {
#pragma clang loop unroll(full)
    for (int step = 0; step < 64 * vectors; ++step) {
      int const i = step / vectors;
      words* const state = states + i64{size} * (step % vectors);
      words const* const block = blocks + i64{16} * (step % vectors);
      words& a = state[-i & 3];
      words const b = state[(1 - i) & 3];
      words const c = state[(2 - i) & 3];
      words const d = state[(3 - i) & 3];
      words const mixed[] = {d ^ (b & (c ^ d)), c ^ (d & (b ^ c)), b ^ c ^ d, c ^ (b | ~d)};
      int const taken[] = {i, 5 * i + 1, 3 * i + 5, 7 * i};
      words const sum = a + sines[i] + block[taken[i / 16] % 16] + mixed[i / 16];
      int const turn = turns[i / 16 * 4 + i % 4];
      a = b + (sum << turn | sum >> (32 - turn));
    }
  }
};

/// FIPS 180-4, as is the next.
struct sha1_rounds {
  static constexpr int size = 5;
  static constexpr int vectors = 1;
  static constexpr bool is_big_endian = true;
  static constexpr u32 start[] = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0};
  static constexpr u32 roots[] = {0x5A827999, 0x6ED9EBA1, 0x8F1BBCDC, 0xCA62C1D6};

  JITFORM_INLINE static void mix(words* state, words* block) {
#pragma clang loop unroll(full)
    for (int i = 0; i < 80; ++i) {
      words& w = block[i % 16];
      if (i >= 16)
        w = rotated<1>(w ^ block[(i + 2) % 16] ^ block[(i + 8) % 16] ^ block[(i + 13) % 16]);
      words& b = state[(81 - i) % 5];
      words const c = state[(82 - i) % 5];
      words const d = state[(83 - i) % 5];
      words const mixed[] = {d ^ (b & (c ^ d)), b ^ c ^ d, (b & c) | (d & (b | c)), b ^ c ^ d};
      state[(84 - i) % 5] += roots[i / 20] + w + mixed[i / 20] + rotated<5>(state[(80 - i) % 5]);
      b = rotated<30>(b);
    }
  }
};

struct sha256_rounds {
  static constexpr int size = 8;
  static constexpr int vectors = 1;
  static constexpr bool is_big_endian = true;
  static constexpr u32 start[] = {0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A,
                                  0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19};
  static constexpr u32 roots[] = {
      0x428A2F98, 0x71374491, 0xB5C0FBCF, 0xE9B5DBA5, 0x3956C25B, 0x59F111F1, 0x923F82A4,
      0xAB1C5ED5, 0xD807AA98, 0x12835B01, 0x243185BE, 0x550C7DC3, 0x72BE5D74, 0x80DEB1FE,
      0x9BDC06A7, 0xC19BF174, 0xE49B69C1, 0xEFBE4786, 0x0FC19DC6, 0x240CA1CC, 0x2DE92C6F,
      0x4A7484AA, 0x5CB0A9DC, 0x76F988DA, 0x983E5152, 0xA831C66D, 0xB00327C8, 0xBF597FC7,
      0xC6E00BF3, 0xD5A79147, 0x06CA6351, 0x14292967, 0x27B70A85, 0x2E1B2138, 0x4D2C6DFC,
      0x53380D13, 0x650A7354, 0x766A0ABB, 0x81C2C92E, 0x92722C85, 0xA2BFE8A1, 0xA81A664B,
      0xC24B8B70, 0xC76C51A3, 0xD192E819, 0xD6990624, 0xF40E3585, 0x106AA070, 0x19A4C116,
      0x1E376C08, 0x2748774C, 0x34B0BCB5, 0x391C0CB3, 0x4ED8AA4A, 0x5B9CCA4F, 0x682E6FF3,
      0x748F82EE, 0x78A5636F, 0x84C87814, 0x8CC70208, 0x90BEFFFA, 0xA4506CEB, 0xBEF9A3F7,
      0xC67178F2};

  JITFORM_INLINE static void mix(words* state, words* block) {
#pragma clang loop unroll(disable)
    for (int first = 0; first < 64; first += 16) {
#pragma clang loop unroll(full)
      for (int i = 0; i < 16; ++i) {
        auto const at = [&](int place) JITFORM_LAMBDA -> words& { return state[(place - i) & 7]; };
        words const a = at(0);
        words const e = at(4);
        words const sum = at(7) + roots[first + i] + block[i] + (at(6) ^ (e & (at(5) ^ at(6)))) +
                          (rotated<26>(e) ^ rotated<21>(e) ^ rotated<7>(e));
        at(3) += sum;
        at(7) = sum + (rotated<30>(a) ^ rotated<19>(a) ^ rotated<10>(a)) +
                ((a & at(1)) | (at(2) & (a | at(1))));
      }
      if (first == 48) break;
#pragma clang loop unroll(full)
      for (int i = 0; i < 16; ++i) {
        words const x = block[(i + 1) % 16];
        words const y = block[(i + 14) % 16];
        block[i] += (rotated<25>(x) ^ rotated<14>(x) ^ x >> 3) + block[(i + 9) % 16] +
                    (rotated<15>(y) ^ rotated<13>(y) ^ y >> 10);
      }
    }
  }
};

/// From a block for each message to a vector for each of their words.
JITFORM_INLINE void transpose(words* rows) {
#pragma clang loop unroll(full)
  for (int round = 0; round < 4; ++round) {
    words next[lanes];
#pragma clang loop unroll(full)
    for (i64 i = 0; i < lanes / 2; ++i) {
      next[2 * i] = __builtin_shufflevector(rows[i], rows[i + 8], 0, 16, 1, 17, 2, 18, 3, 19, 4, 20,
                                            5, 21, 6, 22, 7, 23);
      next[2 * i + 1] = __builtin_shufflevector(rows[i], rows[i + 8], 8, 24, 9, 25, 10, 26, 11, 27,
                                                12, 28, 13, 29, 14, 30, 15, 31);
    }
#pragma clang loop unroll(full)
    for (int i = 0; i < lanes; ++i) rows[i] = next[i];
  }
}

}  // namespace jitform::rt::digests
