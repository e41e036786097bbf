// What the driver and a machine share during one run.
#pragma once

#include "columns/memory_account.hpp"
#include "exec/executable.hpp"
#include "exec/run_budget.hpp"
#include "exec/stack_array.hpp"
#include "types/stop.hpp"

#include <exception>
#include <optional>
#include <span>

namespace jitform {

/// While it lives, the stop that a run's options ask for is this thread's. Options that ask for
/// none leave the thread's as it is.
class run_stop {
 public:
  explicit run_stop(run_options const& options) {
    if (options.stop.stop_possible() || options.timeout) begin(options);
  }

 private:
  // Inlined, GCC 12 takes the empty optional's contents for uninitialised values that are read.
  [[gnu::noinline]] void begin(run_options const& options) {
    scope_.emplace(own_.emplace(options.stop, options.timeout));
  }

  std::optional<stop_condition> own_;
  std::optional<stop_scope> scope_;
};

/// The same for the host's memory. At its end it tells what was used.
class run_memory {
 public:
  run_memory(run_options const& options, bool is_on_host)
      : account_{.allocator = is_on_host ? options.allocator : nullptr}, usage_{options.usage} {
    if (account_.allocator != nullptr || usage_ != nullptr) scope_.emplace(&account_);
  }
  run_memory(run_memory const&) = delete;
  run_memory& operator=(run_memory const&) = delete;
  ~run_memory() {
    if (usage_ != nullptr) *usage_ = {.peak_bytes = account_.peak, .result_bytes = account_.held};
  }

 private:
  memory_account account_;
  run_usage* usage_;
  std::optional<memory_scope> scope_;
};

struct run_state {
  run_state(executable const& runnable, std::span<column_view const> given,
            run_options const& settings)
      : program{runnable},
        steps{runnable.steps},
        arguments{given},
        options{settings},
        own_stop{settings},
        own_memory{settings, runnable.is_on_host},
        stop{current_stop()},
        budget{runnable.run_bytes, given},
        slots{steps.slots.size()} {}

  executable const& program;
  plan const& steps;
  std::span<column_view const> arguments;  ///< The caller's, and then any decoded ones.
  run_options const& options;
  run_stop own_stop;
  run_memory own_memory;
  stop_condition const& stop;
  run_budget budget;
  stack_array<rt::argument> slots;  ///< On the host. The addresses in them are the machine's.
};

/// Why a stage ended early, if it did. The rows before `fault.row`, a row of the input, are
/// complete.
struct stage_failure {
  rt::fault fault{};
  std::exception_ptr limit{};  ///< The `limit` error that this row met, in place of a fault.

  explicit operator bool() const noexcept { return fault.code != 0 || limit != nullptr; }
};

/// Where kernels write one output.
struct output_place {
  void* values = nullptr;  ///< For an output with supplied offsets, its bytes.
  std::uint8_t* validity = nullptr;
};

inline bool keeps_buffers(stage const& work) noexcept {
  return work.keeps_buffers || work.over == domain::once || work.over == domain::dictionary;
}

}  // namespace jitform
