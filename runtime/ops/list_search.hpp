// Finding and ordering a list's items. Places count from 1.
#pragma once

#include "item_lanes.hpp"
#include "list.hpp"
#include "ops/comparison.hpp"
#include "ops/hashes.hpp"
#include "wide_bytes.hpp"

namespace jitform::rt {

template <class T>
JITFORM_INLINE result<i64> list_find(list l, T wanted) {
  step_poll poll;
  if constexpr (fits_lanes<T>) {
    for (i64 first = 0;; first += few_items) {
      list const part = few_from(l, sizeof(T), first);
      u32 const found = item_lanes<T>{part, valid_among(part)}.equal_to(wanted);
      i64 const place = first + 1 + lowest_among(found);
      if (first + few_items >= l.size || found != 0 || !poll.goes_on(first))
        return {.value = found != 0 ? place : 0, .valid = found != 0};
    }
  } else {
    for (i64 i = 0; i < l.size && poll.goes_on(i); ++i) {
      if (equal(value_at<T>(l, i), wanted) && is_valid_at(l, i)) return {.value = i + 1};
    }
    return {.valid = false};
  }
}

/// A bit for each of the strings from these few `starts` that may be the one wanted: it is valid,
/// and as far as lanes can tell it has that size and those first and last bytes.
template <class Offset>
JITFORM_INLINE u32 likely_among(list starts, list bytes, text wanted) {
  u32 const valid = valid_among(starts);
  if constexpr (fits_lanes<Offset>) {
    if (wanted.size > max_of<Offset>) return 0;
    item_lanes<Offset> const firsts{starts, valid};
    item_lanes<Offset> const ends{{starts.items + sizeof(Offset)}, valid};
    u32 const sized = ends.beyond(firsts, Offset(wanted.size));

    constexpr i64 reach = 2 * wide_chunk::width;
    i64 const first = value_at<Offset>(starts, 0);
    bool const is_near = u64(value_at<Offset>(starts, starts.size)) - u64(first) <= reach;
    if (!is_near || wanted.size == 0 || first < 0 || first > bytes.size - wanted.size - reach)
        [[unlikely]]
      return sized;
    ask_ahead(bytes.items + first);
    return sized & firsts.with_ends_of(wanted, bytes.items + first, Offset(first));
  }
  return valid;
}

template <class Offset>
JITFORM_INLINE i64 find_among(list starts, list bytes, text wanted) {
  for (u32 left = likely_among<Offset>(starts, bytes, wanted); left != 0; left &= left - 1) {
    i64 const i = lowest_among(left);
    u64 const start = u64(value_at<Offset>(starts, i));
    u64 const end = u64(value_at<Offset>(starts, i + 1));
    if (start > end || end > u64(bytes.size)) continue;
    if (text{bytes.items + start, i64(end - start), bytes.items + bytes.size} == wanted)
      return i + 1;
  }
  return 0;
}

template <class Offset>
JITFORM_OUTLINE i64 find_among_many(list starts, list bytes, text wanted) {
  step_poll poll;
  for (i64 first = 0; first < starts.size && poll.goes_on(first); first += few_items) {
    i64 const place = find_among<Offset>(few_from(starts, sizeof(Offset), first), bytes, wanted);
    if (place != 0) return first + place;
  }
  return 0;
}

/// `list_find` among strings where they lie in their column. `bounds` has one offset into `bytes`
/// more than there are strings, and their validity.
template <class Offset>
JITFORM_INLINE result<i64> list_find_between(list bounds, list bytes, text wanted) {
  list const starts{bounds.items, bounds.size - 1, bounds.validity};
  i64 const place = u64(starts.size) <= few_items ? find_among<Offset>(starts, bytes, wanted)
                                                  : find_among_many<Offset>(starts, bytes, wanted);
  return {.value = place, .valid = place != 0};
}

template <class T>
JITFORM_INLINE u64 hash_of_key(T key) {
  if constexpr (is_same<T, text>) {
    return hash_bytes(key);
  } else if constexpr (__is_class(T)) {
    return hash_number(0, i128(key));
  } else {
    return hash_number(0, key);
  }
}

/// The slot that holds the place of `key`, or the empty one at which it would. A saved program can
/// pass any list as the table, so nothing in it is trusted.
template <class T>
JITFORM_INLINE i64 slot_of_key(list keys, list table, T key) {
  i64 const last = table.size - 1;
  i64 slot = i64(hash_of_key(key)) & last;
  step_poll poll;
  for (i64 tried = 0; tried < last && poll.goes_on(tried); ++tried, slot = (slot + 1) & last) {
    u64 const i = u64(value_at<i64>(table, slot)) - 1;
    if (i >= u64(keys.size) || equal(value_at<T>(keys, i64(i)), key)) break;
  }
  return slot;
}

/// Open addressing, with the place of each key's first occurrence, or 0. Few keys get no table.
template <class T>
JITFORM_INLINE list list_hash_table(scratch& memory, list keys) {
  if (keys.size <= (fits_lanes<T> ? few_items : few_items / 2)) return {};
  i64 slots = 2 * few_items;
  while (slots < 2 * keys.size) slots *= 2;
  list_writer const out{memory, sizeof(i64), slots};
  if (!out) return {};
  scan_poll clearing;
  for (i64 i = 0; i < slots && clearing.goes_on(i); ++i) out.put(i, i64{0});
  list const table = out.finish(slots);
  step_poll poll;
  for (i64 i = 0; i < keys.size && table.size > 0 && poll.goes_on(i); ++i) {
    if (!is_valid_at(keys, i)) continue;
    i64 const slot = slot_of_key(keys, table, value_at<T>(keys, i));
    if (value_at<i64>(table, slot) == 0) out.put(slot, i + 1);
  }
  return table;
}

template <class T>
JITFORM_INLINE result<i64> list_look_up(list keys, T wanted, list table) {
  if (table.size == 0) return list_find(keys, wanted);
  i64 const place = value_at<i64>(table, slot_of_key(keys, table, wanted));
  return {.value = place, .valid = place != 0};
}

/// For each place of the list, how many of its items name that place.
JITFORM_INLINE list list_tally(scratch& memory, list places) {
  list_writer const out{memory, sizeof(i64), places.size};
  if (!out) return {};
  scan_poll poll;
  for (i64 i = 0; i < places.size && poll.goes_on(i); ++i) out.put(i, i64{0});
  list const counts = out.finish(places.size);
  for_each_valid<i64>(places, [&](i64, i64 place) JITFORM_LAMBDA {
    if (u64(place) - 1 < u64(counts.size)) out.put(place - 1, value_at<i64>(counts, place - 1) + 1);
  });
  return counts;
}

/// A stable merge sort of `size` places, with as many again after them to work in.
template <class T>
JITFORM_OUTLINE void sort_places(cell<i64>* places, i64 size, list keys, bool descends) {
  cell<i64>* from = places;
  cell<i64>* to = places + size;
  auto const within = [size](i64 place) JITFORM_LAMBDA { return place < size ? place : size; };
  step_poll poll;
  for (i64 run = 1, steps = 0; run < size; run *= 2) {
    for (i64 first = 0; first < size; first += 2 * run) {
      i64 const middle = within(first + run);
      i64 const end = within(middle + run);
      i64 left = first;
      i64 right = middle;
      while (left < middle && right < end) {
        if (!poll.goes_on(++steps)) return;
        T const a = value_at<T>(keys, from[left].value - 1);
        T const b = value_at<T>(keys, from[right].value - 1);
        bool const takes_right = descends ? less(a, b) : less(b, a);
        to[left + right - middle] = from[takes_right ? right : left];
        right += takes_right;
        left += !takes_right;
      }
      for (; left < middle; ++left) to[left + right - middle] = from[left];
      for (; right < end; ++right) to[right] = from[right];
    }
    cell<i64>* const sorted = to;
    to = from;
    from = sorted;
  }
  for (i64 i = 0; from != places && i < size; ++i) places[i] = from[i];
}

/// The places of the items, in the order of their values. Equal ones keep theirs.
template <class T>
JITFORM_INLINE list list_order(scratch& memory, i64 descends, i64 nulls_first, list keys) {
  list_writer const out{memory, sizeof(i64), 2 * keys.size};
  if (!out) return {};
  if constexpr (fits_lanes<T> && !is_same<T, bool>) {
    if (keys.size <= few_items && valid_among(keys) + 1 == 1U << keys.size) {
      // An item's rank is the number of those that come before it.
      u32 const all = valid_among(keys);
      item_lanes<T> const items{keys, all};
      for (i64 i = 0; i < keys.size; ++i) {
        u32 const same = items.equal_to(value_at<T>(keys, i));
        u32 const lower = items.less_than(value_at<T>(keys, i));
        u32 const before = descends != 0 ? all & ~(lower | same) : lower;
        out.put(ones_among(before | (same & ((1U << i) - 1))), i + 1);
      }
      return out.finish(keys.size);
    }
  }
  i64 valid = 0;
  for_each_valid<T>(keys, [&](i64, T) JITFORM_LAMBDA { ++valid; });
  i64 const first = nulls_first != 0 ? keys.size - valid : 0;
  i64 next = first;
  for_each_valid<T>(keys, [&](i64 i, T) JITFORM_LAMBDA { out.put(next++, i + 1); });
  if (keys.size >= scan_interval && native::is_stopped(next)) return {};
  sort_places<T>(reinterpret_cast<cell<i64>*>(memory.next) + first, valid, keys, descends != 0);
  next = nulls_first != 0 ? 0 : valid;
  for (i64 i = 0; valid < keys.size && i < keys.size; ++i) {
    if (!is_valid_at(keys, i)) out.put(next++, i + 1);
  }
  return out.finish(keys.size);
}

/// Bytes that sort as the value does, with null last, and of which none is the start of another.
/// Those of a list's items and of a struct's fields can so be put end to end.
template <class T>
JITFORM_INLINE text order_key(scratch& memory, maybe<T> const& x) {
  if (!x.valid) return {"\2", 1};
  i64 most = sizeof(T);
  if constexpr (is_same<T, text>) most = 2 * x.value.size + 2;
  char* const out = reserve(memory, 1 + most);
  if (out == nullptr) return {};
  i64 size = 0;
  out[size++] = 1;
  if constexpr (is_same<T, text>) {
    step_poll poll;
    for (i64 i = 0; i < x.value.size && poll.goes_on(i); ++i) {
      out[size++] = x.value.data[i];
      if (x.value.data[i] == 0) out[size++] = 1;
    }
    out[size++] = 0;
    out[size++] = 0;
  } else {
    using bits = either<sizeof(T) == 1, u8, modular<T>>;
    constexpr bits sign = bits(bits{1} << (width<T> - 1));
    bits key = 0;
    if constexpr (__is_class(T)) {
      key = bits(i128(x.value)) ^ sign;
    } else if constexpr (floating<T>) {
      key = __builtin_bit_cast(bits, settled(x.value));
      key = key > sign ? ~key : key | sign;
    } else {
      key = bits(bits(x.value) ^ (is_signed<T> ? sign : 0));
    }
    for (int shift = width<T> - 8; shift >= 0; shift -= 8) out[size++] = char(key >> shift);
  }
  return keep(memory, size);
}

}  // namespace jitform::rt
