// What a matrix kernel is given: the sizes, which are compiled in, and its two factors. Each
// target's product_loop.hpp has the kernel.
#pragma once

#include "cell_loop.hpp"
#include "narrow_floats.hpp"

namespace jitform::rt {

/// In each row, `Batch` products of M x K and K x N. lhs lies as M x K; rhs as K x N, or as N x K
/// where `RhsByColumn`. Scales lie as their factor does. With `Rounds`, an element and its scale
/// are each rounded to bfloat16, and so is their product.
template <i64 Batch, i64 M, i64 N, i64 K, bool RhsByColumn, bool Rounds>
struct product_shape {
  static constexpr i64 batch = Batch;
  static constexpr i64 m = M;
  static constexpr i64 n = N;
  static constexpr i64 k = K;
  static constexpr bool rhs_by_column = RhsByColumn;
  static constexpr bool rounds = Rounds;
};

enum class cell_place : u8 {
  shared,    ///< One cell serves every row.
  by_row,    ///< The launch's rows have a cell each, one after another.
  selected,  ///< An input's cells, of which a filter has kept some.
};

template <class T, i64 Size, cell_place Place>
class cell_array {
 public:
  using element = T;
  static constexpr i64 size = Size;
  static constexpr cell_place place = Place;

  JITFORM_INLINE cell_array(argument const& cells, i64 const* selection, i64 begin)
      : first_{static_cast<cell<T> const*>(cells.values)},
        offset_{cells.offset},
        selection_{selection},
        begin_{begin} {}

  /// The first element of the cell of one of the launch's rows.
  JITFORM_INLINE cell<T> const* operator[](i64 row) const {
    if constexpr (Place == cell_place::shared) row = 0;
    if constexpr (Place == cell_place::selected) row = selection_[row - begin_];
    return first_ + (offset_ + row) * Size;
  }

 private:
  cell<T> const* first_;
  i64 offset_;
  i64 const* selection_;
  i64 begin_;
};

struct no_scales {
  static constexpr i64 size = 0;
};

/// A scale covers `Block` elements along K. Where a cell has only one, it covers them all.
template <class Elements, class Scales, i64 Block>
struct factor {
  static constexpr i64 block = Block;
  Elements elements;
  Scales scales;

  /// What is multiplied, for the element and the scale at these places in their cells.
  template <bool Rounds>
  JITFORM_INLINE f32 value(i64 row, i64 element, i64 scale) const {
    auto const rounded = [](auto x) JITFORM_LAMBDA { return Rounds ? f32(bf16(x)) : f32(x); };
    f32 const x = rounded(elements[row][element].value);
    if constexpr (Scales::size == 0) {
      return x;
    } else {
      return rounded(x * rounded(scales[row][Scales::size == 1 ? 0 : scale].value));
    }
  }
};

}  // namespace jitform::rt
