// A matrix kernel for any target: one sum for each element of the result.
#pragma once

#include "product.hpp"

namespace jitform::rt {

/// Calls `finish(row, batch * M + m, n, sum, code)` for each element of each row's products, as
/// `for_each_element` would.
template <class Shape, class Launch, class Finish, class Lhs, class Rhs>
JITFORM_INLINE fault for_each_product(Launch const& run, i64 begin, i64 end, Finish const& finish,
                                      Lhs const& lhs, Rhs const& rhs) {
  constexpr i64 n = Shape::n;
  constexpr i64 depth = Shape::k;
  return for_each_element<Shape::batch * Shape::m, n>(
      run, begin, end, [&](row at, i64 outer, i64 column, u32& code) JITFORM_LAMBDA {
        i64 const batch = outer / Shape::m;
        auto const place = [&](i64 k, i64 extent) JITFORM_LAMBDA {
          return Shape::rhs_by_column ? (batch * n + column) * extent + k
                                      : (batch * extent + k) * n + column;
        };
        f32 sum = 0;
        for (i64 k = 0; k < depth; ++k) {
          i64 const left = outer * depth + k;
          sum = add_in_any_order(
              sum, lhs.template value<Shape::rounds>(at.index, left, left / Lhs::block) *
                       rhs.template value<Shape::rounds>(
                           at.index, place(k, depth), place(k / Rhs::block, depth / Rhs::block)));
        }
        return finish(at, outer, column, sum, code);
      });
}

}  // namespace jitform::rt
