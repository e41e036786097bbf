// Looks a value up in a long IN list, among the keys of a CASE, or among the categories of an
// ordered dictionary.
#pragma once

#include "bytes.hpp"
#include "set_layout.hpp"
#include "text.hpp"

namespace jitform::rt {

/// Through a cell, so that the compiler knows that no output overlaps it.
template <class T>
JITFORM_INLINE T table_entry(void const* table, u64 place, u64 index) {
  return reinterpret_cast<cell<T> const*>(static_cast<char const*>(table) + place)[index].value;
}

/// The number of the only key that may have this hash, or 0.
JITFORM_INLINE u32 candidate_for(set_header const& set, u64 hash) {
  u32 const pilot = table_entry<u32>(&set, sizeof set, hash >> set.bucket_shift);
  return table_entry<u32>(&set, set.slots, slot_for(hash, pilot, set.slot_shift));
}

/// The number of the key that matches, from 1; or 0.
template <class T>
JITFORM_INLINE u32 hashed_number(void const* table, T x) {
  auto const& set = *static_cast<set_header const*>(table);
  number_key wanted{};
  if constexpr (floating<T> || sizeof(T) > 8) {
    wanted = key_of(either<floating<T>, f64, i128>(x));
  } else {
    wanted.low = u64(x);
  }
  u64 const number = candidate_for(set, hash_of(set.seed, wanted));
  bool matches = table_entry<u64>(table, set.keys, 2 * number) == wanted.low;
  if constexpr (sizeof(T) > 8)
    matches &= table_entry<u64>(table, set.keys, 2 * number + 1) == wanted.high;
  return u32(number) & -u32(matches);
}

/// Up to `most` of its first 16 bytes. On a CPU there is no branch on its size. `spare` has a
/// chunk's bytes to read for an empty text.
JITFORM_INLINE number_key start_of(text x, i64 most, void const* spare) {
  auto const bytes_in_word = [](i64 size) JITFORM_LAMBDA {
    i64 const fitting = size < 8 ? size : 8;
    return fitting < 0 ? 0 : fitting;
  };
  auto const words_at = [](void const* data) JITFORM_LAMBDA {
    return number_key{table_entry<u64>(data, 0, 0), table_entry<u64>(data, 0, 1)};
  };
  if (chunk::width < text_key_bytes) {
    i64 const low = bytes_in_word(x.size);
    return {padded_word(x.data, low),
            padded_word(x.data + low, most > 8 ? bytes_in_word(x.size - 8) : 0)};
  }
  i64 const size = u64(x.size) < text_key_bytes ? x.size : text_key_bytes;
  number_key read{};
  if (reinterpret_cast<u64>(x.data) + text_key_bytes <= reinterpret_cast<u64>(x.limit)) [[likely]] {
    read = words_at(x.data);
  } else {
    u64 words[2 + chunk::width / 8];
    chunk{x.size > 0 ? x.data : static_cast<char const*>(spare), x.size > 0 ? size : 1, nullptr}
        .store(reinterpret_cast<char*>(words));
    read = {words[0], words[1]};
  }
  static constexpr u64 ones_then_zeros[4] = {~u64{0}, ~u64{0}};
  number_key const used = words_at(reinterpret_cast<char const*>(ones_then_zeros + 2) - size);
  return {read.low & used.low, most > 8 ? read.high & used.high : 0};
}

JITFORM_OUTLINE u32 long_text_number(set_header const& set, number_key start, text x) {
  u64 rest = 0;
  scan_poll poll;
  for (i64 at = text_key_bytes; at < x.size && poll.goes_on(at); at += 8)
    rest = with_word(set.seed, rest, x, at);
  u32 const number = candidate_for(set, hash_of(set.seed, start, x.size, rest));
  auto const* const bytes = reinterpret_cast<char const*>(&set);
  text_key const& key = reinterpret_cast<text_key const*>(bytes + set.keys)[number];
  return x == text{bytes + key.place, key.size} ? number : 0;
}

/// No key is longer than `longest`.
JITFORM_INLINE u32 text_number(void const* table, i64 longest, text x) {
  auto const& set = *static_cast<set_header const*>(table);
  number_key const start = start_of(x, longest, table);
  if (longest > text_key_bytes && u64(x.size - text_key_bytes - 1) < u64(longest - text_key_bytes))
    return long_text_number(set, start, x);
  u64 const number = candidate_for(set, hash_of(set.seed, start, x.size, 0));
  auto const word = [&](u64 index) JITFORM_LAMBDA {
    return table_entry<u64>(table, set.keys, number * (sizeof(text_key) / 8) + index);
  };
  u64 const differs =
      (word(0) ^ start.low) | (longest > 8 ? word(1) ^ start.high : 0) | (word(2) ^ u64(x.size));
  return u32(number) & -u32(differs == 0);
}

JITFORM_INLINE u32 hashed_number(void const* table, text x) {
  return text_number(table, static_cast<set_header const*>(table)->longest, x);
}

template <class T>
inline constexpr bool may_be_dense = !floating<T> && sizeof(T) <= 8;

/// Where `span` is not 0, the keys are integers from `first`, and the table has a place for each
/// of so many, and one more for all others.
template <class T>
JITFORM_INLINE u64 dense_place(i64 first, i64 span, T x) {
  u64 const place = u64(x) - u64(first);
  return place < u64(span) ? place : u64(span);
}

/// A dense table is a bitmap of two words or more. For text, `span` bounds the keys' sizes.
template <class T>
JITFORM_INLINE bool in_set(void const* table, i64 first, i64 span, T x) {
  if constexpr (may_be_dense<T>) {
    u64 const place = dense_place(first, span, x);
    if (span >= 128) return (table_entry<u32>(table, 0, place / 32) >> place % 32 & 1) != 0;
    if (span != 0) {
      // These two stay in registers.
      u64 const low = table_entry<u64>(table, 0, 0);
      u64 const high = table_entry<u64>(table, 0, 1);
      return ((place < 64 ? low : high) >> place % 64 & 1) != 0;
    }
  }
  if constexpr (is_same<T, text>) {
    return text_number(table, span, x) != 0;
  } else {
    return hashed_number(table, x) != 0;
  }
}

/// A dense table holds the numbers. A null has 0.
template <class T>
JITFORM_INLINE u32 key_number(void const* table, i64 first, i64 span, maybe<T> const& x) {
  if constexpr (may_be_dense<T>) {
    if (span != 0)
      return table_entry<u32>(table, 0, dense_place(first, span, x.value)) & -u32(x.valid);
  }
  if constexpr (is_same<T, text>) {
    return text_number(table, span, x.value) & -u32(x.valid);
  } else {
    return hashed_number(table, x.value) & -u32(x.valid);
  }
}

JITFORM_INLINE bool is_key(u32 number) { return number != 0; }

/// The table has so many `words` for each of `count` items, then a byte each for their validity,
/// and then their text, whose two words are its place and size.
template <class T>
JITFORM_INLINE result<T> numbered_item(void const* table, i64 count, i64 words, u32 number) {
  u64 const index = number < u64(count) ? number : 0;
  u64 const low = table_entry<u64>(table, 0, index * words);
  result<T> item{.valid = table_entry<u8>(table, 8 * count * words, index) != 0};
  if constexpr (is_same<T, text>) {
    char const* const data = static_cast<char const*>(table) + low;
    i64 const size = table_entry<i64>(table, 8, index * words);
    item.value = {data, size, data + size + scratch_slack};
  } else if constexpr (floating<T>) {
    item.value = __builtin_bit_cast(T, modular<T>(low));
  } else if constexpr (sizeof(T) > 8) {
    item.value = T(u128(table_entry<u64>(table, 8, index * words)) << 64 | low);
  } else {
    item.value = T(low);
  }
  return item;
}

/// From 0; or -1 for what is no category.
template <class T>
JITFORM_INLINE i32 category_rank(void const* categories, T x) {
  return i32(hashed_number(categories, x) - 1);
}

JITFORM_INLINE result<i32> rank_difference(i32 a, i32 b) {
  return {.value = i32(u32(a) - u32(b)), .invalid = (a | b) < 0};
}

}  // namespace jitform::rt
