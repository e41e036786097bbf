// A common regular expression as plain data, which the library makes and kernels run.
#pragma once

#include "abi.hpp"

namespace jitform::rt::regexes {

/// The whole match, and groups 1 to 9.
inline constexpr int most_groups = 10;
inline constexpr int most_steps = 160;
inline constexpr int farthest_offset = 63;

/// They are far apart, so that a switch becomes comparisons, which are predicted better than a
/// jump.
enum class opcode : u8 {
  byte = 0,       ///< Takes `byte`. It starts a row of `number` such steps.
  one = 25,       ///< Takes a character of the set.
  optional = 50,  ///< Takes one or none.
  run = 75,       ///< Takes `number` of them, which is 0 or 1, or more.
  split = 100,    ///< Goes on, or else to step `number`.
  jump = 125,     ///< Goes to step `number`.
  mark = 150,     ///< Notes the position as edge `number` of the groups.
  text_start = 175,
  text_end = 200,
  word_edge = 225,
};

/// What a set has of ASCII, where that can be tested without `members`.
enum class set_shape : u8 { any, only_byte, all_but_byte, all };

struct step {
  opcode is;
  u8 number;
  u8 choice;  ///< Its place among a block's masks; or 0, whose mask is written last.
  bool is_lazy;
  bool has_others;  ///< The set has every character beyond ASCII. If not, it has none.
  set_shape shape;
  u8 byte;
  bool starts_loop;  ///< Of a split to which a later step jumps.
  // What follows from the above, for a loop that has no time to work it out.
  bool is_greedy;  ///< It takes characters of the set, and is not lazy.
  i8 repeats;      ///< All ones or zeros, as is the next.
  i8 may_skip;
  u8 offset;    ///< In a program that `is_fixed`: of its byte, from the start of the match.
  bool closes;  ///< The next step takes nothing.
  u8 unused[3];
  u8 members[16];  ///< Bit `c / 16` of entry `c % 16` says whether the set has `c`.
};

struct outline {
  u8 steps;    ///< 0 for a pattern that is left to RE2.
  u8 choices;  ///< Counting the first, which is where to start.
  u8 groups;   ///< Counting the whole match.
  bool has_loops;
  bool has_others;
  bool ignores_case;  ///< As if only ASCII had any, though K and S have a third.
  bool needs_ascii;   ///< Its sets are right only for that.
  bool is_global;
  bool is_chain;  ///< It has no split and no word edge, and anchors only at its ends.
  bool is_fixed;  ///< It has no run and no anchor, and each step that takes a byte has one offset.
  u8 unused[6];
};

template <int Room>
struct program_with_room {
  outline is;
  step steps[Room];
};

using program = program_with_room<most_steps>;

}  // namespace jitform::rt::regexes
