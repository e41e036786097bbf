#include "exec/cpu/loop_runner.hpp"

#include "exec/cpu/kept_rows.hpp"
#include "exec/cpu/loop_pass.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace jitform::cpu {
namespace {

constexpr std::int64_t alignment = 64;
constexpr std::int64_t bitmap_room = slice_turns / 8 + alignment;

// Of one of the body's buffers, which has a bitmap after it.
constexpr std::int64_t room_for(std::int64_t width) {
  return ((slice_turns + turns_at_once) * width + alignment - 1) / alignment * alignment +
         bitmap_room;
}

// A fold's results are such buffers too.
void for_each_buffer(planned_loop const& loop, auto const& visit) {
  for (std::size_t const slot : loop.body->buffers) visit(slot);
  for (std::size_t i = 0; loop.folds && i < loop.results.size(); ++i) visit(loop.results[i].items);
}

}  // namespace

void loop_runner::run(planned_loop const& loop, std::int64_t begin, std::int64_t end) {
  for (; begin < end; begin += slice_turns)
    (loop.folds ? fold : tabulate)({*this, loop, begin, std::min(end, begin + slice_turns)});
}

loop_pass::loop_pass(loop_runner& runner, planned_loop const& planned, std::int64_t first,
                     std::int64_t end)
    : loop{planned}, slots{runner.slots_}, begin{first}, rows{end - first}, runner_{runner} {
  place_buffers();
  ++runner_.depth_;
  count_turns();
  for (planned_loop::result const& result : loop.results) {
    if (result.to.failures) std::fill_n(owned<std::uint32_t>(result.to.failures), rows, 0);
  }
}

void loop_pass::place_buffers() {
  constexpr std::int64_t room_for_starts = room_for(sizeof(std::int64_t));
  std::vector<buffer>& memory = runner_.memory_;
  std::int64_t bytes = room_for_starts;
  for_each_buffer(loop, [&](std::size_t slot) { bytes += room_for(width(slot)); });
  if (memory.size() == runner_.depth_) memory.emplace_back();
  buffer& own = memory[runner_.depth_];
  if (std::cmp_less(own.size(), bytes)) own = buffer{static_cast<std::size_t>(bytes)};
  starts = {own.as<std::int64_t>(), static_cast<std::size_t>(rows + 1)};
  char* next = own.as<char>() + room_for_starts;
  for_each_buffer(loop, [&](std::size_t slot) {
    slots[slot] = {.values = next, .bytes = next};
    next += room_for(width(slot));
  });
}

// A row takes no turn if its size is null or has failed, or if nothing needs its results.
void loop_pass::count_turns() const {
  std::array<std::uint8_t, slice_turns> takes;
  auto const count = static_cast<std::size_t>(rows);
  std::fill_n(takes.begin(), count, 1);
  for (std::optional<std::size_t> const& slot : {loop.size.validity, loop.guard}) {
    auto const* const holds = owned<std::uint8_t>(slot);
    for (std::size_t row = 0; holds != nullptr && row < count; ++row) takes[row] &= holds[row];
  }
  auto const* const failures = owned<std::uint32_t>(loop.size.failures);
  for (std::size_t row = 0; failures != nullptr && row < count; ++row)
    takes[row] &= static_cast<std::uint8_t>(failures[row] == 0);
  place_turns(owned<std::int64_t>(loop.size.values), takes.data(), starts);
}

std::uint8_t* loop_pass::own_bitmap(std::size_t slot) const {
  return own_values<std::uint8_t>(slot) + room_for(width(slot)) - bitmap_room;
}

void loop_pass::show(std::size_t slot, void const* values, std::uint8_t const* validity,
                     std::int64_t offset) const {
  slots[slot] = {.values = const_cast<void*>(values),
                 .validity = const_cast<std::uint8_t*>(validity),
                 .offset = offset,
                 .bytes = slots[slot].bytes};
}

char* loop_pass::take_scratch(std::int64_t bytes) const {
  arena& scratch = runner_.scratch_;
  bytes += std::int64_t{sizeof(std::uint64_t)};
  if (scratch.end - scratch.next < bytes + alignment && !scratch.refill(scratch, bytes + alignment))
    scratch.check();
  char* const start =
      scratch.next + (-reinterpret_cast<std::uintptr_t>(scratch.next) & (alignment - 1));
  scratch.next = start + bytes;
  return start;
}

char* loop_pass::take_items(planned_loop::result const& result, std::int64_t count) const {
  count = std::min(count, most_turns);
  for (std::size_t i = 0; loop.fills_output && i < runner_.outputs_.size(); ++i) {
    if (char* const room = runner_.outputs_[i].room_for(result.items, begin, begin + rows, count))
      return room;
  }
  return take_scratch(count * width(result.items));
}

void loop_pass::pack_columns(std::span<std::int64_t const> positions) const {
  pack_listed_rows(runner_.run_.steps, *loop.body, slots, positions);
}

void loop_pass::run_body(std::int64_t turns) const {
  run_state& run = runner_.run_;
  stage const& body = *loop.body;
  rt::launch const launch{.arguments = slots.data(),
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

bool loop_pass::has_failures(std::int64_t turns) const {
  return std::ranges::any_of(loop.results, [&](planned_loop::result const& result) {
    if (!result.failures) return false;
    auto const* const codes = rows_from<std::uint32_t>(slots[*result.failures], 0);
    return codes[0] != 0 || !std::equal(codes + 1, codes + turns, codes);
  });
}

bool loop_pass::note_failure(std::int64_t at, std::int64_t row) const {
  std::uint32_t code = 0;
  for (planned_loop::result const& result : loop.results) {
    if (code == 0 && result.failures)
      code = rows_from<std::uint32_t>(slots[*result.failures], 0)[at];
  }
  if (code == 0) return false;
  for (planned_loop::result const& result : loop.results) {
    std::uint32_t& first = owned<std::uint32_t>(result.to.failures)[row];
    if (first == 0) first = code;
  }
  return true;
}

}  // namespace jitform::cpu
