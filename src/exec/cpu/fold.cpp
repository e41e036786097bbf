// A loop that folds. Its body takes one turn of many rows at a time. Those with the most turns go
// first, so the rows that are left always lie side by side, and their states need not move.
#include "exec/cpu/loop_pass.hpp"

#include "columns/bitmap.hpp"
#include "exec/cpu/kept_rows.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

namespace jitform::cpu {
namespace {

using parameter = planned_loop::parameter;

// The rows are put in order again after so many turns, and after a failure.
constexpr std::int64_t turns_in_a_round = 64;

class folder {
 public:
  explicit folder(loop_pass const& pass)
      : pass_{pass}, loop_{pass.loop}, order_(static_cast<std::size_t>(pass.rows)) {}

  // Between rounds the states lie in the owner's buffers.
  void run() {
    for (std::size_t i = 0; i < loop_.results.size(); ++i)
      start_state(loop_.results[i], *loop_.parameters[i].source);
    while (sort_rows()) {
      for (std::size_t i = 0; i < loop_.results.size(); ++i) load_state(i);
      for (auto const& [from, to] : loop_.repeated) gather(from, to);
      if (loop_.rows) {
        std::ranges::transform(taking(0), pass_.own_values<std::int64_t>(*loop_.rows),
                               [&](std::int64_t row) { return pass_.begin + row; });
      }
      std::size_t step = 0;
      while (take_turn(taking(step)) && !taking(step + 1).empty()) ++step;
      for (std::size_t i = 0; i < loop_.results.size(); ++i) store_state(i);
    }
  }

 private:
  using rows = std::span<std::int64_t const>;

  // The rows that take that turn of the round.
  rows taking(std::size_t step) const { return {order_.data(), longer_[step]}; }

  void start_state(planned_loop::result const& result, buffered_value const& initial) const {
    auto const count = static_cast<std::size_t>(pass_.rows);
    std::memcpy(pass_.owned<char>(result.to.values), pass_.owned<char>(initial.values),
                count * static_cast<std::size_t>(pass_.width(result.items)));
    auto* const valid = pass_.owned<std::uint8_t>(result.to.validity);
    if (initial.validity) {
      std::memcpy(valid, pass_.owned<std::uint8_t>(initial.validity), count);
    } else {
      std::memset(valid, 1, count);
    }
    if (result.has_bitmap) pass_.slots[result.items].validity = pass_.own_bitmap(result.items);
  }

  // Says whether any has a turn left. One that has failed has none.
  bool sort_rows() {
    auto const* const failures = pass_.owned<std::uint32_t>(loop_.results.front().to.failures);
    std::array<std::uint8_t, slice_turns> left;
    std::array<std::size_t, turns_in_a_round + 1> next{};
    for (std::size_t row = 0; row < order_.size(); ++row) {
      std::int64_t const turns = pass_.starts[row + 1] - pass_.starts[row] - turn_;
      bool const has_failed = failures != nullptr && failures[row] != 0;
      left[row] = static_cast<std::uint8_t>(
          has_failed ? 0 : std::clamp<std::int64_t>(turns, 0, turns_in_a_round));
      ++next[left[row]];
    }
    if (next[0] == order_.size()) return false;
    std::exclusive_scan(next.rbegin(), next.rend(), longer_.rbegin(), std::size_t{0});
    next = longer_;
    for (std::size_t row = 0; row < order_.size(); ++row)
      order_[next[left[row]]++] = static_cast<std::int64_t>(row);
    return true;
  }

  void gather(std::size_t from, std::size_t to) const {
    char const* const values = pass_.owned<char>(from);
    char* next = pass_.own_values(to);
    with_width(pass_.width(to), [&](auto each) {
      for (std::int64_t const row : taking(0))
        std::memcpy(std::exchange(next, next + each), values + row * each, each);
    });
  }

  void load_state(std::size_t index) const {
    buffered_value const& state = loop_.results[index].to;
    std::size_t const slot = loop_.parameters[index].slot;
    gather(state.values, slot);
    auto const* const valid = pass_.owned<std::uint8_t>(state.validity);
    std::uint8_t* const bitmap = all_valid(slot);
    for (std::int64_t i = 0; std::int64_t const row : taking(0)) {
      if (valid[row] == 0) clear_bit(bitmap, i);
      ++i;
    }
  }

  // Each row's state is as its last turn left it.
  void store_state(std::size_t index) const {
    buffered_value const& state = loop_.results[index].to;
    std::size_t const slot = loop_.parameters[index].slot;
    char const* const values = pass_.own_values(slot);
    std::uint8_t const* const bitmap = pass_.own_bitmap(slot);
    auto* const states = pass_.owned<char>(state.values);
    auto* const valid = pass_.owned<std::uint8_t>(state.validity);
    with_width(pass_.width(slot), [&](auto each) {
      for (std::int64_t i = 0; std::int64_t const row : taking(0)) {
        std::memcpy(states + row * each, values + i * each, each);
        valid[row] = test_bit(bitmap, i++) ? 1 : 0;
      }
    });
  }

  std::uint8_t* all_valid(std::size_t slot) const {
    std::uint8_t* const bitmap = pass_.slots[slot].validity = pass_.own_bitmap(slot);
    std::memset(bitmap, 0xFF, bitmap_bytes(pass_.rows));
    return bitmap;
  }

  // Says whether no row failed.
  bool take_turn(rows active) {
    for (parameter const& wanted : loop_.parameters) {
      if (wanted.is == parameter::kind::counter) count(wanted, active);
      if (wanted.is == parameter::kind::item) gather_items(wanted, active);
    }
    std::int64_t const turns = std::ssize(active);
    pass_.run_body(turns);
    ++turn_;
    for (std::size_t i = 0; i < loop_.results.size(); ++i) advance_state(i, turns);
    if (!pass_.has_failures(turns)) return true;
    for (std::int64_t i = 0; std::int64_t const row : active) pass_.note_failure(i++, row);
    return false;
  }

  void count(parameter const& wanted, rows active) const {
    std::int64_t const* const firsts = pass_.firsts_of(wanted);
    auto* const numbers = pass_.own_values<std::int64_t>(wanted.slot);
    std::ranges::transform(active, numbers, [firsts, turn = turn_](std::int64_t row) {
      return turn + (firsts != nullptr ? firsts[row] : 1);
    });
    if (wanted.source) pass_.pack_columns({numbers, active.size()});
  }

  void gather_items(parameter const& wanted, rows active) const {
    auto const* const lists = pass_.owned<rt::list>(wanted.source->values);
    auto const* const valid = pass_.owned<std::uint8_t>(wanted.source->validity);
    char* const values = pass_.own_values(wanted.slot);
    std::uint8_t* const bitmap = all_valid(wanted.slot);
    with_width(pass_.width(wanted.slot), [&, turn = turn_](auto each) {
      for (std::int64_t i = 0; std::int64_t const row : active) {
        rt::list const list = lists[row];
        bool const is_there = turn < list.size && (valid == nullptr || valid[row] != 0);
        if (is_there) [[likely]] {
          std::memcpy(values + i * each, list.items + turn * each, each);
        } else {
          std::memset(values + i * each, 0, each);
        }
        if (!is_there || !is_valid_at(list, turn)) clear_bit(bitmap, i);
        ++i;
      }
    });
  }

  // The first so many results become the states, and the other rows keep theirs.
  void advance_state(std::size_t index, std::int64_t count) const {
    std::size_t const from = loop_.results[index].items;
    std::size_t const to = loop_.parameters[index].slot;
    std::memcpy(pass_.own_values(to), pass_.own_values(from),
                static_cast<std::size_t>(count * pass_.width(to)));
    std::uint8_t const* const valid = pass_.slots[from].validity;
    std::uint8_t* const bitmap = pass_.own_bitmap(to);
    for (std::int64_t word = 0; 64 * word < count; ++word) {
      std::uint64_t const fresh = low_bits(count - 64 * word);
      std::uint64_t const bits = valid != nullptr ? load<std::uint64_t>(valid, word) : fresh;
      store(bitmap, word, (bits & fresh) | (load<std::uint64_t>(bitmap, word) & ~fresh));
    }
  }

  loop_pass const& pass_;
  planned_loop const& loop_;
  std::vector<std::int64_t> order_;
  // For each number of turns, the rows that have more than that left when the round begins.
  std::array<std::size_t, turns_in_a_round + 1> longer_{};
  std::int64_t turn_ = 0;
};

}  // namespace

void fold(loop_pass const& pass) { folder{pass}.run(); }

}  // namespace jitform::cpu
