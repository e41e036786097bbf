// Writes the parts of a string several at a time, since the end of a loop over each would be
// mispredicted wherever rows differ in their number.
#pragma once

#include "list.hpp"
#include "wide_bytes.hpp"

namespace jitform::rt {

/// It writes a multiple of so many items, the last of which may be anything.
inline constexpr i64 parts_at_once = 8;

/// A part for each place in `s` that has its bit in `ends`. The first starts at `start`, which may
/// lie before `s`, and each other a byte after the last has ended. False if the CPU cannot.
JITFORM_INLINE bool put_parts_at_once([[maybe_unused]] char* to, [[maybe_unused]] text s,
                                      [[maybe_unused]] i64 start, [[maybe_unused]] u64 ends) {
#ifdef __AVX512VBMI2__
  using words = i64 __attribute__((ext_vector_type(parts_at_once)));
  using pairs = i64 __attribute__((ext_vector_type(2 * parts_at_once)));
  using places = u8 __attribute__((ext_vector_type(parts_at_once)));
  char all[wide_chunk::width];
  wide_chunk::counting().store_only(all, ends);
  pairs const limits = reinterpret_cast<i64>(s.limit);
  words stops = start - 1;
  i64 done = 0;
  do {
    places some;
    __builtin_memcpy(&some, all + done, sizeof some);
    words const earlier = stops;
    stops = __builtin_convertvector(some, words);
    words const starts = __builtin_shufflevector(earlier, stops, 7, 8, 9, 10, 11, 12, 13, 14) + 1;
    pairs const both =
        __builtin_shufflevector(starts + reinterpret_cast<i64>(s.data), stops - starts, 0, 8, 1, 9,
                                2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15);
    words const made[] = {__builtin_shufflevector(both, limits, 0, 1, 16, 2, 3, 16, 4, 5),
                          __builtin_shufflevector(both, limits, 16, 6, 7, 16, 8, 9, 16, 10),
                          __builtin_shufflevector(both, limits, 11, 16, 12, 13, 16, 14, 15, 16)};
    __builtin_memcpy(to + done * i64{sizeof(text)}, made, sizeof made);
    done += parts_at_once;
  } while (done < ones_in(ends));
  return true;
#else
  return false;
#endif
}

}  // namespace jitform::rt
