// A block's shared memory, which remembers who used each byte since the last barrier.
// A missing barrier is then a reported race, whatever order the warps happen to run in.
#pragma once

#include "cuda_stand_in/ptx/program.hpp"

namespace ptx {

struct memory_use {
  bool writes = false;
  bool atomic = false;              ///< Atomic and volatile accesses do not race with each other.
  void const* new_value = nullptr;  ///< Threads that store equal bytes do not race either.
};

class shared_memory {
 public:
  shared_memory(program const& code, std::size_t dynamic_size);

  /// Fills it with garbage, and forgets who used it.
  void begin_block();
  void block_barrier() { block_barrier_ = ++time_; }
  void warp_barrier(unsigned warp_index) { warp_barriers_[warp_index] = ++time_; }

  /// Throws `device_model::fault` outside a variable, and on a race.
  std::byte* reach(word offset, std::size_t size, unsigned thread, memory_use use);

 private:
  /// The threads [first, last], at `time`.
  struct visit {
    std::uint64_t time = 0;
    unsigned first = 0;
    unsigned last = 0;
    bool atomic = false;
  };

  struct shadow {
    bool exists = false;
    visit read;
    visit write;
  };

  bool is_before(visit const& earlier, unsigned thread) const;
  void note(visit& latest, unsigned thread, bool atomic) const;

  std::size_t static_size_ = 0;
  std::vector<std::byte> bytes_;
  std::vector<shadow> shadows_;
  std::uint64_t time_ = 0;
  std::uint64_t block_barrier_ = 0;
  std::array<std::uint64_t, 32> warp_barriers_{};
};

}  // namespace ptx
