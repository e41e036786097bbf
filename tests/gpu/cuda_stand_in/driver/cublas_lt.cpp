// cuBLASLt, with the numbers of cublasLt.h and cublas_api.h.
#include "cuda_stand_in/driver/entry.hpp"
#include "device_model/gemm.hpp"

#include <bit>

namespace {

constexpr device_model::gemm::vendor nvidia{
    .invalid_value = 7,
    .compute_32f = 68,
    .compute_64f = 70,
    .desc_transa = 3,
    .desc_transb = 4,
    .op_n = 0,
    .op_t = 1,
    .layout_batch_count = 5,
    .layout_strided_batch_offset = 6,
    .algorithm_bytes = 64,
    .stream_of = [](void* stream) {
      return cuda_stand_in::stream_of(std::bit_cast<CUstream>(stream));
    }};

}  // namespace

STAND_IN_GEMM_LIBRARY(cublasLt, nvidia)  // NOLINT(readability-identifier-naming)
