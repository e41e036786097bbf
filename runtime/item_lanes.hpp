// The portable form of cpu/item_lanes.hpp: no type fits, so lists go item by item.
#pragma once

#include "list.hpp"

namespace jitform::rt {

template <class T>
inline constexpr bool fits_lanes = false;

template <class T>
class item_lanes;

JITFORM_INLINE i64 ones_among(u32 mask) {
  i64 count = 0;
  for (; mask != 0; mask &= mask - 1) ++count;
  return count;
}
JITFORM_INLINE i64 lowest_among(u32 mask) { return ones_among(~mask & (mask - 1)); }

}  // namespace jitform::rt
