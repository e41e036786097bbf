// A device's memory that counts toward the run's limit for as long as it is held.
#pragma once

#include "exec/gpu/run_context.hpp"

#include <cstdint>
#include <vector>

namespace jitform::gpu {

class counted_memory {
 public:
  explicit counted_memory(run_context const& run) noexcept : run_{run} {}
  counted_memory(counted_memory const&) = delete;
  counted_memory& operator=(counted_memory const&) = delete;
  ~counted_memory() { free(); }

  /// Uninitialised.
  template <class T = char>
  T* allocate(std::int64_t count, std::int64_t each = sizeof(T)) {
    run_.state.budget.take(count, each);
    bytes_ += count * each;
    return static_cast<T*>(blocks_.emplace_back(run_.work.allocate(count * each)).get());
  }
  std::uint8_t* allocate_bits(std::int64_t count) {
    return allocate<std::uint8_t>((count + 7) / 8);
  }

  /// The work that has been queued may still use it.
  void free() noexcept {
    blocks_.clear();
    run_.state.budget.give_back(bytes_);
    bytes_ = 0;
  }
  /// Leaves all that has been allocated to the run, until that ends.
  void keep() {
    for (memory const& block : blocks_) run_.work.hold(block);
    blocks_.clear();
    bytes_ = 0;
  }

 private:
  run_context const& run_;
  std::vector<memory> blocks_;
  std::int64_t bytes_ = 0;
};

}  // namespace jitform::gpu
