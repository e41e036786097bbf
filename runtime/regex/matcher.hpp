// Finds RE2's match for a common pattern, in time linear in the text and with no backtracking.
//
// A first pass goes from the text's end to its start, 64 positions at a time. For each step, it
// works out a mask of the positions from which the rest of the pattern matches: a character is a
// shift, and a run is a sum. That says whether there is a match, without a branch on the text. For
// the groups, a walk from the first such position takes the preferred way that is known to succeed.
#pragma once

#include "regex/code.hpp"
#include "stopping.hpp"
#include "text/views.hpp"
#include "wide_bytes.hpp"

namespace jitform::rt::regexes {

/// What is undecided is left to RE2: a very long text, or one with bytes that need its rules.
enum class verdict : u8 { absent, found, undecided };

/// The start and the end of each group. One that took no part is empty.
struct group_edges {
  i64 at[2 * most_groups];

  JITFORM_INLINE text group(text s, i64 number) const {
    return {s.data + at[2 * number], at[2 * number + 1] - at[2 * number], s.limit};
  }
};

JITFORM_INLINE bool fits_a_block(text s) { return u64(s.size) < 64; }

/// The positions from `first` on, as the steps see them. A position is that of the byte after it.
/// The first has the highest bit, so that a sum's carries run toward the text's start.
class positions {
 public:
  JITFORM_INLINE positions(text s, i64 first)
      : bytes_{wide_chunk{from(s, first)}.reversed()}, text_{s}, first_{first} {
    i64 const size = s.size - first;
    end_ = size < 64 ? top >> size : 0;
    present_ = size < 64 ? ~(~u64{0} >> size) : ~u64{0};
    others_ = bytes_.at_least(0x80) & present_;
  }

  /// Whether the program is right for these bytes. `within` comes from the next block, and is set
  /// for the one before.
  JITFORM_INLINE bool suit(outline const& is, u64& within) {
    if (!(is.has_others || is.ignores_case || is.needs_ascii) || (others_ | within) == 0)
      return true;
    if (is.needs_ascii) return false;
    auto const has_pair = [&](u8 lead, u8 next) JITFORM_LAMBDA {
      return (equal_to(lead) & others_ & (equal_to(next) << 1 | 1)) != 0;
    };
    if (is.ignores_case && (has_pair(0xE2, 0x84) || has_pair(0xC5, 0xBF))) return false;
    if (!is.has_others) return true;

    u64 const leads = bytes_.at_least(0xC0) & present_;
    within_ = others_ & ~leads;
    u64 wrong = leads & (~bytes_.at_least(0xC2) | bytes_.at_least(0xF5));
    u64 const needs[] = {leads, bytes_.at_least(0xE0), bytes_.at_least(0xF0), 0};
    u64 followed = present_ & ~within_;
    for (int i = 0; i < 4; ++i) {
      followed &= within_ << (i + 1) | within >> (63 - i);
      wrong |= followed ^ (needs[i] & present_);
    }
    within = within_;
    return wrong == 0 && (first_ > 0 || (within_ & top) == 0);
  }

  JITFORM_INLINE u64 taken_by(step const& next) const {
    u64 const others = next.has_others ? others_ : 0;
    if (!native::is_constant(next.shape) || next.shape == set_shape::any)
      return in_set(next) | others;
    if (next.shape == set_shape::only_byte) return equal_to(next.byte) | others;
    u64 const all = next.has_others ? ~u64{0} : ~others_;
    return next.shape == set_shape::all ? all : all & ~equal_to(next.byte);
  }
  JITFORM_INLINE bool is_ascii() const { return others_ == 0; }
  JITFORM_INLINE u64 in_set(step const& next) const { return bytes_.in_set(next.members); }
  JITFORM_INLINE u64 equal_to(u8 byte) const { return bytes_.equal_to(char(byte)); }

  /// Those inside a character, if the program has a set for which that matters.
  JITFORM_INLINE u64 within() const { return within_; }
  JITFORM_INLINE u64 all() const { return (present_ | end_) & ~within_; }
  JITFORM_INLINE u64 text_start() const { return first_ == 0 ? top : 0; }
  JITFORM_INLINE u64 text_end() const { return end_; }
  JITFORM_INLINE u64 word_edges() const {
    static constexpr u8 word[16] = {0xA8, 0xF8, 0xF8, 0xF8, 0xF8, 0xF8, 0xF8, 0xF8,
                                    0xF8, 0xF8, 0xF0, 0x50, 0x50, 0x50, 0x50, 0x70};
    u8 const last = first_ > 0 ? text_.data[first_ - 1] : 0;
    u64 const words = bytes_.in_set(word) & present_;
    return words ^ (words >> 1 | u64(word[last % 16] >> last / 16) << 63);
  }

 private:
  static constexpr u64 top = u64{1} << 63;

  wide_chunk bytes_;
  text text_;
  i64 first_;
  u64 end_;
  u64 present_;
  u64 others_;
  u64 within_ = 0;
};

/// What a step makes of the positions from which the rest matches.
struct step_masks {
  u64 matches;
  u64 choice;  ///< Where the walk takes a character or goes on; for a lazy run, where it ends.
  bool carry;  ///< For the same step in the block before.
};

JITFORM_INLINE step_masks before_character(step const& next, positions const& here, u64 rest,
                                           bool carry) {
  u64 const taken = here.taken_by(next);
  u64 const last_bytes = (rest << 1 | carry) & taken;
  if (next.is == opcode::run) {
    u64 const goes_on = (((last_bytes + taken) ^ taken) | last_bytes) & taken;
    return {(goes_on & ~here.within()) | (next.number == 0 ? rest : 0),
            next.is_lazy ? rest : goes_on, (goes_on | rest) >> 63 != 0};
  }
  u64 const within = next.has_others ? here.within() : 0;
  u64 const sum = last_bytes + within;
  u64 const takes = sum & ~within;
  return {next.is == opcode::optional ? takes | rest : takes, next.is_lazy ? ~rest : takes,
          bool((rest >> 63 != 0) | (sum < within))};
}

/// With `Walks`, it keeps what a walk needs. `IsShort` promises a text of one block, whose masks
/// need no carries, and can stay in registers.
template <class Code, bool Walks, bool IsShort>
class matcher {
 public:
  static constexpr i64 none = -1;

  JITFORM_INLINE matcher(Code code, text s) : code_{code}, text_{s} {
    if (IsShort) __builtin_assume(u64(s.size) < 64);
  }

  JITFORM_INLINE verdict scan() {
    outline const is = code_.is();
    i64 const last = block_of(text_.size);
    if (is.steps == 0 || u64(text_.size) > longest || (Walks && (last + 1) * is.choices > room))
      return verdict::undecided;
    bool carries[Code::room];
    for (int i = 0; !IsShort && i < Code::room && i < is.steps; i += 32)
      __builtin_memset(carries + i, 0, Code::room - i < 32 ? Code::room - i : 32);
    u64 within = 0;
    u64 any = 0;
    for (i64 block = last; block >= 0; --block) {
      // The CPU does not see that rows which are each read backwards go forwards.
      ask_ahead(text_.data + 64 * block);
      positions here{text_, 64 * block};
      if (!here.suit(is, within)) [[unlikely]]
        return verdict::undecided;
      u64* const choices = choices_ + (Walks ? block * is.choices : 0);
      u64 matches[Code::room + 1];
      u64 const starts = is.has_loops ? settle(here, carries, matches, choices)
                                      : pass(here, carries, carries, matches, choices).starts;
      if (Walks) choices[0] = starts;
      any |= starts;
      // Only a long text repays the branch.
      if (block < 4) continue;
      if (!Walks && any != 0) break;
      if (block % 16 == 0 && native::is_stopped(block)) return verdict::absent;
    }
    return any != 0 ? verdict::found : verdict::absent;
  }

  /// Where the first match from `at` on starts, or `none`.
  JITFORM_INLINE i64 next_start(i64 at) const {
    for (i64 block = block_of(at); block <= block_of(text_.size); at = 64 * ++block) {
      u64 const starts = mask_of(0, at) << (at & 63);
      if (starts != 0) return at + __builtin_clzg(starts);
    }
    return none;
  }

  /// There are no more matches than this.
  JITFORM_INLINE i64 count_starts() const {
    i64 count = 0;
    for (i64 at = 0; at <= text_.size; at += 64) count += native::count_ones(mask_of(0, at));
    return count;
  }

  /// From a position at which a match starts. A group that takes no part gets the edges `unset`.
  JITFORM_INLINE void walk(i64 at, group_edges& edges, i64 unset = 0) const {
    for (i64 i = 1; i < i64{code_.is().groups}; ++i) edges.at[2 * i] = edges.at[2 * i + 1] = unset;
    edges.at[0] = at;
    code_.follow([&](step const& next, i64 place) JITFORM_LAMBDA -> i64 {
      switch (next.is) {
        case opcode::byte: at += next.number; return place + next.number;
        case opcode::one: at += size_at(next, at); break;
        case opcode::optional:
          if (is_chosen(next, at)) at += size_at(next, at);
          break;
        case opcode::run:
          at = next.is_lazy ? first_where(next, at + next.number, 0) : first_where(next, at, ~0UL);
          break;
        case opcode::split: return is_chosen(next, at) ? place + 1 : next.number;
        case opcode::jump: return next.number;
        case opcode::mark: edges.at[next.number] = at; break;
        default: break;
      }
      return place + 1;
    });
    edges.at[1] = at;
  }

 private:
  static constexpr u64 longest = 64 << 10;
  static constexpr i64 room = IsShort || !Walks ? Code::room + 1 : 1024;

  JITFORM_INLINE static i64 block_of(i64 at) { return IsShort ? 0 : at >> 6; }

  struct passed {
    u64 starts;
    u64 looped;  ///< What a loop's end would now see at its top, and did not.
  };

  /// `matches` has a mask for each step, and one for the pattern's end.
  JITFORM_INLINE passed pass(positions const& here, bool const* carries, bool* next_carries,
                             u64* matches, u64* choices) const {
    u64 rest = matches[code_.is().steps] = here.all();
    u64 looped = 0;
    code_.backwards([&](step const& next, i64 place) JITFORM_LAMBDA {
      // The commonest step, which a loop over the program should not have to look up.
      if (next.is == opcode::byte) [[likely]] {
        bool const carry = !IsShort && carries[place];
        if (!IsShort) next_carries[place] = rest >> 63 != 0;
        rest = matches[place] = (rest << 1 | carry) & here.equal_to(next.byte);
        return;
      }
      // Nor should it for the next commonest, which one formula serves.
      if (IsShort && !native::is_constant(next.is) && (next.is_greedy & here.is_ascii())) {
        u64 const taken = here.in_set(next);
        u64 const last = rest << 1 & taken;
        u64 const run = taken & u64(i64{next.repeats});
        u64 const takes = (((last + run) ^ run) | last) & taken;
        if (Walks) choices[next.choice] = takes;
        rest = matches[place] = takes | (rest & u64(i64{next.may_skip}));
        return;
      }
      switch (next.is) {
        case opcode::one:
        case opcode::optional:
        case opcode::run: {
          step_masks const made = before_character(next, here, rest, !IsShort && carries[place]);
          if (!IsShort) next_carries[place] = made.carry;
          if (Walks && next.is != opcode::one) choices[next.choice] = made.choice;
          rest = made.matches;
          break;
        }
        case opcode::split:
          if (Walks) choices[next.choice] = rest;
          rest |= matches[next.number];
          if (next.starts_loop) looped |= rest ^ matches[place];
          break;
        case opcode::jump: rest = matches[next.number]; break;
        case opcode::byte:
        case opcode::mark: break;
        case opcode::text_start: rest &= here.text_start(); break;
        case opcode::text_end: rest &= here.text_end(); break;
        case opcode::word_edge: rest &= here.word_edges(); break;
      }
      matches[place] = rest;
    });
    return {rest, looped};
  }

  /// Each pass lets a loop take one more turn, and a turn takes at least one of the 64 bytes.
  JITFORM_INLINE u64 settle(positions const& here, bool* carries, u64* matches,
                            u64* choices) const {
    bool next_carries[Code::room];
    code_.backwards([&](step const& /*next*/, i64 place) JITFORM_LAMBDA {
      matches[place] = 0;
      next_carries[place] = false;
    });
    passed last{};
    do {
      last = pass(here, carries, next_carries, matches, choices);
    } while (last.looped != 0);
    if (IsShort) return last.starts;
    code_.backwards([&](step const& /*next*/, i64 place)
                        JITFORM_LAMBDA { carries[place] = next_carries[place]; });
    return last.starts;
  }

  JITFORM_INLINE u64 mask_of(i64 choice, i64 at) const {
    return choices_[block_of(at) * code_.is().choices + choice];
  }
  JITFORM_INLINE bool is_chosen(step const& next, i64 at) const {
    return i64(mask_of(next.choice, at) << (at & 63)) < 0;
  }
  /// The first position from `at` on whose bit, XORed with `flip`, is set. There is one.
  JITFORM_INLINE i64 first_where(step const& next, i64 at, u64 flip) const {
    while (true) {
      u64 const found = (mask_of(next.choice, at) ^ flip) << (at & 63);
      if (IsShort || found != 0) [[likely]]
        return at + __builtin_clzg(found);
      at = (at | 63) + 1;
    }
  }
  JITFORM_INLINE i64 size_at(step const& next, i64 at) const {
    if (!next.has_others) return 1;
    u8 const lead = text_.data[at];
    return 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
  }

  Code code_;
  text text_;
  u64 choices_[room];
};

}  // namespace jitform::rt::regexes
