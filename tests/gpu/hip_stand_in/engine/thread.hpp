// What a running GPU thread can ask for: its place, memory, and a meeting with other threads.
// A function here that finds a fault does not return: the whole launch ends with it.
#pragma once

#include "engine/shared_memory.hpp"

#include <array>
#include <cstdint>

namespace jitform::hip_stand_in {

using triple = std::array<std::uint32_t, 3>;

struct thread_place {
  triple index{};
  triple block{};
  std::uint32_t lane = 0;
  std::uint32_t wave_size = 0;
  void const* dispatch_packet = nullptr;
  void const* implicit_arguments = nullptr;
};

thread_place const& this_thread();

/// Where the bytes at a device's address really are.
void* reach(std::uintptr_t address, std::size_t size, std::size_t alignment, touch how);

struct wave_values {
  std::uint64_t present = 0;  ///< A bit for each lane that exists and has not returned.
  std::uint64_t nonzero = 0;
  std::array<std::uint64_t, 64> of_lane{};
};

/// Waits until each lane that is present has brought a value to `site`.
wave_values const& meet_wave(void const* site, std::uint64_t value);
/// Waits until each thread of the block is at `site`.
void meet_block(void const* site);

enum class defect : std::uint8_t {
  trap,
  unreachable,
  division_by_zero,
  division_overflow,
  absent_lane,
};

void stop_if(bool found, defect what);

}  // namespace jitform::hip_stand_in
