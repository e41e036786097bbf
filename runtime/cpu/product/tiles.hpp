// The innermost loop: a tile of sums stays in registers while packed words go by. A word is one
// float32 term, or where the CPU multiplies those, two neighbouring terms as bfloat16s.
#pragma once

#include "product/block.hpp"
#include "product/reading.hpp"

namespace jitform::rt::matrix {

/// The most words along K that are packed at once, and the distance between packed lines of lhs,
/// which spreads them over the cache's sets.
inline constexpr i64 most_words = 256;
inline constexpr i64 packed_stride = most_words + 16;

template <class Product>
struct tiling {
  using left = Product::left_line;
  using right = Product::right_line;
  static constexpr i64 n = Product::shape::n;

  /// Tiles of four vectors load the least, which is worth an eighth more columns in padding.
  static constexpr i64 filled = pieces(n, lanes);
  static constexpr bool is_broad =
      registers >= 32 && 16 * pieces(filled, 4) <= 9 * pieces(filled, 2);
  static constexpr int vectors = is_broad ? 4 : int(lesser(filled, 2));
  static constexpr int width = vectors * lanes;
  /// A tile has one, two or three bands of lines. Three take up to 3/4 of the registers.
  static constexpr int band = int(lesser(registers / 4 / vectors, spare_lines + 1));
  static constexpr int height = 3 * band;

  static constexpr bool in_pairs =
      has_pair_dots && right::block % 2 == 0 &&
      (left::rounds || (fits_bf16<typename left::element> && fits_bf16<typename right::element>));
  static constexpr int terms_per_word = in_pairs ? 2 : 1;
};

enum class arithmetic : u8 {
  singles,
  pairs,
  split_pairs,  ///< Slower, but it keeps subnormals.
};

template <arithmetic How>
JITFORM_INLINE floats add_products(floats a, floats b, floats sum) {
  if constexpr (How == arithmetic::singles) {
    return multiply_add(a, b, sum);
  } else if constexpr (How == arithmetic::pairs) {
    return add_pair_dots(a, b, sum);
  } else {
    auto const half = [](floats pair, int shift) JITFORM_LAMBDA {
      return __builtin_bit_cast(floats,
                                __builtin_bit_cast(vector<u32, lanes>, pair) << shift & 0xFFFF0000);
    };
    return multiply_add(half(a, 16), half(b, 16), multiply_add(half(a, 0), half(b, 0), sum));
  }
}

struct tile_job {
  f32 const* left;   ///< Lines that are `packed_stride` apart.
  f32 const* right;  ///< For each word along K, the tile's columns.
  i64 words;
  f32* sums;
  i64 stride;
  bool is_first;  ///< The sums hold nothing yet.
};

template <int Height, int Vectors, arithmetic How>
JITFORM_OUTLINE void multiply_tile(f32 const* left, f32 const* right, i64 words, f32* to,
                                   i64 stride, bool is_first) {
  floats sums[Height * Vectors] = {};
  auto const place = [&](i64 t)
                         JITFORM_LAMBDA { return to + t / Vectors * stride + t % Vectors * lanes; };
  if (!is_first) {
#pragma unroll
    for (int t = 0; t < Height * Vectors; ++t) sums[t] = load<floats>(place(t));
  }
#pragma clang loop unroll_count(2)
  for (i64 word = 0; word < words; ++word) {
#pragma unroll
    for (int t = 0; t < Height * Vectors; ++t) {
      sums[t] =
          add_products<How>(left[t / Vectors * packed_stride + word],
                            load<floats>(right + (word * Vectors + t % Vectors) * lanes), sums[t]);
    }
  }
#pragma unroll
  for (int t = 0; t < Height * Vectors; ++t) store(place(t), sums[t]);
}

/// Multiplies `height` packed lines, rounded up to a band, by one tile's width of columns.
template <class Tiling>
JITFORM_INLINE void multiply_lines(tile_job const& job, i64 height, bool has_tiny_terms) {
  constexpr i64 band = Tiling::band;
  constexpr arithmetic usual = Tiling::in_pairs ? arithmetic::pairs : arithmetic::singles;
  for (i64 i = 0; i < height;) {
    auto const take = [&]<int Height, arithmetic How>() JITFORM_LAMBDA {
      multiply_tile<Height, Tiling::vectors, How>(job.left + i * packed_stride, job.right,
                                                  job.words, job.sums + i * job.stride, job.stride,
                                                  job.is_first);
      i += Height;
    };
    if (Tiling::in_pairs && has_tiny_terms) {
      take.template operator()<band, arithmetic::split_pairs>();
    } else if (height - i > 2 * band) {
      take.template operator()<3 * band, usual>();
    } else if (height - i > band) {
      take.template operator()<2 * band, usual>();
    } else {
      take.template operator()<band, usual>();
    }
  }
}

}  // namespace jitform::rt::matrix
