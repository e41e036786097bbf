#include "exec/cpu/loop_runner.hpp"

#include "columns/bitmap.hpp"
#include "exec/cpu/list_memory.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <optional>
#include <utility>

namespace jitform::cpu {
namespace {

using parameter = planned_loop::parameter;

// The turns in a slice, and the rows in a pass.
constexpr std::int64_t slice_turns = 1024;
// So many turns are written at once, whatever the row's number, since a branch on that would miss.
constexpr std::int64_t turns_at_once = 16;
constexpr std::int64_t bitmap_room = slice_turns / 8 + 64;
constexpr std::int64_t too_many_turns = std::int64_t{1} << 48;

constexpr std::int64_t room_for(std::int64_t width) {
  return ((slice_turns + turns_at_once) * width + 63) / 64 * 64 + bitmap_room;
}

void copy_value(char* to, char const* from, std::int64_t width) {
  switch (width) {
    case 1: *to = *from; break;
    case 4: std::memcpy(to, from, 4); break;
    case 8: std::memcpy(to, from, 8); break;
    case sizeof(rt::list): std::memcpy(to, from, sizeof(rt::list)); break;
    default: std::memcpy(to, from, static_cast<std::size_t>(width));
  }
}

void clear_bit(std::uint8_t* bitmap, std::int64_t bit) {
  bitmap[bit >> 3] &= static_cast<std::uint8_t>(~(1U << (bit & 7)));
}

}  // namespace

// One loop on one chunk. Here rows count from the chunk's first.
class loop_runner::pass {
 public:
  pass(loop_runner& runner, planned_loop const& loop, std::int64_t begin, std::int64_t end)
      : runner_{runner}, loop_{loop}, slots_{runner.slots_}, begin_{begin}, rows_{end - begin} {
    place_buffers();
    ++runner_.depth_;
  }
  pass(pass const&) = delete;
  pass& operator=(pass const&) = delete;
  ~pass() { --runner_.depth_; }

  void run() {
    std::int64_t const total = count_turns();
    for (planned_loop::result const& result : loop_.results) {
      if (result.to.failures) std::fill_n(owned<std::uint32_t>(*result.to.failures), rows_, 0);
    }
    if (loop_.folds) {
      fold();
    } else {
      tabulate(total);
    }
  }

 private:
  // Some turns of one row, which lie from `at` in the slice.
  struct run_of_turns {
    std::int64_t row;
    std::int64_t turn;
    std::int64_t count;
    std::int64_t at;
  };

  std::int64_t width(std::size_t slot) const { return runner_.run_.steps.slots[slot].width; }

  template <class T>
  T* owned(std::size_t slot) const {
    return rows_from<T>(slots_[slot], begin_, width(slot));
  }

  // Each has room for a bitmap after it.
  void place_buffers() {
    std::vector<buffer>& memory = runner_.memory_;
    std::int64_t bytes = slice_turns * 2 * std::int64_t{sizeof(std::int64_t)};
    for_each_buffer([&](std::size_t slot) { bytes += room_for(width(slot)); });
    if (memory.size() == runner_.depth_) memory.emplace_back();
    buffer& own = memory[runner_.depth_];
    if (std::cmp_less(own.size(), bytes)) own = buffer{static_cast<std::size_t>(bytes)};
    turns_ = own.as<std::int64_t>();
    active_ = turns_ + slice_turns;
    auto* next = reinterpret_cast<char*>(active_ + slice_turns);
    for_each_buffer([&](std::size_t slot) {
      // The slot may come to show other memory, so `bytes` remembers its own.
      slots_[slot] = {.values = next, .bytes = next};
      next += room_for(width(slot));
    });
  }

  void for_each_buffer(auto const& visit) const {
    for (std::size_t const slot : loop_.body->buffers) visit(slot);
    for (std::size_t i = 0; loop_.folds && i < loop_.results.size(); ++i)
      visit(loop_.results[i].items);
  }

  char* own_values(std::size_t slot) const { return static_cast<char*>(slots_[slot].bytes); }
  std::uint8_t* own_bitmap(std::size_t slot) const {
    return reinterpret_cast<std::uint8_t*>(own_values(slot) + room_for(width(slot)) - bitmap_room);
  }

  // A row takes no turn if its size is null or has failed, or if nothing needs its results.
  std::int64_t count_turns() {
    std::int64_t* const turns = turns_;
    std::int64_t const rows = rows_;
    auto const* const sizes = owned<std::int64_t>(loop_.size.values);
    for (std::int64_t row = 0; row < rows; ++row)
      turns[row] = std::clamp<std::int64_t>(sizes[row], 0, too_many_turns);
    for (std::optional<std::size_t> const& slot : {loop_.size.validity, loop_.guard}) {
      auto const* const holds = slot ? owned<std::uint8_t>(*slot) : nullptr;
      if (holds == nullptr || std::memchr(holds, 0, static_cast<std::size_t>(rows)) == nullptr)
        continue;
      for (std::int64_t row = 0; row < rows; ++row) turns[row] &= -std::int64_t{holds[row]};
    }
    auto const* const failures =
        loop_.size.failures ? owned<std::uint32_t>(*loop_.size.failures) : nullptr;
    for (std::int64_t row = 0; failures != nullptr && row < rows; ++row)
      turns[row] &= -std::int64_t{failures[row] == 0};
    return std::accumulate(turns, turns + rows, std::int64_t{0});
  }

  void run_body(std::int64_t turns) {
    run_state& run = runner_.run_;
    stage const& body = *loop_.body;
    rt::launch const launch{.arguments = slots_.data(),
                            .memory = &runner_.scratch_,
                            .user_data = run.options.user_data,
                            .is_long = true};
    for (std::size_t i = 0; i < body.kernels; ++i) {
      runner_.run_before(body, i, 0, turns);
      run.program.kernels.call(body.first_kernel + i, launch, 0, turns);
      run.stop.check();
      runner_.scratch_.check();
    }
  }

  rt::list list_in(buffered_value const& source, std::int64_t row) const {
    bool const is_null = source.validity && owned<std::uint8_t>(*source.validity)[row] == 0;
    return is_null ? rt::list{} : owned<rt::list>(source.values)[row];
  }

  // The code of the first result that failed in that turn of the slice, or 0.
  std::uint32_t failure_at(std::int64_t at) const {
    for (planned_loop::result const& result : loop_.results) {
      std::uint32_t const code =
          result.failures ? rows_from<std::uint32_t>(slots_[*result.failures], 0)[at] : 0;
      if (code != 0) return code;
    }
    return 0;
  }

  bool has_failures(std::int64_t turns) const {
    return std::ranges::any_of(loop_.results, [&](planned_loop::result const& result) {
      if (!result.failures) return false;
      auto const* const codes = rows_from<std::uint32_t>(slots_[*result.failures], 0);
      return codes[0] != 0 || !std::equal(codes + 1, codes + turns, codes);
    });
  }

  void note_failure(std::int64_t row, std::uint32_t code) const {
    for (planned_loop::result const& result : loop_.results) {
      std::uint32_t& first = owned<std::uint32_t>(*result.to.failures)[row];
      if (first == 0) first = code;
    }
  }

  // Making lists.

  char* take_scratch(std::int64_t bytes) const {
    constexpr std::int64_t alignment = 64;
    arena& scratch = runner_.scratch_;
    if (scratch.end - scratch.next < bytes + alignment &&
        !scratch.refill(scratch, bytes + alignment))
      scratch.check();
    char* const start =
        scratch.next + (-reinterpret_cast<std::uintptr_t>(scratch.next) & (alignment - 1));
    scratch.next = start + bytes;
    return start;
  }

  // Lists that lie end to end, as in a plain column or after another loop, need no copy.
  std::optional<rt::list> all_items_of(parameter const& wanted) const {
    auto const* const lists = owned<rt::list>(wanted.source->values);
    auto const* const valid =
        wanted.source->validity ? owned<std::uint8_t>(*wanted.source->validity) : nullptr;
    std::int64_t const* const turns = turns_;
    std::int64_t const each = width(wanted.slot);
    rt::list const first =
        lists[std::find_if(turns, turns + rows_, [](auto count) { return count > 0; }) - turns];
    std::uint64_t const bit_step = first.validity != 0 ? 1 : 0;
    auto items = reinterpret_cast<std::uintptr_t>(first.items);
    std::uint64_t bits = first.validity;
    bool differs = false;
    for (std::int64_t row = 0; row < rows_; ++row) {
      auto const count = static_cast<std::uint64_t>(turns[row]);
      bool const is_elsewhere = ((reinterpret_cast<std::uintptr_t>(lists[row].items) ^ items) |
                                 (lists[row].validity ^ bits)) != 0;
      differs |= (count > 0) & (is_elsewhere | (lists[row].size < turns[row]) |
                                (valid != nullptr && valid[row] == 0));
      items += count * static_cast<std::uint64_t>(each);
      bits += count * bit_step;
    }
    return differs ? std::nullopt : std::optional{first};
  }

  // The turns of the slice that starts at `row_` and `turn_`.
  template <class Visit>
  void for_each_run(std::int64_t turns, Visit const& visit) const {
    std::int64_t const* const counts = turns_;
    std::int64_t turn = turn_;
    for (std::int64_t at = 0, row = row_; at < turns; ++row, turn = 0) {
      std::int64_t const count = std::min(counts[row] - turn, turns - at);
      visit(run_of_turns{row, turn, count, at});
      at += count;
    }
  }

  // Each turn gets its row's number, plus `Step` for each earlier turn of that row.
  template <class T, T Step, class First>
  void fill_numbers(std::size_t slot, std::int64_t turns, First const& first_of) const {
    T* const numbers = rows_from<T>(slots_[slot], 0);
    for_each_run(turns, [=](run_of_turns const& run) {
      auto first =
          static_cast<T>(static_cast<T>(first_of(run.row)) + Step * static_cast<T>(run.turn));
      T* to = numbers + run.at;
      T const* const end = to + run.count;
      do {
#pragma GCC unroll 16
        for (T i = 0; i < turns_at_once; ++i) to[i] = static_cast<T>(first + Step * i);
        to += turns_at_once;
        first = static_cast<T>(first + Step * turns_at_once);
      } while (to < end);
    });
  }

  template <class T>
  void repeat_as(handed_buffer const& wanted, std::int64_t turns) const {
    T const* const values = owned<T>(wanted.from);
    // Flags are mostly the same in all rows.
    if (sizeof(T) < 8 && std::equal(values + 1, values + rows_, values)) {
      std::fill_n(rows_from<T>(slots_[wanted.to], 0), turns, values[0]);
    } else {
      fill_numbers<T, 0>(wanted.to, turns, [values](std::int64_t row) { return values[row]; });
    }
  }

  void repeat(handed_buffer const& wanted, std::int64_t turns) const {
    switch (width(wanted.to)) {
      case 1: repeat_as<std::uint8_t>(wanted, turns); break;
      case 2: repeat_as<std::uint16_t>(wanted, turns); break;
      case 4: repeat_as<std::uint32_t>(wanted, turns); break;
      default: repeat_as<std::uint64_t>(wanted, turns);
    }
  }

  void copy_items(parameter const& wanted, std::int64_t turns) const {
    std::int64_t const each = width(wanted.slot);
    char* const values = own_values(wanted.slot);
    std::uint8_t* const bitmap = own_bitmap(wanted.slot);
    std::memset(bitmap, 0xFF, bitmap_bytes(turns));
    for_each_run(turns, [&](run_of_turns const& run) {
      rt::list const list = list_in(*wanted.source, run.row);
      std::int64_t const there = std::clamp<std::int64_t>(list.size - run.turn, 0, run.count);
      if (there > 0)
        std::memcpy(values + run.at * each, list.items + run.turn * each,
                    static_cast<std::size_t>(there * each));
      for (std::int64_t i = list.validity != 0 ? 0 : there; i < run.count; ++i) {
        if (i >= there)
          std::memset(values + (run.at + i) * each, 0, static_cast<std::size_t>(each));
        if (i >= there || !is_valid_at(list, run.turn + i)) clear_bit(bitmap, run.at + i);
      }
    });
    slots_[wanted.slot].validity = bitmap;
  }

  // `all` has the items of every turn, if they lie end to end, and `done` turns are over.
  void lay_out(parameter const& wanted, std::optional<rt::list> const& all, std::int64_t done,
               std::int64_t turns) const {
    if (wanted.is == parameter::kind::counter) {
      auto const* const firsts =
          wanted.source ? owned<std::int64_t>(wanted.source->values) : nullptr;
      fill_numbers<std::uint64_t, 1>(wanted.slot, turns, [firsts](std::int64_t row) {
        return firsts != nullptr ? firsts[row] : 1;
      });
    } else if (!all) {
      copy_items(wanted, turns);
    } else {
      auto const [bitmap, offset] = validity_of(*all);
      slots_[wanted.slot] = {
          .values = const_cast<char*>(all->items) + (done - offset) * width(wanted.slot),
          .validity = bitmap != nullptr ? const_cast<std::uint8_t*>(bitmap) + done / 8 : nullptr,
          .offset = offset};
    }
  }

  void tabulate(std::int64_t total) {
    std::vector<std::optional<rt::list>> sources(loop_.parameters.size());
    for (std::size_t i = 0; i < sources.size(); ++i) {
      bool const is_item = total > 0 && loop_.parameters[i].is == parameter::kind::item;
      sources[i] = is_item ? all_items_of(loop_.parameters[i]) : std::nullopt;
    }
    for (planned_loop::result const& result : loop_.results) {
      auto* const bitmap = result.has_bitmap ? take_scratch((total + 63) / 64 * 8) : nullptr;
      slots_[result.items] = {
          .values = take_scratch(std::min(total, too_many_turns) * width(result.items)),
          .validity = reinterpret_cast<std::uint8_t*>(bitmap)};
    }
    std::int64_t* const ends = active_;
    if (total > slice_turns) std::partial_sum(turns_, turns_ + rows_, ends);
    for (std::int64_t done = 0; done < total; done += slice_turns) {
      if (done > 0) {
        row_ = std::upper_bound(ends + row_, ends + rows_, done) - ends;
        turn_ = done - (ends[row_] - turns_[row_]);
      }
      std::int64_t const turns = std::min(slice_turns, total - done);
      for (std::size_t i = 0; i < sources.size(); ++i)
        lay_out(loop_.parameters[i], sources[i], done, turns);
      for (handed_buffer const& wanted : loop_.repeated) repeat(wanted, turns);
      if (loop_.rows) {
        fill_numbers<std::uint64_t, 0>(*loop_.rows, turns,
                                       [first = begin_](std::int64_t row) { return first + row; });
      }
      run_body(turns);
      if (has_failures(turns)) note_failures(turns);
      move_results(turns / slice_turns * slice_turns);
    }
    move_results(-(total / slice_turns * slice_turns));
    for (planned_loop::result const& result : loop_.results) make_lists(result, total);
  }

  void note_failures(std::int64_t turns) const {
    for_each_run(turns, [&](run_of_turns const& run) {
      for (std::int64_t i = 0; i < run.count; ++i) note_failure(run.row, failure_at(run.at + i));
    });
  }

  void move_results(std::int64_t turns) const {
    for (planned_loop::result const& result : loop_.results) {
      rt::argument& items = slots_[result.items];
      items.values = static_cast<char*>(items.values) + turns * width(result.items);
      if (items.validity != nullptr) items.validity += turns / 8;
    }
  }

  void make_lists(planned_loop::result const& result, std::int64_t total) const {
    rt::argument const& items = slots_[result.items];
    bool const has_nulls =
        items.validity != nullptr && first_unset(items.validity, 0, total) < total;
    rt::list next{static_cast<char const*>(items.values), 0,
                  has_nulls ? address_of_bits(items.validity) : 0};
    std::int64_t const each = width(result.items);
    std::uint64_t const bit_step = has_nulls ? 1 : 0;
    std::int64_t const* const turns = turns_;
    auto* const lists = owned<rt::list>(result.to.values);
    for (std::int64_t row = 0, rows = rows_; row < rows; ++row) {
      next.size = turns[row];
      lists[row] = next;
      next.items += next.size * each;
      next.validity += static_cast<std::uint64_t>(next.size) * bit_step;
    }
  }

  // Folding. The states lie in the results' buffers, and `active_` has the rows that take a turn.

  void gather(std::size_t index, std::int64_t turn, std::int64_t count) const {
    parameter const& wanted = loop_.parameters[index];
    if (wanted.is == parameter::kind::counter) {
      auto const* const firsts =
          wanted.source ? owned<std::int64_t>(wanted.source->values) : nullptr;
      auto* const numbers = rows_from<std::int64_t>(slots_[wanted.slot], 0);
      for (std::int64_t i = 0; i < count; ++i)
        numbers[i] = turn + (firsts != nullptr ? firsts[active_[i]] : 1);
      return;
    }
    std::int64_t const each = width(wanted.slot);
    char* const values = own_values(wanted.slot);
    std::uint8_t* const bitmap = slots_[wanted.slot].validity = own_bitmap(wanted.slot);
    std::memset(bitmap, 0xFF, bitmap_bytes(count));
    if (wanted.is == parameter::kind::state) {
      buffered_value const& state = loop_.results[index].to;
      auto const* const states = owned<char>(state.values);
      auto const* const valid = owned<std::uint8_t>(*state.validity);
      for (std::int64_t i = 0; i < count; ++i) {
        copy_value(values + i * each, states + active_[i] * each, each);
        if (valid[active_[i]] == 0) clear_bit(bitmap, i);
      }
      return;
    }
    static constexpr std::array<char, sizeof(rt::list)> zeros{};
    auto const* const lists = owned<rt::list>(wanted.source->values);
    auto const* const valid =
        wanted.source->validity ? owned<std::uint8_t>(*wanted.source->validity) : nullptr;
    for (std::int64_t i = 0; i < count; ++i) {
      rt::list const list = lists[active_[i]];
      bool const is_there = turn < list.size && (valid == nullptr || valid[active_[i]] != 0);
      copy_value(values + i * each, is_there ? list.items + turn * each : zeros.data(), each);
      if (!is_there || !is_valid_at(list, turn)) clear_bit(bitmap, i);
    }
  }

  void gather(handed_buffer const& wanted, std::int64_t count) const {
    std::int64_t const each = width(wanted.to);
    char const* const from = owned<char>(wanted.from);
    char* const to = own_values(wanted.to);
    for (std::int64_t i = 0; i < count; ++i)
      copy_value(to + i * each, from + active_[i] * each, each);
  }

  void scatter(planned_loop::result const& result, std::int64_t count) const {
    std::int64_t const each = width(result.items);
    char const* const values = own_values(result.items);
    std::uint8_t const* const bitmap = slots_[result.items].validity;
    auto* const states = owned<char>(result.to.values);
    auto* const valid = owned<std::uint8_t>(*result.to.validity);
    for (std::int64_t i = 0; i < count; ++i) {
      copy_value(states + active_[i] * each, values + i * each, each);
      valid[active_[i]] = bitmap == nullptr || test_bit(bitmap, i) ? 1 : 0;
    }
  }

  void start_state(planned_loop::result const& result, buffered_value const& initial) const {
    auto const rows = static_cast<std::size_t>(rows_);
    std::memcpy(owned<char>(result.to.values), owned<char>(initial.values),
                rows * static_cast<std::size_t>(width(result.items)));
    auto* const valid = owned<std::uint8_t>(*result.to.validity);
    if (initial.validity) {
      std::memcpy(valid, owned<std::uint8_t>(*initial.validity), rows);
    } else {
      std::memset(valid, 1, rows);
    }
    if (result.has_bitmap) slots_[result.items].validity = own_bitmap(result.items);
  }

  void fold() {
    for (std::size_t i = 0; i < loop_.results.size(); ++i)
      start_state(loop_.results[i], *loop_.parameters[i].source);
    std::int64_t* const active = active_;
    std::iota(active, active + rows_, 0);
    for (std::int64_t turn = 0, count = rows_;; ++turn) {
      std::int64_t const before = std::exchange(count, 0);
      for (std::int64_t i = 0; i < before; ++i) {
        active[count] = active[i];
        count += turns_[active[i]] > turn ? 1 : 0;
      }
      if (count == 0) return;
      for (std::size_t i = 0; i < loop_.parameters.size(); ++i) gather(i, turn, count);
      for (handed_buffer const& wanted : loop_.repeated) gather(wanted, count);
      if (loop_.rows) {
        std::transform(active, active + count, rows_from<std::int64_t>(slots_[*loop_.rows], 0),
                       [&](std::int64_t row) { return begin_ + row; });
      }
      run_body(count);
      for (planned_loop::result const& result : loop_.results) scatter(result, count);
      for (std::int64_t i = has_failures(count) ? 0 : count; i < count; ++i) {
        if (failure_at(i) == 0) continue;
        note_failure(active[i], failure_at(i));
        turns_[active[i]] = 0;
      }
    }
  }

  loop_runner& runner_;
  planned_loop const& loop_;
  std::span<rt::argument> slots_;
  std::int64_t begin_;
  std::int64_t rows_;
  std::int64_t* turns_ = nullptr;  // For each row.
  std::int64_t* active_ = nullptr;
  std::int64_t row_ = 0;
  std::int64_t turn_ = 0;
};

void loop_runner::run(planned_loop const& loop, std::int64_t begin, std::int64_t end) {
  for (; begin < end; begin += slice_turns)
    pass{*this, loop, begin, std::min(end, begin + slice_turns)}.run();
}

}  // namespace jitform::cpu
