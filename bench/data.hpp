// The columns that the benchmarks run on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <random>
#include <span>

namespace jitform::bench {

/// Doubles in [0, 1), aligned to 64 bytes as Arrow's allocators align them.
class doubles {
 public:
  doubles(std::int64_t rows, unsigned seed)
      : size_{static_cast<std::size_t>(rows)},
        values_{static_cast<double*>(std::aligned_alloc(64, (size_ + 7) / 8 * 64)), std::free} {
    std::mt19937_64 random{seed};
    for (double& value : span()) value = std::uniform_real_distribution{}(random);
  }

  std::span<double> span() const { return {values_.get(), size_}; }

 private:
  std::size_t size_;
  std::unique_ptr<double, void (*)(void*)> values_;
};

}  // namespace jitform::bench
