// What a program keeps on its GPU, and the two ways to run it. They share the driver with their
// namesakes for the CPU.
#pragma once

#include "backend/gpu/gemm_library.hpp"
#include "exec/executable.hpp"
#include "exec/gpu/list_support.hpp"
#include "exec/gpu/support.hpp"

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

namespace jitform::gpu {

/// A run that does not wait holds it until the device is done.
struct loaded_plan : std::enable_shared_from_this<loaded_plan> {
  /// `launches` is null for a plan that has none, and `for_lists` unless `needs_list_support`.
  loaded_plan(device& target, plan const& steps, std::shared_ptr<module const> launches,
              std::shared_ptr<module const> shared, std::shared_ptr<module const> for_lists,
              lowering wanted);

  device& on;
  std::shared_ptr<module const> code;
  std::shared_ptr<module const> support_code;
  support_kernels kernels;
  std::optional<list_kernels> lists;
  gemm_library const* gemm;      ///< Null where our own kernels do all products.
  std::vector<memory> prepared;  ///< By slot.
  /// By a stage's first kernel: the scratch that it last used, so that the next run guesses well.
  mutable std::vector<std::atomic<std::int64_t>> scratch_used;
};

/// Whether a filter on a GPU can carry a column of this type.
bool can_gather(data_type const& type);

/// The results are on the device if any argument is, and otherwise on the host.
table run(executable const& program, loaded_plan const& loaded,
          std::span<column_view const> arguments, run_options const& options,
          slot_observer const& observe = {});

std::int64_t run_into(executable const& program, loaded_plan const& loaded,
                      std::span<column_view const> arguments,
                      std::span<mutable_column_view const> outputs, run_options const& options,
                      slot_observer const& observe = {});

}  // namespace jitform::gpu
