// hipBLASLt, with the numbers of hipblaslt.h and hipblas-common.h.
#include "api/entry.hpp"
#include "device_model/gemm.hpp"

#include <bit>

namespace {

constexpr device_model::gemm::vendor amd{
    .invalid_value = 3,
    .compute_32f = 2,
    .compute_64f = 7,
    .desc_transa = 0,
    .desc_transb = 1,
    .op_n = 111,
    .op_t = 112,
    .layout_batch_count = 0,
    .layout_strided_batch_offset = 1,
    .algorithm_bytes = 24,
    .stream_of = [](void* stream) {
      return jitform::hip_stand_in::resolve_for_work(std::bit_cast<hipStream_t>(stream));
    }};

}  // namespace

STAND_IN_GEMM_LIBRARY(hipblasLt, amd)  // NOLINT(readability-identifier-naming)
