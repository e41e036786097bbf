// What a call's pattern or format is, as a type, so that a function can have code for just that.
#pragma once

#include "core.hpp"

namespace jitform::rt {

/// The `specifics` of a call. A function that takes this first has an overload that does not.
template <u64... Words>
struct known {};

/// Calls `visit.operator()<I>()` for each I from 0 to below `Count`.
template <int Count, class Visit>
JITFORM_INLINE void unrolled(Visit const& visit) {
  if constexpr (Count > 0) {
    unrolled<Count - 1>(visit);
    visit.template operator()<Count - 1>();
  }
}

}  // namespace jitform::rt
