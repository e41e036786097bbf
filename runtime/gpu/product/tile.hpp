// One tile of a product's sums, made by a block of threads from terms in shared memory.
//
// This file is the seam for a vendor's library or matrix instructions. A `product/tile.hpp` in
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

/// The padding spreads a line's terms over the banks.
template <int Lines>
using staged_terms = f32[tile_depth][Lines + 1];

/// Decodes terms from `first` of `count` lines, and pads them with zeros. Neighbouring threads read
/// neighbouring elements.
template <class Line, int Lines, class LineAt>
JITFORM_INLINE void stage(staged_terms<Lines>& to, LineAt const& line_at, i64 count, i64 first) {
#pragma unroll
  for (int turn = 0; turn < Lines * tile_depth / block_threads; ++turn) {
    u32 const item = turn * block_threads + native::thread_in_block();
    u32 const i = Line::stride == 1 ? item / tile_depth : item % Lines;
    u32 const k = Line::stride == 1 ? item % tile_depth : item / Lines;
    to[k][i] = i < count && first + k < Line::depth ? line_at(i)[first + k] : 0;
  }
}

/// Has some thread call `take(line, column, sum)` for each sum of the tile whose corner is at `top`
/// and `left`, as far as the product reaches. Every thread of the block must come here together.
template <class Product, class Take>
JITFORM_INLINE void multiply_tile(Product const& source, i64 height, i64 top, i64 left,
                                  Take const& take) {
  constexpr int lines = tile_height / square;
  constexpr int columns = tile_width / square;
  JITFORM_SHARED staged_terms<tile_height> lhs;
  JITFORM_SHARED staged_terms<tile_width> rhs;
  int const y = int(native::thread_in_block() / square);
  int const x = int(native::thread_in_block() % square);

  f32 sums[lines * columns] = {};
#pragma unroll 1
  for (i64 first = 0; first < Product::shape::k; first += tile_depth) {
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
        sums[t] = native::fma(lhs[k][y + t / columns * square], rhs[k][x + t % columns * square],
                              sums[t]);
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
