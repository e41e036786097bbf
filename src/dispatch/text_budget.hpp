// Bounds the text that one run makes. Everything else that it allocates is in proportion to its
// arguments, but `repeat('x', 2000000000)` is not.
#pragma once

#include "types/fail.hpp"

#include <atomic>
#include <cstdint>

namespace jitform {

class text_budget {
 public:
  explicit text_budget(std::int64_t bytes) noexcept : limit_{bytes} {}

  /// A `limit` error if there are not so many left.
  void take(std::int64_t bytes) {
    if (bytes < 0 || bytes > limit_ || taken_.fetch_add(bytes) > limit_ - bytes) refuse();
  }
  [[noreturn]] void refuse() const {
    fail(error_code::limit,
         "the run makes more than {} bytes of text. Use smaller batches, or raise "
         "program_options.limits.run_bytes",
         limit_);
  }
  void give_back(std::int64_t bytes) noexcept { taken_ -= bytes; }

 private:
  std::int64_t limit_;
  std::atomic<std::int64_t> taken_{0};
};

}  // namespace jitform
