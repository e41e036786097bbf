// A run's arguments, wherever they lie: checks them, and shows them to the device's kernels.
#pragma once

#include "exec/gpu/loaded_plan.hpp"
#include "exec/run_state.hpp"

#include <map>
#include <span>
#include <vector>

namespace jitform::gpu {

class run_arguments {
 public:
  run_arguments(run_state& run, support const& kernels, queue& work)
      : run_{run},
        kernels_{kernels},
        work_{work},
        resident_{run.arguments.begin(), run.arguments.end()} {}

  /// Orders the queue after the arguments, holds them to the specs, and returns the number of rows.
  std::int64_t check();
  /// Afterwards, the supplied offsets, on the host.
  std::span<column_view const> offsets() const noexcept { return offsets_; }

  /// A column where kernels can read it: itself, or a copy if it is on the host or at an address
  /// that a GPU cannot load from.
  column_view resident(column_view const& column);
  /// The same for an input, which is copied only once.
  column_view const& resident(std::size_t input);
  /// The input, or the field of one, that an output is. It may be on the host.
  column_view passed(planned_output const& output);
  column_view resident(planned_output const& output);
  /// As `argument_of`, with the addresses of a view's data buffers on the device too.
  rt::argument argument_for(column_view const& column);

  /// Fills the slots of inputs and prepared data, and clears the rest. It leaves to `set_slot`
  /// those of a dictionary whose unused entries the driver will drop.
  void fill_slots(loaded_plan const& loaded);
  void set_slot(std::size_t slot, column_view const& column);
  /// An input's slot as the host can read it, in a column that is added to `copies`.
  rt::argument host_slot(std::size_t slot, std::vector<column_view>& copies);

 private:
  rt::argument input_argument(slot const& used);

  run_state& run_;
  support const& kernels_;
  queue& work_;
  std::vector<column_view> resident_;
  std::vector<column_view> offsets_;
  std::map<std::size_t, column_view> stand_ins_;  // By slot.
};

/// Whether a GPU can load and store values of `width` bytes at this address.
bool is_aligned(void const* address, std::int64_t width) noexcept;

}  // namespace jitform::gpu
