// A list as a value: reading its items, and making another in scratch memory.
#pragma once

#include "list_abi.hpp"
#include "text.hpp"

namespace jitform::rt {

JITFORM_INLINE u64 address_of_bit(u8 const* bitmap, i64 bit) {
  return bitmap == nullptr ? 0 : reinterpret_cast<u64>(bitmap) * 8 + bit;
}

/// Here, as in the rest of this file, items count from 0.
JITFORM_INLINE bool is_valid_at(list l, i64 i) {
  u64 const bit = l.validity + i;
  // NOLINTNEXTLINE(*-no-int-to-ptr)
  return l.validity == 0 || ((*reinterpret_cast<u8 const*>(bit >> 3) >> (bit & 7)) & 1) != 0;
}

/// On a CPU an item may lie at any address, and `packed` does not say so of a class.
template <class T>
inline constexpr bool is_moved_as_bytes = __is_class(T) && alignof(cell<i64>) == 1;

template <class T>
JITFORM_INLINE T value_at(list l, i64 i) {
  if constexpr (is_moved_as_bytes<T>) {
    T value;
    __builtin_memcpy(static_cast<void*>(&value), l.items + i * i64{sizeof(T)}, sizeof(T));
    return value;
  } else {
    return reinterpret_cast<cell<T> const*>(l.items)[i].value;
  }
}

JITFORM_INLINE list part_of(list l, i64 width, i64 first, i64 size) {
  return {l.items + first * width, size, l.validity == 0 ? 0 : l.validity + first};
}

/// So many items are handled at once, without a branch on their number.
inline constexpr i64 few_items = 16;

/// A bit for each item that is not null, of at most `few_items`.
JITFORM_INLINE u32 valid_among(list l) {
  u32 const all = (1U << l.size) - 1;
  if (l.validity == 0 || l.size == 0) return all;
  auto const* const bytes =
      reinterpret_cast<u8 const*>(l.validity >> 3);  // NOLINT(*-no-int-to-ptr)
  u64 const shift = l.validity & 7;
  u64 const last = (shift + l.size - 1) >> 3;
  return u32(bytes[0] | bytes[last > 0] << 8 | bytes[last] << 16) >> shift & all;
}

/// Up to `few_items`, from that one.
JITFORM_INLINE list few_from(list l, i64 width, i64 first) {
  return part_of(l, width, first, l.size - first < few_items ? l.size - first : few_items);
}

/// Calls `visit(i, value)` for each item that is not null. Without nulls, its loop vectorises.
template <class T, class Visit>
JITFORM_INLINE void for_each_valid(list l, Visit const& visit) {
  scan_poll poll;
  for (i64 first = 0; first < l.size && poll.goes_on(first); first += scan_interval) {
    i64 const end = l.size - first < scan_interval ? l.size : first + scan_interval;
    if (l.validity == 0) {
      for (i64 i = first; i < end; ++i) visit(i, value_at<T>(l, i));
      continue;
    }
    for (i64 i = first; i < end; ++i) {
      if (is_valid_at(l, i)) visit(i, value_at<T>(l, i));
    }
  }
}

/// All the items of a column of lists, whatever the row, as one list.
template <class T>
class child_reader {
 public:
  JITFORM_INLINE explicit child_reader(argument const& child)
      : all_{static_cast<char const*>(child.values) + child.offset * i64{sizeof(T)}, child.entries,
             address_of_bit(child.validity, child.offset)} {}
  JITFORM_INLINE list operator[](i64 /*row*/) const { return all_; }

 private:
  list all_;
};

/// The elements of a tensor from the one asked for, as a list whose end is still to be set.
template <class T>
class element_reader {
 public:
  JITFORM_INLINE explicit element_reader(argument const& elements)
      : first_{static_cast<char const*>(elements.values) + elements.offset * i64{sizeof(T)}} {}
  JITFORM_INLINE list operator[](i64 element) const {
    return {first_ + element * i64{sizeof(T)}, max_of<i32>};
  }

 private:
  char const* first_;
};

/// Room for a list of up to `capacity` items. Nothing else may take scratch memory until `finish`.
class list_writer {
 public:
  JITFORM_INLINE list_writer(scratch& memory, i64 width, i64 capacity, bool has_nulls = false)
      : memory_{memory}, width_{width} {
    constexpr i64 too_many = i64{1} << 48;
    capacity = capacity < too_many ? capacity : too_many;
    constexpr i64 alignment = alignof(cell<i128>);  // It is 1 on a CPU.
    bitmap_bytes_ = has_nulls ? ((capacity + 7) / 8 + alignment - 1) & -alignment : 0;
    start_ = reserve(memory, alignment + bitmap_bytes_ + capacity * width);
    if (alignment > 1 && start_ != nullptr)
      start_ = memory.next += -reinterpret_cast<u64>(start_) & (alignment - 1);
    for (i64 i = 0; start_ != nullptr && i < bitmap_bytes_; ++i) start_[i] = char(0xFF);
  }

  /// False if there was no room, which ends the run.
  JITFORM_INLINE explicit operator bool() const { return start_ != nullptr; }

  template <class T>
  JITFORM_INLINE void put(i64 i, T value) const {
    if constexpr (is_moved_as_bytes<T>) {
      __builtin_memcpy(item(0) + i * i64{sizeof(T)}, &value, sizeof(T));
    } else {
      reinterpret_cast<cell<T>*>(item(0))[i].value = value;
    }
  }

  JITFORM_INLINE void put_null(i64 i) const {
    for (i64 byte = 0; byte < width_; ++byte) item(i)[byte] = 0;
    mark_null(i);
  }

  JITFORM_INLINE void copy_item(i64 i, list from, i64 source) const {
    char const* const value = from.items + source * width_;
    // A fused kernel knows the width, and a step of the interpreter must not call for each item.
    if (width_ == 4) {
      __builtin_memcpy(item(i), value, 4);
    } else if (width_ == 8) {
      __builtin_memcpy(item(i), value, 8);
    } else {
      __builtin_memcpy(item(i), value, width_);
    }
    if (!is_valid_at(from, source)) mark_null(i);
  }

  JITFORM_INLINE void copy_all(i64 first, list from) const {
    if (from.size > 0) copy_bytes(item(first), from.items, from.size * width_);
    scan_poll poll;
    for (i64 i = 0; from.validity != 0 && i < from.size && poll.goes_on(i); ++i) {
      if (!is_valid_at(from, i)) mark_null(first + i);
    }
  }

  /// Keeps the first `size`. After a stop they may not have been written, and none is kept.
  JITFORM_INLINE list finish(i64 size) const {
    if (size * width_ >= step_poll::interval && native::is_stopped(size)) return {};
    memory_.next += bitmap_bytes_ + size * width_;
    return {item(0), size, bitmap_bytes_ == 0 ? 0 : reinterpret_cast<u64>(start_) * 8};
  }

  JITFORM_INLINE char* item(i64 i) const { return start_ + bitmap_bytes_ + i * width_; }

 private:
  JITFORM_INLINE void mark_null(i64 i) const {
    start_[i >> 3] = char(start_[i >> 3] & ~(1 << (i & 7)));
  }

  scratch& memory_;
  i64 width_;
  i64 bitmap_bytes_;
  char* start_;
};

}  // namespace jitform::rt
