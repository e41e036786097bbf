// Searches that end soon after the thread's stop, and then find nothing. RE2 itself cannot be
// stopped, so one that might take long is made on another thread, in a copy of the text.
#pragma once

#include "host/regex_engine.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace jitform::host {

/// The whole match, and groups 1 to 9.
using group_array = std::array<piece, 10>;

/// Which matches are asked for, and where the search for the next one starts.
enum class match_series : std::uint8_t {
  first,
  replacing,   ///< As in RE2::GlobalReplace.
  extracting,  ///< As in runtime/ops/regex_lists.hpp.
  splitting,   ///< The same, but what is left counts as a text of its own.
};

/// Goes through the matches in a text.
class match_finder {
 public:
  /// It fills the first `count` groups, which may be 0 only for the first match.
  match_finder(regex const& pattern, piece s, int count, match_series series) noexcept
      : pattern_{pattern}, text_{s}, count_{count}, cursor_{series} {}

  /// It is not called again once it has given false.
  bool next(piece* groups);

 private:
  struct cursor {
    match_series series;
    std::size_t at = 0;
    bool follows_match = false;

    bool advance(regex const& pattern, piece s, piece* groups, int count);
  };
  struct side_search;

  bool next_on_the_side(piece* groups);

  regex const& pattern_;
  piece text_;
  int count_;
  cursor cursor_;
  std::int64_t unchecked_steps_ = 0;
  std::shared_ptr<side_search> side_;
};

std::size_t after_character(piece s, std::size_t at);

/// As `regex::search` from the start.
bool find_first(regex const& pattern, piece s, piece* groups, int count);

}  // namespace jitform::host
