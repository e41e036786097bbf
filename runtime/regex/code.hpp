// The two ways through a program: a loop over its data, or code that is written out for its steps.
// A matcher is a template over these, so that both give the same.
#pragma once

#include "known.hpp"
#include "regex/program.hpp"

namespace jitform::rt::regexes {

struct loaded_code {
  static constexpr int room = most_steps;
  program const* source;

  JITFORM_INLINE outline is() const { return source->is; }
  JITFORM_INLINE step const& first() const { return source->steps[0]; }

  /// Calls `visit(step, place)` from the last step to the first.
  template <class Visit>
  JITFORM_INLINE void backwards(Visit const& visit) const {
    for (i64 place = source->is.steps; place-- > 0;) visit(source->steps[place], place);
  }
  /// Starts at the first step. `visit` returns the place of the next.
  template <class Visit>
  JITFORM_INLINE void follow(Visit const& visit) const {
    for (i64 place = 0; place < source->is.steps;) place = visit(source->steps[place], place);
  }
};

template <class Known>
struct written_code {
  static constexpr int room = (8 * Known::size - sizeof(outline)) / sizeof(step);
  static constexpr auto source = __builtin_bit_cast(program_with_room<room>, Known::words);

  JITFORM_INLINE static constexpr outline is() { return source.is; }
  JITFORM_INLINE static step const& first() { return source.steps[0]; }

  template <class Visit>
  JITFORM_INLINE static void backwards(Visit const& visit) {
    unrolled<0, room>([&]<int I>()
                          JITFORM_LAMBDA { visit(source.steps[room - 1 - I], room - 1 - I); });
  }
  template <class Visit>
  JITFORM_INLINE static void follow(Visit const& visit) {
    i64 place = 0;
    do {
      unrolled<0, room>([&]<int I>() JITFORM_LAMBDA {
        if (place == I) place = visit(source.steps[I], I);
      });
    } while (source.is.has_loops && place < room);
  }
};

}  // namespace jitform::rt::regexes
