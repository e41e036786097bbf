// Text as a value: reading its layouts, its order, and memory to make more in.
#pragma once

#include "columns.hpp"
#include "stopping.hpp"
#include "text_target.hpp"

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

class view_text_reader {
 public:
  /// The column has at least so many `rows`, up to whose end a short one is read in whole vectors.
  JITFORM_INLINE explicit view_text_reader(argument const& column, i64 rows = 0)
      : views_{static_cast<cell<i32> const*>(column.values) + 4 * column.offset},
        buffers_{column.bytes},
        sizes_{column.limits},
        views_end_{address_of(views_ + 4 * rows)} {}

  /// A null row's view may point anywhere, and is read as empty. Short and long rows often come
  /// mixed, so there is no branch: a short one looks in its own view for a buffer, and drops it.
  JITFORM_INLINE text operator()(i64 row, bool valid = true) const {
    cell<i32> const* const view = views_ + 4 * row;
    i64 const size = view[0].value & -i32{valid};
    u64 const own = address_of(view);
    // In a function, so that no load moves into one arm.
    auto const if_long = [size](auto a, auto b) JITFORM_LAMBDA { return size > 12 ? a : b; };
    auto const entry_in = [&](void const* list) JITFORM_LAMBDA {
      return at<cell<u64>>(if_long(address_of(list) + 8 * u64{u32(view[2].value)}, own))->value;
    };
    u64 const buffer = entry_in(buffers_);
    u64 const end = sizes_ != nullptr ? buffer + entry_in(sizes_) : 0;
    // Clang drops a choice between pointers where a comparison with a constant implies the size.
    return {if_long(at<char>(buffer + u32(view[3].value)), reinterpret_cast<char const*>(view + 1)),
            size, at<char>(if_long(end, views_end_))};
  }
  JITFORM_INLINE text operator[](i64 row) const { return (*this)(row); }

 private:
  JITFORM_INLINE static u64 address_of(void const* place) { return reinterpret_cast<u64>(place); }
  template <class T>
  JITFORM_INLINE static T const* at(u64 address) {
    return reinterpret_cast<T const*>(address);  // NOLINT(*-no-int-to-ptr)
  }

  cell<i32> const* views_;
  void const* buffers_;
  void const* sizes_;
  u64 views_end_;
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
