// One value from a list's items. Nulls are skipped, and without another item the result is null.
#pragma once

#include "item_lanes.hpp"
#include "list.hpp"
#include "ops/comparison.hpp"

namespace jitform::rt {

/// From the left, so floats have the same sum everywhere.
template <class Sum, class T>
JITFORM_INLINE result<Sum> list_total(list l) {
  if constexpr (fits_lanes<T>) {
    if (l.size <= few_items) {
      u32 const valid = valid_among(l);
      return {.value = item_lanes<T>{l, valid}.template total<Sum>(), .valid = valid != 0};
    }
  }
  // A list has fewer than 2^48 items, so only the widest can overflow.
  using running = either<is_same<T, i32> || is_same<T, bool>, i64, Sum>;
  constexpr i128 too_large = ten_to<i128, 38>;
  Sum total = 0;
  bool has_any = false;
  bool overflows = false;
  for (i64 first = 0; first < l.size; first += max_of<i32>) {
    i64 const left = l.size - first;
    running sum = is_same<running, Sum> ? running(total) : 0;
    for_each_valid<T>(part_of(l, sizeof(T), first, left < max_of<i32> ? left : max_of<i32>),
                      [&](i64, T x) JITFORM_LAMBDA {
                        has_any = true;
                        if constexpr (is_same<T, i128>) {
                          i128 const next = i128(u128(sum) + u128(x));
                          overflows |= ((sum ^ next) & (x ^ next)) < 0;
                          sum = next;
                        } else {
                          sum += running(x);
                        }
                      });
    total = is_same<running, Sum> ? Sum(sum) : total + Sum(sum);
  }
  if constexpr (is_same<T, i128>) overflows |= total >= too_large || total <= -too_large;
  return {.value = total, .valid = has_any, .overflow = overflows};
}

template <class T>
JITFORM_INLINE result<T> list_extreme(i64 is_greatest, list l) {
  if constexpr (fits_lanes<T>) {
    if (l.size <= few_items) {
      u32 const valid = valid_among(l);
      item_lanes<T> const items{l, valid};
      T const best = valid != 0 ? items.extreme(is_greatest != 0) : T{};
      // Of two zeros or two NaNs, the first is the result.
      if (!floating<T> || ((items.nans() == 0) & ((best != 0) | (valid == 0))))
        return {.value = best, .valid = valid != 0};
    }
  }
  i64 first = 0;
  scan_poll poll;
  while (first < l.size && !is_valid_at(l, first) && poll.goes_on(first)) ++first;
  if (first == l.size) return {.valid = false};
  T best = value_at<T>(l, first);
  for_each_valid<T>(l, [&](i64, T x) JITFORM_LAMBDA {
    bool const is_better = is_greatest != 0 ? less(best, x) : less(x, best);
    best = is_better ? x : best;
  });
  return {.value = best};
}

/// From the left.
JITFORM_INLINE result<f64> list_multiplied(list l) {
  f64 product = 1;
  bool has_any = false;
  for_each_valid<f64>(l, [&](i64, f64 x) JITFORM_LAMBDA {
    product *= x;
    has_any = true;
  });
  return {.value = product, .valid = has_any};
}

/// The bits that `all` items have, or an `odd` number of them, or else any.
template <class T>
JITFORM_INLINE result<T> list_bits(i64 all, i64 odd, list l) {
  T const neutral = all != 0 ? T(~T{0}) : T{0};
  auto const combine = [=](auto a, auto b) JITFORM_LAMBDA {
    if (all != 0) return a & b;
    return odd != 0 ? a ^ b : a | b;
  };
  if constexpr (fits_lanes<T>) {
    if (l.size <= few_items) {
      u32 const valid = valid_among(l);
      return {.value = item_lanes<T>{l, valid}.folded(neutral, combine), .valid = valid != 0};
    }
  }
  result<T> made{.value = neutral, .valid = false};
  for_each_valid<T>(l, [&](i64, T x) JITFORM_LAMBDA { made = {.value = combine(made.value, x)}; });
  return made;
}

/// The sum of the squares of the distances from the mean, by Welford's method.
JITFORM_INLINE result<f64> list_spread(list l) {
  f64 count = 0;
  f64 mean = 0;
  f64 spread = 0;
  for_each_valid<f64>(l, [&](i64, f64 x) JITFORM_LAMBDA {
    f64 const before = x - mean;
    mean += before / ++count;
    spread += (x - mean) * before;
  });
  return {.value = spread, .valid = count > 0};
}

}  // namespace jitform::rt
