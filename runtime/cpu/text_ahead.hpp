// Asks for the text of a block's rows before the first is read. Where a filter has kept few, each
// is a miss of the cache, and a loop with branches would wait for them one by one.
#pragma once

#include "bitmaps.hpp"
#include "columns.hpp"

namespace jitform::rt {

/// `Place` is an offset, or `i128` for a view. A null row's view may point anywhere, so it is not
/// followed.
template <class Place>
class text_ahead : public follower {
 public:
  JITFORM_INLINE text_ahead(argument const& column, i64 const* selection, i64 begin)
      : places_{static_cast<cell<Place> const*>(column.values) + column.offset},
        bytes_{static_cast<char const*>(column.bytes)},
        selection_{selection},
        begin_{begin} {}

  JITFORM_INLINE void begin_block(i64 first, i64 count) const {
    constexpr i64 least_spacing = 8;
    i64 const* const rows = selection_ + (first - begin_);
    if (rows[count - 1] - rows[0] < least_spacing * count) return;
#pragma clang loop vectorize(disable) unroll(disable)
    for (i64 lane = 0; lane < count; ++lane) {
      if constexpr (sizeof(Place) > 8) {
        __builtin_prefetch(places_ + rows[lane]);
      } else {
        char const* const start = bytes_ + places_[rows[lane]].value;
        __builtin_prefetch(start);
        __builtin_prefetch(start + 63);
      }
    }
  }

 private:
  cell<Place> const* places_;
  char const* bytes_;
  i64 const* selection_;
  i64 begin_;
};

}  // namespace jitform::rt
