// The vendor's library for matrix products, which can use tensor cores. It is opened at run time.
#pragma once

#include "backend/gpu/device.hpp"
#include "backend/gpu/gemm_calls.hpp"

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

namespace jitform::gpu {

/// `count` products of `height` x `depth` and `depth` x `width`. The sums are float32, or float64
/// for terms that are. Each kind of matrix lies by row, one matrix after another.
struct gemm_problem {
  gemm_type terms = gemm_type::f32;
  std::int64_t count = 1;
  std::int64_t height = 0;
  std::int64_t width = 0;
  std::int64_t depth = 0;
  bool has_rhs_by_column = false;  ///< It then lies as `width` x `depth`.
  /// From the start of one row to the next, in elements.
  std::int64_t lhs_pitch = 0;
  std::int64_t rhs_pitch = 0;
  std::int64_t sums_pitch = 0;
};

class gemm_library {
 public:
  /// One problem, with the algorithm that the library chose for it.
  struct prepared {
    std::shared_ptr<void> operation;
    std::shared_ptr<void> lhs;
    std::shared_ptr<void> rhs;
    std::shared_ptr<void> sums;
    gemm_algorithm algorithm;
    std::int64_t workspace_bytes = 0;
  };

  /// Each is aligned to `gemm_alignment`.
  struct addresses {
    void* lhs;
    void* rhs;
    void* sums;
    void* workspace;
  };

  /// It lives until the process ends. Null if it is not installed, or does not serve the device.
  static gemm_library const* of(device const& on);

  std::string_view name() const noexcept { return dialect_.name; }

  // For these two the device must be current.

  /// Nothing if the library has no algorithm for the problem.
  std::optional<prepared> prepare(gemm_problem const& problem) const;
  void queue(prepared const& product, addresses const& places, gemm_type terms,
             device_stream stream) const;

 private:
  explicit gemm_library(device const& on);

  void check(int status, std::string_view doing) const;
  std::shared_ptr<void> layout(gemm_type type, std::int64_t rows, std::int64_t columns,
                               std::int64_t pitch, std::int64_t count) const;

  gemm_dialect const& dialect_;
  void* handle_ = nullptr;
  // hipBLASLt does not promise that threads may share a handle.
  mutable std::mutex mutex_;

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define JITFORM_GEMM_MEMBER(name, symbol, parameters) int(*name##_) parameters = nullptr;
  JITFORM_GEMM_CALLS(JITFORM_GEMM_MEMBER)
#undef JITFORM_GEMM_MEMBER
};

}  // namespace jitform::gpu
