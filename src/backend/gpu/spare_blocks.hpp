// Large blocks of a device's memory that wait to be used again. HIP's pool gives all its free
// memory back whenever more of it is free than in use, whatever it was told to keep, so each run
// would pay to map its buffers anew.
#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <optional>

namespace jitform::gpu {

/// Any number of threads may use it.
class spare_blocks {
 public:
  struct block {
    void* memory = nullptr;
    std::size_t bytes = 0;
    std::shared_ptr<void> idle;  ///< An event that follows the last work on it.
  };

  /// Smaller blocks are left to the pool.
  static constexpr std::size_t least_bytes = std::size_t{1} << 20;

  /// At most an eighth more, so that batches of about one size share their blocks.
  static std::size_t rounded(std::size_t bytes) noexcept;

  void add(block freed);
  /// The newest of exactly that size.
  std::optional<block> take(std::size_t bytes);
  /// Takes the oldest, until no more than `bytes` are left.
  std::list<block> take_beyond(std::size_t bytes);

 private:
  std::mutex mutex_;
  std::list<block> blocks_;  // The newest first.
  std::size_t bytes_ = 0;
};

}  // namespace jitform::gpu
