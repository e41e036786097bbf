// A loop that makes lists. The turns of all its rows are laid end to end, and where the items that
// they read lie so too, as in a plain column or after another loop, nothing is copied.
#include "exec/cpu/loop_pass.hpp"

#include "columns/bitmap.hpp"
#include "columns/selection.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace jitform::cpu {
namespace {

using parameter = planned_loop::parameter;

class tabulator {
 public:
  explicit tabulator(loop_pass const& pass)
      : pass_{pass}, loop_{pass.loop}, slots_{pass.slots}, total_{pass.starts.back()} {}

  void run() {
    for (planned_loop::result const& result : loop_.results) place_items(result);
    if (total_ > 0) take_turns();
    if (loop_.filters) keep_passing();
    for (planned_loop::result const& result : lists_made_by(loop_)) {
      rt::argument& items = slots_[result.items];
      if (items.validity != nullptr && first_unset(items.validity, 0, total_) == total_)
        items.validity = nullptr;
      if (!loop_.fills_output) make_lists(result);
    }
    if (loop_.fills_output) {
      std::ranges::copy(pass_.starts.subspan(1),
                        pass_.owned<std::int64_t>(loop_.results.front().to.values));
    }
  }

 private:
  // Where a parameter's values for all turns are, if they follow each other.
  struct whole_source {
    std::optional<rt::list> items;
    std::optional<std::int64_t> first;  // Of a counter.
  };

  std::uint8_t* take_bits(std::int64_t count) const {
    return reinterpret_cast<std::uint8_t*>(pass_.take_scratch((count + 63) / 64 * 8));
  }

  void place_items(planned_loop::result const& result) const {
    std::int64_t const bytes = std::min(total_, most_turns) * pass_.width(result.items);
    slots_[result.items] = {
        .values = loop_.filters ? pass_.take_scratch(bytes) : pass_.take_items(result, total_),
        .validity = result.has_bitmap ? take_bits(total_) : nullptr};
  }

  void take_turns() const {
    std::vector<whole_source> sources;
    sources.reserve(loop_.parameters.size());
    for (parameter const& wanted : loop_.parameters) sources.push_back(source_of(wanted));
    std::vector<handed_buffer> varying = loop_.repeated;
    std::erase_if(varying, [&](handed_buffer const& wanted) { return repeat_if_even(wanted); });

    turn_starts const starts = pass_.starts;
    for (turn_slice slice{starts.data(), 0, 0, 0}; slice.first < total_;
         slice.first += slice_turns) {
      slice.row = std::ranges::upper_bound(starts, slice.first) - starts.begin() - 1;
      slice.count = std::min(slice_turns, total_ - slice.first);
      for (std::size_t i = 0; i < sources.size(); ++i)
        lay_out(loop_.parameters[i], sources[i], slice);
      for (auto const& [from, to] : varying)
        repeat_values(slice, pass_.owned<char>(from), pass_.width(to), pass_.own_values(to));
      if (loop_.rows) number_rows(slice, pass_.begin, pass_.own_values<std::int64_t>(*loop_.rows));
      pass_.run_body(slice.count);
      if (pass_.has_failures(slice.count)) note_failures(slice);
      move_results(slice.count / slice_turns * slice_turns);
    }
    move_results(-(total_ / slice_turns * slice_turns));
  }

  whole_source source_of(parameter const& wanted) const {
    if (wanted.is == parameter::kind::item) return {.items = all_items_of(wanted)};
    if (!wanted.source) return {};
    return {.first = first_of_all(pass_.starts, pass_.firsts_of(wanted))};
  }

  std::optional<rt::list> all_items_of(parameter const& wanted) const {
    auto const* const lists = pass_.owned<rt::list>(wanted.source->values);
    auto const* const valid = pass_.owned<std::uint8_t>(wanted.source->validity);
    turn_starts const starts = pass_.starts;
    auto const each = static_cast<std::uint64_t>(pass_.width(wanted.slot));
    rt::list const first = lists[std::ranges::upper_bound(starts, 0) - starts.begin() - 1];
    std::uint64_t const has_bits = first.validity != 0 ? ~std::uint64_t{0} : 0;
    auto const items = reinterpret_cast<std::uintptr_t>(first.items);
    for (std::size_t row = 0; row + 1 < starts.size(); ++row) {
      auto const start = static_cast<std::uint64_t>(starts[row]);
      std::int64_t const count = starts[row + 1] - starts[row];
      std::uint64_t const apart =
          (reinterpret_cast<std::uintptr_t>(lists[row].items) ^ (items + start * each)) |
          (lists[row].validity ^ (first.validity + (start & has_bits))) |
          static_cast<std::uint64_t>(lists[row].size - count) >> 63 |
          (valid != nullptr ? valid[row] ^ 1U : 0);
      if ((apart & static_cast<std::uint64_t>(-count >> 63)) != 0) return std::nullopt;
    }
    return first;
  }

  // Flags and failures are mostly the same in all rows, and then one slice of them serves all.
  bool repeat_if_even(handed_buffer const& wanted) const {
    auto const* const values = pass_.owned<char>(wanted.from);
    std::int64_t const each = pass_.width(wanted.to);
    if (std::memcmp(values, values + each, static_cast<std::size_t>((pass_.rows - 1) * each)) != 0)
      return false;
    std::int64_t const one_row[] = {0, slice_turns};
    repeat_values({one_row, 0, 0, std::min(slice_turns, total_)}, values, each,
                  pass_.own_values(wanted.to));
    return true;
  }

  void lay_out(parameter const& wanted, whole_source const& source, turn_slice slice) const {
    if (wanted.is == parameter::kind::counter) {
      lay_out_counter(wanted, source.first, slice);
    } else if (source.items) {
      auto const [bitmap, offset] = validity_of(*source.items);
      pass_.show(wanted.slot,
                 source.items->items + (slice.first - offset) * pass_.width(wanted.slot),
                 bitmap != nullptr ? bitmap + slice.first / 8 : nullptr, offset);
    } else {
      copy_items(wanted, slice);
    }
  }

  void lay_out_counter(parameter const& wanted, std::optional<std::int64_t> first,
                       turn_slice slice) const {
    std::span const numbers{pass_.own_values<std::int64_t>(wanted.slot),
                            static_cast<std::size_t>(slice.count)};
    if (!first) {
      number_turns(slice, pass_.firsts_of(wanted), numbers.data());
      if (wanted.source) pass_.pack_columns(numbers);
      return;
    }
    std::int64_t const position = *first + slice.first;
    if (wanted.is_read) count_from(position, numbers);
    for (packed_column const& packed : loop_.body->packed) {
      rt::argument const& column = slots_[packed.column];
      pass_.show(packed.to, column.values, column.validity, column.offset + position);
    }
  }

  void copy_items(parameter const& wanted, turn_slice slice) const {
    auto const* const lists = pass_.owned<rt::list>(wanted.source->values);
    auto const* const valid = pass_.owned<std::uint8_t>(wanted.source->validity);
    std::int64_t const each = pass_.width(wanted.slot);
    char* const values = pass_.own_values(wanted.slot);
    std::uint8_t* const bitmap = pass_.own_bitmap(wanted.slot);
    std::memset(bitmap, 0xFF, bitmap_bytes(slice.count));
    for_each_run(slice, [&](run_of_turns const& run) {
      rt::list const list = valid == nullptr || valid[run.row] != 0 ? lists[run.row] : rt::list{};
      std::int64_t const there = std::clamp<std::int64_t>(list.size - run.turn, 0, run.count);
      if (there > 0) move_items(values + run.at * each, list.items + run.turn * each, there, each);
      for (std::int64_t i = list.validity != 0 ? 0 : there; i < run.count; ++i) {
        if (i >= there)
          std::memset(values + (run.at + i) * each, 0, static_cast<std::size_t>(each));
        if (i >= there || !is_valid_at(list, run.turn + i)) clear_bit(bitmap, run.at + i);
      }
    });
    slots_[wanted.slot].validity = bitmap;
  }

  void note_failures(turn_slice slice) const {
    for_each_run(slice, [&](run_of_turns const& run) {
      for (std::int64_t i = 0; i < run.count; ++i) pass_.note_failure(run.at + i, run.row);
    });
  }

  void move_results(std::int64_t turns) const {
    for (planned_loop::result const& result : loop_.results) {
      rt::argument& items = slots_[result.items];
      items.values = static_cast<char*>(items.values) + turns * pass_.width(result.items);
      if (items.validity != nullptr) items.validity += turns / 8;
    }
  }

  void keep_passing() {
    std::uint8_t const* const mask = slots_[loop_.results.back().items].validity;
    keep_turns(pass_.starts, mask);
    jitform::selection const turns{mask, total_, pass_.starts.back()};
    for (planned_loop::result const& result : lists_made_by(loop_)) {
      rt::argument const all = slots_[result.items];
      rt::argument kept{.values = pass_.take_items(result, turns.kept)};
      copy_kept_values(turns, static_cast<std::byte const*>(all.values), pass_.width(result.items),
                       static_cast<std::byte*>(kept.values));
      if (all.validity != nullptr && first_unset(all.validity, 0, total_) < total_) {
        kept.validity = take_bits(turns.kept);
        copy_kept_bits(turns, all.validity, 0, reinterpret_cast<std::uint64_t*>(kept.validity));
      }
      slots_[result.items] = kept;
    }
    total_ = turns.kept;
  }

  void make_lists(planned_loop::result const& result) const {
    rt::argument const& items = slots_[result.items];
    cut_into_lists(
        {static_cast<char const*>(items.values), total_, address_of_bits(items.validity)},
        pass_.width(result.items), pass_.starts.subspan(1),
        pass_.owned<rt::list>(result.to.values));
  }

  loop_pass const& pass_;
  planned_loop const& loop_;
  std::span<rt::argument> slots_;
  std::int64_t total_;
};

}  // namespace

void tabulate(loop_pass const& pass) { tabulator{pass}.run(); }

}  // namespace jitform::cpu
