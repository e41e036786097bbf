// How alike two strings are. As in DuckDB, these compare bytes, not characters. They take memory
// in proportion to the strings' lengths, and most of them time in proportion to the product.
#pragma once

#include "stopping.hpp"
#include "text/views.hpp"
#include "wide_bytes.hpp"

namespace jitform::rt {

JITFORM_INLINE i64 least_of(i64 a, i64 b) { return a < b ? a : b; }

/// Room for `count` numbers, which nothing keeps; or null.
JITFORM_INLINE i64* reserve_numbers(scratch& memory, i64 count) {
  char* const room = reserve(memory, 8 * count + 7);
  return room == nullptr ? nullptr
                         : reinterpret_cast<i64*>(room + (-reinterpret_cast<u64>(room) & 7));
}

/// Drops the ends that they share, which need no edits, and makes `b` the shorter.
JITFORM_INLINE void keep_what_differs(text& a, text& b) {
  if (a.size < b.size) {
    text const longer = b;
    b = a;
    a = longer;
  }
  i64 work = 0;
  step_poll poll;
  while (b.size > 0 && a.data[0] == b.data[0] && poll.goes_on(++work)) {
    a = from(a, 1);
    b = from(b, 1);
  }
  while (b.size > 0 && a.data[a.size - 1] == b.data[b.size - 1] && poll.goes_on(++work)) {
    --a.size;
    --b.size;
  }
}

/// Whether one chunk holds it, and it is not empty.
JITFORM_INLINE bool fits_a_word(text s) { return has_wide_chunks && u64(s.size - 1) < 64; }

/// After Myers: a column of the table is two words, which say where it rises and where it falls.
JITFORM_INLINE i64 levenshtein_in_words(text across, text down) {
  wide_chunk const column{down};
  u64 rises = ~u64{0};
  u64 falls = 0;
  step_poll poll;
  for (i64 i = 0; i < across.size && poll.goes_on(i); ++i) {
    u64 const same = column.equal_to(across.data[i]) | falls;
    u64 const level = (((same & rises) + rises) ^ rises) | same;
    u64 const grows = (falls | ~(level | rises)) << 1 | 1;
    rises = (level & rises) << 1 | ~(level | grows);
    falls = level & grows;
  }
  return across.size + native::count_ones(rises & column.present()) -
         native::count_ones(falls & column.present());
}

JITFORM_OUTLINE i64 levenshtein(scratch& memory, text a, text b) {
  if (!fits_a_word(a) || !fits_a_word(b)) keep_what_differs(a, b);
  if (fits_a_word(b)) {
    bool const swaps = a.size > b.size && fits_a_word(a);
    return levenshtein_in_words(swaps ? b : a, swaps ? a : b);
  }
  if (b.size == 0) return a.size;
  i64* const above = reserve_numbers(memory, b.size);
  if (above == nullptr) return 0;
  i64 work = 0;
  step_poll poll;
  for (i64 i = 0; i < a.size; ++i) {
    i64 diagonal = i;
    i64 left = i + 1;
    for (i64 j = 0; j < b.size; ++j) {
      if (!poll.goes_on(++work)) return 0;
      i64 const up = i == 0 ? j + 1 : above[j];
      left = least_of(least_of(up + 1, diagonal + (a.data[i] != b.data[j])), left + 1);
      above[j] = left;
      diagonal = up;
    }
  }
  return above[b.size - 1];
}

/// In linear space, after Zhao and Sahni: an exchange of bytes with others between them is the
/// cheapest way only where they are neighbours in one of the strings.
JITFORM_OUTLINE i64 damerau_levenshtein(scratch& memory, text a, text b) {
  keep_what_differs(a, b);
  if (b.size == 0) return a.size;
  i64 const width = b.size + 1;
  i64* above = reserve_numbers(memory, 3 * width);
  if (above == nullptr) return 0;
  i64* current = above + width;  // Until it is written, the row above `above`.
  // For each column, the distance just before its last match in an earlier row, less that row.
  i64* const before_match = current + width;
  i64 const far = 2 * (a.size + b.size);
  i64 work = 0;
  step_poll poll;
  for (i64 j = 0; j < width; ++j) {
    if (!poll.goes_on(++work)) return 0;
    above[j] = j;
    current[j] = before_match[j] = far;
  }
  for (i64 i = 1; i <= a.size; ++i) {
    i64 before_match_in_row = far;
    i64 two_rows_up = current[0];
    current[0] = i;
    for (i64 j = 1; j < width; ++j) {
      if (!poll.goes_on(++work)) return 0;
      bool const is_match = a.data[i - 1] == b.data[j - 1];
      i64 best = least_of(above[j - 1] + !is_match, least_of(above[j], current[j - 1]) + 1);
      if (is_match) {
        before_match[j] = (j > 1 ? above[j - 2] : far) - i;
        before_match_in_row = two_rows_up - j;
      } else if (j > 1 && a.data[i - 1] == b.data[j - 2]) {
        best = least_of(best, before_match[j] + i);
      } else if (i > 1 && a.data[i - 2] == b.data[j - 1]) {
        best = least_of(best, before_match_in_row + j);
      }
      two_rows_up = current[j];
      current[j] = best;
    }
    i64* const done = current;
    current = above;
    above = done;
  }
  return above[b.size];
}

JITFORM_INLINE result<i64> hamming(text a, text b) {
  if (a.size != b.size || a.size == 0) return {.invalid = true};
  i64 count = a.size;
  scan_poll poll;
  for (i64 at = 0; at < a.size && poll.goes_on(at); at += wide_chunk::width)
    count -= ones_in(wide_chunk{from(a, at)}.equal_to(wide_chunk{from(b, at)}));
  return {.value = count};
}

/// Each distinct byte counts at its first place.
JITFORM_INLINE f64 jaccard_in_words(text a, text b) {
  wide_chunk const of_a{a};
  wide_chunk const of_b{b};
  u64 firsts_of_a = 0;
  u64 firsts_of_b = 0;
  u64 shared = 0;
  for (i64 i = 0; i < a.size; ++i) {
    u64 const places = of_a.equal_to(a.data[i]);
    firsts_of_a |= places & -places;
  }
  for (i64 i = 0; i < b.size; ++i) {
    u64 const places = of_b.equal_to(b.data[i]);
    firsts_of_b |= places & -places;
    shared |= of_a.equal_to(b.data[i]);
  }
  i64 const in_both = ones_in(shared & firsts_of_a);
  return f64(in_both) / f64(ones_in(firsts_of_a) + ones_in(firsts_of_b) - in_both);
}

JITFORM_OUTLINE result<f64> any_jaccard(text a, text b) {
  if (a.size == 0 || b.size == 0) return {.invalid = true};
  u64 sets[2][4] = {};
  for (int side = 0; side < 2; ++side) {
    text const s = side == 0 ? a : b;
    step_poll poll;
    for (i64 i = 0; i < s.size && poll.goes_on(i); ++i)
      sets[side][u8(s.data[i]) / 64] |= u64{1} << u8(s.data[i]) % 64;
  }
  i64 in_both = 0;
  i64 in_either = 0;
  for (int i = 0; i < 4; ++i) {
    in_both += native::count_ones(sets[0][i] & sets[1][i]);
    in_either += native::count_ones(sets[0][i] | sets[1][i]);
  }
  return {.value = f64(in_both) / f64(in_either)};
}

JITFORM_INLINE result<f64> jaccard(text a, text b) {
  if (!fits_a_word(a) || !fits_a_word(b)) return any_jaccard(a, b);
  return {.value = jaccard_in_words(a, b)};
}

struct jaro_counts {
  i64 matches = 0;
  i64 misplaced = 0;
};

JITFORM_INLINE jaro_counts jaro_in_words(text a, text b, i64 reach) {
  wide_chunk const bytes{a};
  u64 taken = 0;
  u64 found = 0;
  u64 window = (u64{2} << reach) - 1;
  for (i64 j = 0; j < b.size; ++j) {
    u64 const free = bytes.equal_to(b.data[j]) & window & ~taken;
    taken |= free & -free;
    found |= u64{free != 0} << j;
    window = window << 1 | u64{j < reach};
  }
  jaro_counts counts{.matches = native::count_ones(taken)};
  for (; taken != 0; taken &= taken - 1, found &= found - 1)
    counts.misplaced += a.data[lowest_in(taken)] != b.data[lowest_in(found)];
  return counts;
}

JITFORM_INLINE jaro_counts jaro_in_memory(scratch& memory, text a, text b, i64 reach) {
  char* const is_taken = reserve(memory, a.size + b.size);
  if (is_taken == nullptr) return {};
  char* const found = is_taken + a.size;  // The bytes of `b` that have a match, in its order.
  i64 work = 0;
  step_poll poll;
  for (i64 i = 0; i < a.size; ++i) {
    if (!poll.goes_on(++work)) return {};
    is_taken[i] = 0;
  }
  i64 matches = 0;
  for (i64 j = 0; j < b.size && j - reach < a.size; ++j) {
    for (i64 i = j > reach ? j - reach : 0; i < least_of(a.size, j + reach + 1); ++i) {
      if (!poll.goes_on(++work)) return {};
      if (a.data[i] != b.data[j] || is_taken[i] != 0) continue;
      is_taken[i] = 1;
      found[matches++] = b.data[j];
      break;
    }
  }
  i64 misplaced = 0;
  for (i64 i = 0, match = 0; i < a.size && poll.goes_on(++work); ++i) {
    if (is_taken[i] != 0) misplaced += a.data[i] != found[match++];
  }
  return {matches, misplaced};
}

JITFORM_OUTLINE f64 jaro_similarity(scratch& memory, text a, text b, f64 cutoff = 0) {
  if (a.size == 0 || b.size == 0) return 0;
  i64 const half = (a.size > b.size ? a.size : b.size) / 2;
  i64 const reach = half > 0 ? half - 1 : 0;
  auto const [matches, misplaced] = fits_a_word(a) && fits_a_word(b)
                                        ? jaro_in_words(a, b, reach)
                                        : jaro_in_memory(memory, a, b, reach);
  if (matches == 0) return 0;
  f64 const m = f64(matches);
  i64 const transpositions = misplaced / 2;
  f64 const similarity =
      (m / f64(a.size) + m / f64(b.size) + f64(matches - transpositions) / m) / 3;
  return similarity >= cutoff ? similarity : 0;
}

JITFORM_OUTLINE f64 jaro_winkler_similarity(scratch& memory, text a, text b, f64 cutoff = 0) {
  i64 prefix = 0;
  while (prefix < least_of(4, least_of(a.size, b.size)) && a.data[prefix] == b.data[prefix])
    ++prefix;
  f64 similarity = jaro_similarity(memory, a, b);
  if (similarity > 0.7) similarity += f64(prefix) * 0.1 * (1 - similarity);
  return similarity >= cutoff ? similarity : 0;
}

}  // namespace jitform::rt
