// What the stages of one run on a GPU share.
#pragma once

#include "exec/gpu/loaded_plan.hpp"
#include "exec/run_state.hpp"

namespace jitform::gpu {

struct run_context {
  run_state& state;
  loaded_plan const& loaded;
  queue& work;
  support const& kernels;

  /// Only for a plan that `needs_list_support`.
  list_support lists() const { return {loaded.lists.value(), kernels, work}; }
};

}  // namespace jitform::gpu
