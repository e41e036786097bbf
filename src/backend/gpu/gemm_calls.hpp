// The functions of cuBLASLt and hipBLASLt, which are twins but for their numbers.
#pragma once

#include <cstddef>
#include <cstdint>

// Each row: our name, the symbol after `cublasLt` or `hipblasLt`, and the parameters. All return a
// status.
// clang-format off
#define JITFORM_GEMM_CALLS(row)                                                                     \
  row(create, Create, (void**))                                                                     \
  row(create_operation, MatmulDescCreate, (void**, int, int))                                       \
  row(set_operation, MatmulDescSetAttribute, (void*, int, void const*, std::size_t))                \
  row(destroy_operation, MatmulDescDestroy, (void*))                                                \
  row(create_layout, MatrixLayoutCreate, (void**, int, std::uint64_t, std::uint64_t, std::int64_t)) \
  row(set_layout, MatrixLayoutSetAttribute, (void*, int, void const*, std::size_t))                 \
  row(destroy_layout, MatrixLayoutDestroy, (void*))                                                 \
  row(create_preference, MatmulPreferenceCreate, (void**))                                          \
  row(set_preference, MatmulPreferenceSetAttribute, (void*, int, void const*, std::size_t))         \
  row(destroy_preference, MatmulPreferenceDestroy, (void*))                                         \
  row(find_algorithm, MatmulAlgoGetHeuristic,                                                       \
      (void*, void*, void*, void*, void*, void*, void*, int, void*, int*))                          \
  row(multiply, Matmul,                                                                             \
      (void*, void*, void const*, void const*, void*, void const*, void*, void const*, void const*, \
       void*, void*, void*, void const*, void*, std::size_t, void*))
// clang-format on

namespace jitform::gpu {

/// Both vendors use these numbers.
enum class gemm_type : std::uint8_t { f32 = 0, f64 = 1, f16 = 2, bf16 = 14 };
inline constexpr int preference_workspace_bytes = 1;

/// Of every matrix and of the workspace. It is what cuBLASLt's search for an algorithm assumes.
inline constexpr std::uintptr_t gemm_alignment = 256;

/// Room for either library's result of a search, which starts with the algorithm.
struct gemm_algorithm {
  std::uint64_t words[16]{};
};

struct gemm_dialect {
  char const* name;
  char const* prefix;  ///< Of the symbols.
  int compute_f32;
  int compute_f64;
  int operation_transposes_a;
  std::int32_t transposed;
  int layout_batch_count;
  int layout_batch_stride;
  int status_not_supported;
  std::size_t workspace_word;  ///< In a `gemm_algorithm`: the bytes that it needs.
};

inline constexpr gemm_dialect cublas_lt{.name = "cuBLASLt",
                                        .prefix = "cublasLt",
                                        .compute_f32 = 68,
                                        .compute_f64 = 70,
                                        .operation_transposes_a = 3,
                                        .transposed = 1,
                                        .layout_batch_count = 5,
                                        .layout_batch_stride = 6,
                                        .status_not_supported = 15,
                                        .workspace_word = 8};

inline constexpr gemm_dialect hipblas_lt{.name = "hipBLASLt",
                                         .prefix = "hipblasLt",
                                         .compute_f32 = 2,
                                         .compute_f64 = 7,
                                         .operation_transposes_a = 0,
                                         .transposed = 112,
                                         .layout_batch_count = 0,
                                         .layout_batch_stride = 1,
                                         .status_not_supported = 7,
                                         .workspace_word = 3};

}  // namespace jitform::gpu
