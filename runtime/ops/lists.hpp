// Reading, making and rearranging lists. Places count from 1. Most of these only move items, and
// need to know nothing of them but their width.
#pragma once

#include "item_lanes.hpp"
#include "list.hpp"

namespace jitform::rt {

template <class T>
JITFORM_INLINE bool presence(T /*x*/) {
  return true;
}

template <class T>
JITFORM_INLINE T only_with(bool /*witness*/, T x) {
  return x;
}

JITFORM_INLINE result<bool> check_that(bool holds) { return {.value = true, .invalid = !holds}; }

JITFORM_INLINE i64 range_size(i64 has_stop, i64 start, i64 stop, i64 step) {
  u64 const gap = step > 0 ? u64(stop) - u64(start) : u64(start) - u64(stop);
  if (step == 0 || (step > 0 ? start > stop : start < stop) || (gap == 0 && has_stop == 0))
    return 0;
  u64 const steps = (gap - (has_stop == 0)) / magnitude(step);
  return steps < u64(max_of<i64>) ? i64(steps) + 1 : max_of<i64>;
}

JITFORM_INLINE i64 list_size(list l) { return l.size; }

JITFORM_INLINE i64 list_valid_count(list l) {
  if (l.validity == 0) return l.size;
  if (l.size <= few_items) return ones_among(valid_among(l));
  i64 count = 0;
  scan_poll poll;
  for (i64 i = 0; i < l.size && poll.goes_on(i); ++i) count += is_valid_at(l, i);
  return count;
}

template <class T>
JITFORM_INLINE result<T> list_item(list l, i64 place) {
  if (u64(place) - 1 >= u64(l.size)) return {.valid = false};
  return {.value = value_at<T>(l, place - 1), .valid = is_valid_at(l, place - 1)};
}

JITFORM_INLINE list list_window(i64 width, list l, i64 skipped, i64 count) {
  i64 const first = u64(skipped) < u64(l.size) ? skipped : l.size;
  i64 const size = count < l.size - first ? count : l.size - first;
  return part_of(l, width, first, size > 0 ? size : 0);
}

template <class T, class... More>
JITFORM_INLINE list short_list(scratch& memory, maybe<T> const& first, More const&... more) {
  list_writer const out{memory, sizeof(T), 1 + sizeof...(more),
                        !(first.valid && ... && more.valid)};
  if (!out) return {};
  i64 size = 0;
  auto const put = [&](maybe<T> const& item) JITFORM_LAMBDA {
    if (item.valid) {
      out.put(size++, item.value);
    } else {
      out.put_null(size++);
    }
  };
  put(first);
  (put(more), ...);
  return out.finish(size);
}

/// The data is a bitmap, the items, the bytes of any strings, and some slack. So that it can be
/// copied to a device, a string's item has its offset in the place of its address.
JITFORM_INLINE list constant_list(scratch& memory, void const* data, i64 size, i64 width,
                                  i64 has_nulls, bool /*unused*/) {
  auto const* const start = static_cast<char const*>(data);
  list const stored{start + (size + 127) / 128 * 16, size,
                    has_nulls != 0 ? reinterpret_cast<u64>(start) * 8 : 0};
  if (width != sizeof(text)) return stored;
  list_writer const out{memory, width, size};
  if (!out) return {};
  for (i64 i = 0; i < size; ++i) {
    char const* const bytes = start + value_at<i64>(stored, 3 * i);
    i64 const count = value_at<i64>(stored, 3 * i + 1);
    out.put(i, text{bytes, count, bytes + count + scratch_slack});
  }
  list const made = out.finish(size);
  return {made.items, made.size, stored.validity};
}

/// Calls `use` with a value of the type whose lanes move items of that width, if there is one.
template <class Use>
JITFORM_INLINE bool with_lanes_for(i64 width, Use const& use) {
  if constexpr (fits_lanes<u64>) {
    if (width == 4) return use(u32{});
    if (width == 8) return use(u64{});
  }
  return false;
}

JITFORM_INLINE list list_take(scratch& memory, i64 width, list l, list places) {
  list few;
  if (places.size <= few_items && l.size > 0 && (l.validity | places.validity) == 0 &&
      with_lanes_for(width, [&]<class T>(T) JITFORM_LAMBDA {
        u32 const all = valid_among(places);
        item_lanes<either<true, i64, T>> const sources{places, all};
        if ((sources.less_than(l.size + 1) & ~sources.less_than(1)) != all) return false;
        list_writer const out{memory, sizeof(T), few_items};
        if (!out) return true;
        sources.template take<T>(l, out.item(0));
        few = out.finish(places.size);
        return true;
      })) {
    return few;
  }
  bool has_nulls = (l.validity | places.validity) != 0;
  for_each_valid<i64>(
      places, [&](i64, i64 place) JITFORM_LAMBDA { has_nulls |= u64(place) - 1 >= u64(l.size); });
  list_writer const out{memory, width, places.size, has_nulls};
  if (!out) return {};
  step_poll poll;
  for (i64 i = 0; i < places.size && poll.goes_on(i); ++i) {
    u64 const source = u64(value_at<i64>(places, i)) - 1;
    if (source < u64(l.size) && is_valid_at(places, i)) {
      out.copy_item(i, l, i64(source));
    } else {
      out.put_null(i);
    }
  }
  return out.finish(places.size);
}

/// Each item is copied, and is then kept or overwritten, so that no branch depends on the mask.
JITFORM_INLINE list list_keep(scratch& memory, i64 width, list l, list mask) {
  i64 const size = mask.size = l.size < mask.size ? l.size : mask.size;
  list few;
  if (size <= few_items && l.validity == 0 && with_lanes_for(width, [&]<class T>(T) JITFORM_LAMBDA {
        list_writer const out{memory, sizeof(T), few_items};
        if (!out) return true;
        u32 const kept = item_lanes<either<true, bool, T>>{mask, valid_among(mask)}.equal_to(true);
        item_lanes<T>{l, kept}.pack(out.item(0));
        few = out.finish(ones_among(kept));
        return true;
      })) {
    return few;
  }
  list_writer const out{memory, width, size, l.validity != 0};
  if (!out) return {};
  i64 kept = 0;
  step_poll poll;
  for (i64 i = 0; i < size && poll.goes_on(i); ++i) {
    bool const keeps = value_at<bool>(mask, i) & is_valid_at(mask, i);
    if (l.validity == 0 || keeps) out.copy_item(kept, l, i);
    kept += keeps;
  }
  return size >= step_poll::interval && native::is_stopped(size) ? list{} : out.finish(kept);
}

inline constexpr i64 loose_room = fits_lanes<u64> ? few_items : 0;

/// As `copy_all`, but it may write `loose_room` more items.
JITFORM_INLINE void copy_loosely(list_writer const& out, i64 width, i64 first, list from) {
  if (from.size <= few_items && from.validity == 0 &&
      with_lanes_for(width, [&]<class T>(T) JITFORM_LAMBDA {
        item_lanes<T>{from, valid_among(from)}.store(out.item(first));
        return true;
      })) {
    return;
  }
  out.copy_all(first, from);
}

JITFORM_INLINE list list_join(scratch& memory, i64 width, list a, list b) {
  if (a.size + b.size > few_items && (a.size == 0 || b.size == 0)) return a.size == 0 ? b : a;
  list_writer const out{memory, width, a.size + b.size + loose_room,
                        (a.validity | b.validity) != 0};
  if (!out) return {};
  copy_loosely(out, width, 0, a);
  copy_loosely(out, width, a.size, b);
  return out.finish(a.size + b.size);
}

/// Parts that lie end to end, as those of a column do, are not copied.
JITFORM_INLINE list list_flatten(scratch& memory, i64 width, list lists) {
  // The same long list may be there very many times.
  constexpr i64 too_many = i64{1} << 56;
  list const first = lists.size > 0 ? value_at<list>(lists, 0) : list{};
  i64 size = 0;
  u64 validity = 0;
  u64 apart = 0;
  for_each_valid<list>(lists, [&](i64, list part) JITFORM_LAMBDA {
    apart |= (reinterpret_cast<u64>(part.items) - reinterpret_cast<u64>(first.items) -
              u64(size * width)) |
             (part.validity - (first.validity != 0 ? first.validity + size : 0));
    size = size < too_many ? size + part.size : size;
    validity |= part.validity;
  });
  if (lists.size >= scan_interval && native::is_stopped(size)) return {};
  if (apart == 0) return {first.items, size, first.validity};
  list_writer const out{memory, width, size + loose_room, validity != 0};
  if (!out) return {};
  i64 done = 0;
  scan_poll poll;
  for_each_valid<list>(lists, [&](i64, list part) JITFORM_LAMBDA {
    if (poll.goes_on(done)) copy_loosely(out, width, done, part);
    done += part.size;
  });
  return out.finish(size);
}

}  // namespace jitform::rt
