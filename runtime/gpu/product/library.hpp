// A matrix kernel's share of a product that the vendor's GEMM multiplies: it decodes and scales the
// factors into plain matrices of `Term`, and afterwards runs the epilogue on the sums.
#pragma once

#include "product_loop.hpp"
#include "strip.hpp"

namespace jitform::rt {
namespace matrix {

constexpr i64 strips_in(i64 elements) { return pieces(elements, packed_strip); }

template <class T>
JITFORM_INLINE f32 as_bfloat16(T x) {
  if constexpr (sizeof(T) == 1 || is_same<T, bf16>) {
    return f32(x);  // It is exact.
  } else {
    return f32(bf16(x));
  }
}

/// The terms from `k` of a line that lies densely. Otherwise, term `k` of it and of the next lines.
template <class Term, class Line>
JITFORM_INLINE void pack_strip(Line const& line, i64 k, i64 left, Term* to) {
  constexpr bool has_scale_each = Line::has_blocks && Line::stride != 1;
  constexpr bool crosses_blocks = Line::has_blocks && Line::block % packed_strip != 0;
  int const count = int(lesser(left, packed_strip));
  strip<typename Line::element, packed_strip> elements;
  strip<typename Line::scale, packed_strip> scales;
  elements.load(line.elements + k * Line::stride, count);
  if constexpr (has_scale_each) scales.load(line.scale_of(k), count);

  strip<Term, packed_strip> terms;
#pragma unroll
  for (int i = 0; i < packed_strip; ++i) {
    if constexpr (!Line::is_scaled) {
      terms.put(i, Term(elements[i]));
    } else if constexpr (has_scale_each) {
      terms.put(i, Term(as_bfloat16(elements[i]) * as_bfloat16(scales[i])));
    } else {
      auto const scale = line.scale_of(k + (crosses_blocks ? lesser(i, count - 1) : 0))->value;
      terms.put(i, Term(as_bfloat16(elements[i]) * as_bfloat16(scale)));
    }
  }
  terms.store(to, packed_strip);
}

/// The products of a launch lie one after another, and so do the lines of each.
template <class Product>
JITFORM_INLINE i64 line_among_all(i64 rows, u64 row_and_outer) {
  using shape = Product::shape;
  if constexpr (!Product::is_stacked || shape::batch == 1) return i64(row_and_outer);
  u64 const outer = row_and_outer % (shape::batch * shape::m);
  return i64((outer / shape::m * rows + row_and_outer / (shape::batch * shape::m)) * shape::m +
             outer % shape::m);
}

template <class Term, class Product, class Lhs>
JITFORM_INLINE void pack_lhs(thread_launch const& run, i64 begin, i64 end, Lhs const& lhs) {
  using shape = Product::shape;
  constexpr u64 strips = strips_in(shape::k);
  constexpr u64 lines = shape::batch * shape::m;
#pragma unroll 1
  for (u64 next = thread_in_grid(); next < (end - begin) * lines * strips; next += run.threads) {
    u64 const line = next / strips;
    i64 const k = i64(next % strips) * packed_strip;
    pack_strip(Product::left_line::of(lhs, begin + i64(line / lines), i64(line % lines), 0), k,
               shape::k - k,
               static_cast<Term*>(run.product.matrices) +
                   line_among_all<Product>(end - begin, line) * strips * packed_strip + k);
  }
}

/// It is packed as it lies: by column, or else by row.
template <class Term, class Product, class Lhs, class Rhs>
JITFORM_INLINE void pack_rhs(thread_launch const& run, i64 begin, i64 end, Lhs const& lhs,
                             Rhs const& rhs) {
  using shape = Product::shape;
  static_assert(shape::panel == 1 || shape::panel == shape::n || shape::panel % packed_strip == 0);
  constexpr bool by_column = shape::panel == 1;
  constexpr i64 length = by_column ? shape::k : shape::n;
  constexpr u64 strips = strips_in(length);
  constexpr u64 size = (by_column ? shape::n : shape::k) * strips;
#pragma unroll 1
  for (u64 next = thread_in_grid(); next < Product::count(end - begin) * size;
       next += run.threads) {
    i64 const across = i64(next % size / strips);
    i64 const along = i64(next % strips) * packed_strip;
    pack_strip(Product::nth(lhs, rhs, begin, next / size).right(by_column ? across : along),
               by_column ? along : across, length - along,
               static_cast<Term*>(run.product.matrices) + next * packed_strip);
  }
}

template <class Product, class Finish>
JITFORM_INLINE fault finish_sums(thread_launch const& run, i64 begin, i64 end,
                                 Finish const& finish) {
  using shape = Product::shape;
  constexpr int in_flight = 4;
  constexpr u64 lines = shape::batch * shape::m;
  auto const* const all = static_cast<typename shape::sum const*>(run.product.matrices);
  u64 const count = (end - begin) * lines * shape::n;
  fault found{};
#pragma unroll 1
  for (u64 first = wave_start() * in_flight + lane(); first < count;
       first += run.threads * in_flight) {
    typename shape::sum sums[in_flight];
#pragma unroll
    for (int i = 0; i < in_flight; ++i) {
      u64 const next = first + i * wave_lanes;
      i64 const line = line_among_all<Product>(end - begin, next / shape::n);
      sums[i] = next < count ? all[line * strips_in(shape::n) * packed_strip + next % shape::n] : 0;
    }
    // The epilogue may be long, so there is one copy of it, and the sums queue up.
#pragma unroll 1
    for (u64 next = first; next < count && next < first + in_flight * wave_lanes;
         next += wave_lanes) {
      row const at{begin + i64(next / (lines * shape::n))};
      u32 code = 0;
      finish(at, i64(next / shape::n % lines), i64(next % shape::n), sums[0], code);
      note_failure(run, begin, at.index, code, found);
#pragma unroll
      for (int i = 1; i < in_flight; ++i) sums[i - 1] = sums[i];
    }
  }
  return found;
}

}  // namespace matrix

/// As `for_each_product`, unless the launch asks for one step.
template <class Shape, class Term, class Finish, class Lhs, class Rhs>
JITFORM_INLINE fault for_each_library_product(thread_launch const& run, i64 begin, i64 end,
                                              Finish const& finish, Lhs const& lhs,
                                              Rhs const& rhs) {
  using step = library_product::step;
  using one = product<Shape, Lhs, Rhs>;
  if (run.product.next == step::none)
    return for_each_product<Shape>(run, begin, end, finish, lhs, rhs);
  if (run.product.next == step::finish) return matrix::finish_sums<one>(run, begin, end, finish);
  if (run.product.next == step::pack_lhs) {
    matrix::pack_lhs<Term, one>(run, begin, end, lhs);
  } else {
    matrix::pack_rhs<Term, one>(run, begin, end, lhs, rhs);
  }
  return {};
}

}  // namespace jitform::rt
