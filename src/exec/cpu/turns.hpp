// The passes over a chunk's rows that lay the turns of a loop end to end. Lists are mostly short
// and of uneven length, so none of them branches on a row's number of turns.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace jitform::cpu {

/// So many more values than there are turns may be written.
inline constexpr std::int64_t turns_at_once = 16;
/// No row takes more, so that a chunk's sum cannot wrap.
inline constexpr std::int64_t most_turns = std::int64_t{1} << 48;

/// Where each row's turns start, and then where the last row's end.
using turn_starts = std::span<std::int64_t const>;

/// Fills `starts`, which has one more than the rows. A row takes turns where its byte is 1.
void place_turns(std::int64_t const* sizes, std::uint8_t const* takes_turns,
                 std::span<std::int64_t> starts) noexcept;

/// Where the rows' turns count on from `firsts` without a gap, the number of the very first.
std::optional<std::int64_t> first_of_all(turn_starts starts, std::int64_t const* firsts) noexcept;

/// Counts only the turns whose bit is set. `mask` has a spare word.
void keep_turns(std::span<std::int64_t> starts, std::uint8_t const* mask) noexcept;

/// Some of the turns, the first of which is one of `row`'s.
struct turn_slice {
  std::int64_t const* starts;
  std::int64_t row;
  std::int64_t first;
  std::int64_t count;
};

/// Gives each turn its row's value, of 1, 2, 4 or 8 bytes.
void repeat_values(turn_slice slice, void const* values, std::int64_t width, void* to) noexcept;
/// Gives each turn its row's number, where row 0 is `begin`.
void number_rows(turn_slice slice, std::int64_t begin, std::int64_t* to) noexcept;
/// Counts each row's turns from its entry in `firsts`, or without those from 1.
void number_turns(turn_slice slice, std::int64_t const* firsts, std::int64_t* to) noexcept;
void count_from(std::int64_t first, std::span<std::int64_t> to) noexcept;

/// Some turns of one row, which lie from `at` in their slice.
struct run_of_turns {
  std::int64_t row;
  std::int64_t turn;
  std::int64_t count;
  std::int64_t at;
};

template <class Visit>
[[gnu::always_inline]] inline void for_each_run(turn_slice slice, Visit const& visit) {
  std::int64_t turn = slice.first - slice.starts[slice.row];
  for (std::int64_t at = 0, row = slice.row; at < slice.count; ++row, turn = 0) {
    std::int64_t const end = slice.starts[row + 1] - slice.first;
    visit(run_of_turns{row, turn, (end < slice.count ? end : slice.count) - at, at});
    at = end;
  }
}

}  // namespace jitform::cpu
