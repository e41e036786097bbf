// What a call's pattern or format is, as a type, so that a function can have code for just that.
#pragma once

#include "core.hpp"

namespace jitform::rt {

/// The `specifics` of a call. A function that takes this first has an overload that does not.
template <u64... Words>
struct known {
  static constexpr int size = sizeof...(Words);
  static constexpr u64 words[size > 0 ? size : 1] = {Words...};  // hiprtc needs the bound.
};

/// Calls `visit` for each number from `First` to below `End`. Inlined there, it sees a constant.
template <int First, int End, class Visit>
JITFORM_INLINE void unrolled(Visit const& visit) {
  if constexpr (End - First == 1) {
    visit.template operator()<First>();
  } else if constexpr (End > First) {
    unrolled<First, (First + End) / 2>(visit);
    unrolled<(First + End) / 2, End>(visit);
  }
}

/// Within one call of a kernel no text changes, so a memo can know one by its place.
JITFORM_INLINE bool is_same_place(text a, text b) { return a.data == b.data && a.size == b.size; }

/// No text is in this place.
JITFORM_INLINE text nowhere() { return {nullptr, -1}; }

}  // namespace jitform::rt
