// From a factor's elements and scales to the float32 terms that are multiplied, a group at a time.
// Each gives exactly what `line::operator[]` does.
#pragma once

#include "product/vectors.hpp"

namespace jitform::rt::matrix {

using word_group = vector<u32, group>;

template <int Count>
struct count {
  static constexpr int value = Count;
};

/// Calls `use(count<n>)`, where n is the size of the group that begins at `first` of `Extent`.
template <i64 Extent, class Use>
JITFORM_INLINE auto with_group_size(i64 first, Use const& use) {
  if constexpr (Extent % group == 0 || Extent < group) {
    return use(count<int(lesser(Extent, group))>{});
  } else {
    return first + group <= Extent ? use(count<group>{}) : use(count<Extent % group>{});
  }
}

/// `shrunk` gives the value over two to this power, which a scale can make up for at no cost.
template <class T>
inline constexpr int shrinkage = is_same<T, e4m3> && converts_halves ? 8 : 0;

template <int Count, class T>
JITFORM_INLINE float_group shrunk(cell<T> const* from) {
  using halves = vector<u16, group>;
  if constexpr (is_same<T, f32>) {
    return load_first<float_group, Count>(from);
  } else if constexpr (is_same<T, bf16>) {
    return __builtin_bit_cast(
        float_group, __builtin_convertvector(load_first<halves, Count>(from), word_group) << 16);
  } else if constexpr (is_same<T, e8m0>) {
    auto const exponent =
        __builtin_convertvector(load_first<vector<u8, group>, Count>(from), word_group);
    // The least value and NaN each differ from a bare exponent by the fraction's first bit.
    return __builtin_bit_cast(float_group,
                              exponent << 23 | (exponent - 1 >= 254 ? 1U << 22 : word_group{}));
  } else if constexpr (converts_halves) {
    halves bits;
    if constexpr (is_same<T, f16>) {
      bits = load_first<halves, Count>(from);
    } else {
      bits = __builtin_convertvector(load_first<vector<i8, group>, Count>(from), halves);
      bits <<= is_same<T, e5m2> ? 8 : 7;
      // The exponent's first bit holds a copy of the sign. This clears it, but sets it for NaN.
      if constexpr (is_same<T, e4m3>) bits ^= (bits + 0x80) & 0x4000;
    }
    return __builtin_convertvector(__builtin_bit_cast(vector<_Float16, group>, bits), float_group);
  } else {
    f32 values[group] = {};
#pragma clang loop vectorize(enable) unroll(disable)
    for (int i = 0; i < Count; ++i) values[i] = from[i].value;
    return load<float_group>(values);
  }
}

JITFORM_INLINE float_group rounded_to_bf16(float_group x) {
  auto const bits = __builtin_bit_cast(word_group, x);
  word_group const nearest = x == x ? bits + 0x7FFF + (bits >> 16 & 1) : ~word_group{};
  return __builtin_bit_cast(float_group, nearest & 0xFFFF0000);
}

template <class T>
inline constexpr bool fits_bf16 = sizeof(T) == 1 || is_same<T, bf16>;

template <int Count, bool Rounds, class T>
JITFORM_INLINE float_group widened(cell<T> const* from) {
  float_group const x = shrunk<Count>(from) * f32(1 << shrinkage<T>);
  return Rounds && !fits_bf16<T> ? rounded_to_bf16(x) : x;
}

/// `Count` scales, or with `OneScale` the first in every lane.
template <class Line, int Count, bool OneScale>
JITFORM_INLINE float_group factors_at(cell<typename Line::scale> const* scales) {
  if constexpr (!Line::is_scaled) {
    return 1;
  } else if constexpr (OneScale) {
    return Line::rounds ? f32(bf16(scales->value)) : f32(scales->value);
  } else {
    return widened<Count, Line::rounds>(scales);
  }
}

template <class Line, int Count>
JITFORM_INLINE float_group scaled(cell<typename Line::element> const* from, float_group factors) {
  float_group const x = widened<Count, Line::rounds>(from) * factors;
  return Line::is_scaled && Line::rounds ? rounded_to_bf16(x) : x;
}

template <class Line, int Count, bool OneScale>
[[gnu::cold]] JITFORM_OUTLINE float_group
scaled_by_extremes(cell<typename Line::element> const* from, cell<e8m0> const* scales) {
  return scaled<Line, Count>(from, factors_at<Line, Count, OneScale>(scales));
}

/// Calls `use(decode)`, where `decode(elements)` gives `Count` terms. They have a scale each from
/// `scales`, or with `OneScale` all have the first.
template <class Line, int Count, bool OneScale, class Use>
JITFORM_INLINE auto with_decoder(cell<typename Line::scale> const* scales, Use const& use) {
  using element = Line::element;
  using source = cell<element> const*;
  if constexpr ((is_same<element, e4m3> || is_same<element, e5m2>) &&
                is_same<typename Line::scale, e8m0>) {
    // FP8 times a power of two needs no rounding, unless the power is near an end of its range.
    constexpr u8 margin = 16;
    constexpr int given = OneScale ? 1 : Count;
    if (__builtin_reduce_or(load_first<vector<u8, given>, given>(scales) + margin <
                            u8{2 * margin}) != 0) [[unlikely]] {
      return use([=](source from) JITFORM_LAMBDA {
        return scaled_by_extremes<Line, Count, OneScale>(from, scales);
      });
    }
    word_group powers;
    if constexpr (OneScale) {
      powers = u32(scales->value.bits + shrinkage<element>) << 23;
    } else {
      auto const all = load_first<vector<u8, group>, Count>(scales) + u8{shrinkage<element>};
      powers = __builtin_convertvector(all, word_group) << 23;
    }
    return use([=](source from) JITFORM_LAMBDA {
      return shrunk<Count>(from) * __builtin_bit_cast(float_group, powers);
    });
  } else {
    float_group const factors = factors_at<Line, Count, OneScale>(scales);
    return use([=](source from) JITFORM_LAMBDA { return scaled<Line, Count>(from, factors); });
  }
}

/// The group of terms from `k`, of a line whose stride is 1. Past its end they are zero.
template <class Line>
JITFORM_INLINE float_group terms_along(Line const& line, u64 k) {
  return with_group_size<Line::depth>(k, [&]<int Count>(count<Count>) JITFORM_LAMBDA {
    auto const read = [&](auto const& decode) JITFORM_LAMBDA {
      float_group terms = decode(line.elements + k);
#pragma unroll
      for (int i = Count; i < group; ++i) terms[i] = 0;  // A scale may have made them NaN.
      return terms;
    };
    if constexpr (Line::block % group == 0 || Line::block == Line::depth) {
      return with_decoder<Line, Count, true>(line.scale_of(k), read);
    } else {
      u32 const into_block = group % Line::block == 0 ? 0 : k % Line::block;
      cell<typename Line::scale> spread[Count];
#pragma unroll
      for (u32 i = 0; i < Count; ++i) spread[i] = line.scale_of(k)[(into_block + i) / Line::block];
      return with_decoder<Line, Count, false>(spread, read);
    }
  });
}

/// Where lines lie side by side, so many of their terms are read together. They share a scale.
template <class Line>
inline constexpr int patch_depth = int(lesser(Line::block & -Line::block, 8));

/// Calls `use(terms)`, where `terms(i)` gives term `k + i` of the group of columns from `column`.
/// It also asks the cache for what lies `ahead` elements on.
template <class Product, class Use>
JITFORM_INLINE void with_patch(Product const& source, i64 k, i64 column, i64 ahead,
                               Use const& use) {
  using line = Product::right_line;
  line const first = source.right(column);
  if constexpr (line::has_blocks) __builtin_prefetch(first.scale_of(k) + ahead);
  with_group_size<Product::shape::n>(column, [&]<int Count>(count<Count>) JITFORM_LAMBDA {
    with_decoder<line, Count, !line::has_blocks>(
        first.scale_of(k), [&](auto const& decode) JITFORM_LAMBDA {
          use([&](int i) JITFORM_LAMBDA {
            auto const* const from = first.elements + (k + i) * line::stride;
            __builtin_prefetch(from + ahead, 0, 2);
            return decode(from);
          });
        });
  });
}

}  // namespace jitform::rt::matrix
