// The portable form of cpu/common_letters.hpp, which leaves all but ASCII to the tables.
#pragma once

#include "text/utf8.hpp"

namespace jitform::rt {

struct mapped_chunk {
  u64 left;
  i64 size;
};

template <bool ToUpper>
JITFORM_INLINE mapped_chunk map_common_letters(char* out, text s) {
  wide_chunk read{s};
  read.flip_case(ToUpper ? 'a' : 'A');
  read.store(out);
  mapped_chunk done{read.at_least(0xC0), 1};
  i64 const most = done.left != 0 ? 4 : 1;
  while (done.size < most && done.size < s.size && continues_character(s.data[done.size]))
    ++done.size;
  return done;
}

}  // namespace jitform::rt
