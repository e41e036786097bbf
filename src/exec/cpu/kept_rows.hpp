// What moves between a chunk's buffers and the rows of the input, in a program with a filter.
#pragma once

#include "exec/cpu/stage_runner.hpp"

#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace jitform::cpu {

/// Calls `copy(width)`, with a constant for the usual widths, of which a copy is a few moves.
template <class Copy>
void with_width(std::int64_t width, Copy const& copy) {
  switch (width) {
    case 1: return copy(std::integral_constant<std::int64_t, 1>{});
    case 4: return copy(std::integral_constant<std::int64_t, 4>{});
    case 8: return copy(std::integral_constant<std::int64_t, 8>{});
    case 16: return copy(std::integral_constant<std::int64_t, 16>{});
    case 24: return copy(std::integral_constant<std::int64_t, 24>{});
    default: return copy(width);
  }
}

/// Fills the stage's `packed` buffers in `slots` from these rows. `listed` is their numbers, or
/// null if they have not been listed.
void pack_columns(stage_job const& job, std::span<rt::argument> slots, jitform::selection rows,
                  std::int64_t const* listed);
/// The same for any stage, from at least one row in any order.
void pack_listed_rows(plan const& steps, stage const& work, std::span<rt::argument> slots,
                      std::span<std::int64_t const> listed);

/// The rows of a first stage stay where they are, so its kernels can write the buffer that lasts.
inline bool is_written_in_place(stage_job const& job, handed_buffer handed) noexcept {
  return job.selected == nullptr && !job.run.steps.slots[handed.to].is_text;
}

/// Stores the rest of what the stage `hands_on`, for those of these rows of its domain that its
/// mask keeps. `listed` is their rows of the input, or null if those are the same. `kept` takes the
/// memory of text.
void hand_on(stage_job const& job, std::span<rt::argument const> slots, std::int64_t begin,
             std::int64_t end, std::int64_t const* listed, std::vector<buffer>& kept);

}  // namespace jitform::cpu
