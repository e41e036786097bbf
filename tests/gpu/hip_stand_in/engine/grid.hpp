// Runs a kernel: one block at a time, each thread on a fiber until it must wait for others.
// When no thread can go on, that is a fault that says who waits for whom, and not a hang.
#pragma once

#include "device_model/memory.hpp"
#include "engine/host_code.hpp"
#include "engine/thread.hpp"

namespace jitform::hip_stand_in {

struct launch {
  std::shared_ptr<host_code const> code;
  kernel const* function = nullptr;
  triple grid{};
  triple block{};
  std::size_t shared_bytes = 0;
  std::vector<std::byte> arguments;
};

/// `foreign` has the variables of the device's other modules, which a pointer may lead to.
/// Throws `device_model::fault`. The caller holds the model's lock.
void run_grid(launch const& work, std::vector<variable> const& foreign,
              device_model::accessor& memory);

}  // namespace jitform::hip_stand_in
