// Looks a value up in a long IN list.
#pragma once

#include "set_layout.hpp"
#include "text.hpp"

namespace jitform::rt {

template <class Matches>
JITFORM_INLINE bool probe(void const* set, u64 hash, Matches const& matches) {
  auto const& header = *static_cast<set_header const*>(set);
  auto const* const items = reinterpret_cast<set_item const*>(&header + 1);
  auto const* const slots = reinterpret_cast<u32 const*>(items + header.items);
  for (; slots[hash & header.mask] != 0; ++hash) {
    if (matches(items[slots[hash & header.mask] - 1])) return true;
  }
  return false;
}

template <class T>
JITFORM_INLINE bool in_set(void const* set, T x) {
  set_item const wanted = item_of(either<floating<T>, f64, i128>(x));
  return probe(set, hash_of(wanted), [&](set_item item) {
    return (item.low == wanted.low) & (item.high == wanted.high);
  });
}

JITFORM_INLINE bool in_set(void const* set, text x) {
  return probe(set, hash_of(x), [&](set_item item) {
    return x == text{static_cast<char const*>(set) + item.low, i64(item.high)};
  });
}

}  // namespace jitform::rt
