// Measures of two lists of floats, summed from the left. Their callers have checked that the lists
// are equally long and hold no null.
#pragma once

#include "list.hpp"
#include "wide_bytes.hpp"

namespace jitform::rt {

template <class T, class Visit>
JITFORM_INLINE void for_each_pair(list a, list b, Visit const& visit) {
  ask_ahead(a.items);
  ask_ahead(b.items);
  for_each_valid<T>({a.items, a.size < b.size ? a.size : b.size},
                    [&](i64 i, T x) JITFORM_LAMBDA { visit(x, value_at<T>(b, i)); });
}

template <class T>
JITFORM_INLINE T list_dot(list a, list b) {
  T sum = 0;
  for_each_pair<T>(a, b, [&](T x, T y) JITFORM_LAMBDA { sum += x * y; });
  return sum;
}

template <class T>
JITFORM_INLINE T list_gap(list a, list b) {
  T sum = 0;
  for_each_pair<T>(a, b, [&](T x, T y) JITFORM_LAMBDA { sum += (x - y) * (x - y); });
  return native::sqrt(sum);
}

/// -1 where there is no angle.
template <class T>
JITFORM_INLINE T list_cosine(list a, list b) {
  T dot = 0;
  T first = 0;
  T second = 0;
  for_each_pair<T>(a, b, [&](T x, T y) JITFORM_LAMBDA {
    dot += x * y;
    first += x * x;
    second += y * y;
  });
  T const cosine = dot / native::sqrt(first * second);
  T const raised = cosine >= -1 ? cosine : T{-1};
  return raised > 1 ? T{1} : raised;
}

}  // namespace jitform::rt
