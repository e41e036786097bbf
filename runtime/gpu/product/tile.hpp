// One tile of a product's sums, made by a block of threads from terms in shared memory.
//
// This file is the seam for a vendor's matrix instructions. A `product/tile.hpp` in
// gpu/cuda or gpu/hip is found before it, and need only define the same three names.
#pragma once

#include "product.hpp"

namespace jitform::rt::matrix {

inline constexpr int tile_height = 64;
inline constexpr int tile_width = 64;

inline constexpr int tile_depth = 16;
/// The threads stand in a square of this side, and each has every so-manyth line and column.
inline constexpr int square = 16;
static_assert(square * square == block_threads);

/// A word is one term, or where the sums are `i32`, four neighbouring bytes.
template <class Word>
inline constexpr int terms_per_word = is_same<Word, i32> ? 4 : 1;

/// The padding spreads a line's words over the banks.
template <class Word, int Lines>
using staged_words = Word[tile_depth][Lines + 1];

/// The word from term `k`. Past the line's end the terms are zero.
template <class Line>
JITFORM_INLINE typename Line::term word_at(Line const& line, i64 k) {
  if constexpr (terms_per_word<typename Line::term> == 1) {
    return k < Line::depth ? line[k] : 0;
  } else {
    u32 bytes = 0;
#pragma unroll
    for (int i = 0; i < 4; ++i) bytes |= k + i < Line::depth ? u32{u8(line[k + i])} << 8 * i : 0;
    return i32(bytes);
  }
}

/// Decodes words from term `first` of `count` lines, and pads them with zeros. Neighbouring threads
/// read neighbouring elements.
template <class Line, int Lines, class LineAt>
JITFORM_INLINE void stage(staged_words<typename Line::term, Lines>& to, LineAt const& line_at,
                          i64 count, i64 first) {
#pragma unroll
  for (int turn = 0; turn < Lines * tile_depth / block_threads; ++turn) {
    u32 const item = turn * block_threads + native::thread_in_block();
    u32 const i = Line::stride == 1 ? item / tile_depth : item % Lines;
    u32 const k = Line::stride == 1 ? item % tile_depth : item / Lines;
    to[k][i] = i < count ? word_at(line_at(i), first + k * terms_per_word<typename Line::term>) : 0;
  }
}

template <class Product, class Word>
JITFORM_INLINE Word add_products(Word a, Word b, Word sum) {
  if constexpr (floating<Word>) {
    return native::fma(a, b, sum);
  } else {
    using left = typename Product::left_line::element;
    using right = typename Product::right_line::element;
#ifdef JITFORM_HAS_BYTE_DOTS
    return native::add_byte_dots<is_signed<left>, is_signed<right>>(a, b, sum);
#else
    // AMD's compiler makes this one `v_dot4`, where the GPU has that for these signs.
#pragma unroll
    for (int shift = 0; shift < 32; shift += 8) sum += left(a >> shift) * right(b >> shift);
    return sum;
#endif
  }
}

/// Has some thread call `take(line, column, sum)` for each sum of the tile whose corner is at `top`
/// and `left`, as far as the product reaches. Every thread of the block must come here together.
template <class Product, class Take>
JITFORM_INLINE void multiply_tile(Product const& source, i64 height, i64 top, i64 left,
                                  Take const& take) {
  constexpr int lines = tile_height / square;
  constexpr int columns = tile_width / square;
  using word = typename Product::shape::term;
  JITFORM_SHARED staged_words<word, tile_height> lhs;
  JITFORM_SHARED staged_words<word, tile_width> rhs;
  int const y = int(native::thread_in_block() / square);
  int const x = int(native::thread_in_block() % square);

  word sums[lines * columns] = {};
#pragma unroll 1
  for (i64 first = 0; first < Product::shape::k; first += tile_depth * terms_per_word<word>) {
    stage<typename Product::left_line, tile_height>(
        lhs, [&](i64 i) JITFORM_LAMBDA { return source.left(top + i); }, height - top, first);
    stage<typename Product::right_line, tile_width>(
        rhs, [&](i64 j) JITFORM_LAMBDA { return source.right(left + j); }, Product::shape::n - left,
        first);
    native::barrier();
#pragma unroll 4
    for (int k = 0; k < tile_depth; ++k) {
#pragma unroll
      for (int t = 0; t < lines * columns; ++t) {
        sums[t] = add_products<Product>(lhs[k][y + t / columns * square],
                                        rhs[k][x + t % columns * square], sums[t]);
      }
    }
    native::barrier();
  }

  // The epilogue may be long, so there is one copy of it, and the sums queue up in their registers.
#pragma unroll 1
  for (int t = 0; t < lines * columns; ++t) {
    i64 const line = top + y + t / columns * square;
    i64 const column = left + x + t % columns * square;
    if (line < height && column < Product::shape::n) take(line, column, sums[0]);
#pragma unroll
    for (int next = 1; next < lines * columns; ++next) sums[next - 1] = sums[next];
  }
}

}  // namespace jitform::rt::matrix
