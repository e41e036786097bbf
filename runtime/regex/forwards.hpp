// Whether there is a match, for two kinds of program that need neither carries nor a table of
// choices, and so can read the text forwards. What they leave undecided goes to the `matcher`.
#pragma once

#include "regex/matcher.hpp"

namespace jitform::rt::regexes {

/// For a program that `is_chain`. A bit stands for a position up to which it has matched so far.
JITFORM_INLINE verdict search_chain(program const& code, text s) {
  if (!fits_a_block(s)) return verdict::undecided;
  ask_ahead(s.data);
  wide_chunk const bytes{s};
  if (bytes.at_least(0x80) != 0 &&
      (code.is.has_others | code.is.ignores_case | code.is.needs_ascii))
    return verdict::undecided;
  // What follows the text can only add positions beyond its end.
  wide_chunk const all = bytes.whole();
  step const* next = code.steps;
  step const* end = next + code.is.steps;
  u64 reached = ~u64{0};
  u64 wanted = 2 * bytes.present() + 1;
  if (next->is == opcode::text_start) {
    reached = 1;
    ++next;
  }
  if (end[-1].is == opcode::text_end) {
    wanted = bytes.present() + 1;
    --end;
  }
#pragma clang loop unroll(disable)
  for (; next != end; ++next) {
    if (next->is == opcode::byte) {
      reached = (reached & all.equal_to(char(next->byte))) << 1;
      continue;
    }
    u64 const taken = all.in_set(next->members);
    u64 const first = reached & taken;
    u64 const run = taken & u64(i64{next->repeats});
    reached = (first | (run & ~(first + run))) << 1 | (reached & u64(i64{next->may_skip}));
  }
  return (reached & wanted) != 0 ? verdict::found : verdict::absent;
}

/// Where matches start in the first chunk. Each step is one comparison with the text at its offset.
template <class Code>
JITFORM_INLINE u64 fixed_starts(Code code, text s) {
  u64 matches[Code::room + 1];
  u64 rest = matches[code.is().steps] = ~u64{0};
  code.backwards([&](step const& next, i64 place) JITFORM_LAMBDA {
    if (next.is == opcode::byte || next.is == opcode::one) {
      wide_chunk const bytes{s.data + next.offset};
      rest &=
          next.is == opcode::byte ? bytes.equal_to(char(next.byte)) : bytes.in_set(next.members);
      i64 const left = s.size - next.offset;
      if (next.closes) rest &= lowest_bits(left > 0 ? left : 0);
    } else if (next.is != opcode::mark) {
      rest = matches[next.number] | (next.is == opcode::split ? rest : 0);
    }
    matches[place] = rest;
  });
  return rest;
}

/// For a program that `is_fixed`, such as a choice of words.
template <class Code>
JITFORM_INLINE verdict search_fixed(Code code, text s) {
  constexpr i64 width = wide_chunk::width;
  if (u64(s.size) > scan_interval ||
      reinterpret_cast<u64>(s.data) + s.size + width + farthest_offset >
          reinterpret_cast<u64>(s.limit)) {
    return verdict::undecided;
  }
  u64 found = 0;
  u64 third_cases = 0;
  i64 at = 0;
  do {
    ask_ahead(s.data + at);
    found |= fixed_starts(code, from(s, at));
    if (code.is().ignores_case) {
      wide_chunk const bytes{s.data + at};
      third_cases |= bytes.equal_to('\xE2') | bytes.equal_to('\xC5');
    }
    at += width;
    // Only a long text repays the branch.
  } while (at < s.size && (at <= 4 * width || found == 0));
  if (third_cases != 0 && found == 0) return verdict::undecided;
  return found != 0 ? verdict::found : verdict::absent;
}

}  // namespace jitform::rt::regexes
