// Text as a value: reading its layouts, its order, and memory to make more in.
#pragma once

#include "columns.hpp"

namespace jitform::rt {

template <class Offset>
class offset_text_reader {
 public:
  JITFORM_INLINE explicit offset_text_reader(argument const& column)
      : offsets_{column},
        bytes_{static_cast<char const*>(column.bytes)},
        limit_{static_cast<char const*>(column.limits)} {}
  JITFORM_INLINE text operator[](i64 row) const {
    i64 const start = offsets_[row];
    return {bytes_ + start, offsets_[row + 1] - start, limit_};
  }

 private:
  reader<Offset> offsets_;
  char const* bytes_;
  char const* limit_;
};

/// Only for valid rows: a null row's view may point anywhere.
class view_text_reader {
 public:
  JITFORM_INLINE explicit view_text_reader(argument const& column)
      : views_{static_cast<cell<i32> const*>(column.values) + 4 * column.offset},
        buffers_{static_cast<char const* const*>(column.bytes)},
        sizes_{static_cast<cell<i64> const*>(column.limits)} {}
  JITFORM_INLINE text operator[](i64 row) const {
    cell<i32> const* const view = views_ + 4 * row;
    i32 const size = view[0].value;
    if (size <= 12) return {reinterpret_cast<char const*>(view + 1), size};
    char const* const buffer = buffers_[view[2].value];
    return {buffer + view[3].value, size,
            sizes_ != nullptr ? buffer + sizes_[view[2].value].value : nullptr};
  }

 private:
  cell<i32> const* views_;
  char const* const* buffers_;
  cell<i64> const* sizes_;
};

JITFORM_INLINE bool operator==(text a, text b) { return have_same_bytes(a, b); }

JITFORM_INLINE bool operator<(text a, text b) {
  int const order = compare_bytes(a.data, b.data, a.size < b.size ? a.size : b.size);
  return order != 0 ? order < 0 : a.size < b.size;
}

/// Room for `bytes`, and `scratch_slack` more that will not be kept; or null, and then the run ends
/// in a `limit` error whatever the operation returns.
JITFORM_INLINE char* reserve(scratch& memory, i64 bytes) {
  if (memory.end - memory.next < bytes && !native::refill(memory, bytes)) return nullptr;
  return memory.next;
}

/// Keeps the first `bytes` of what was last reserved.
JITFORM_INLINE text keep(scratch& memory, i64 bytes) {
  text const made{memory.next, bytes, memory.end + scratch_slack};
  memory.next += bytes;
  return made;
}

}  // namespace jitform::rt
