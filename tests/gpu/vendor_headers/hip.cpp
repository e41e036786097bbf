#include <hip/hip_runtime_api.h>
#include <hip/library_types.h>
#include <hipblas-common/hipblas-common.h>

#include <cstddef>

#include "backend/gpu/driver_calls.hpp"
#include "backend/gpu/gemm_calls.hpp"
#include "backend/hip/hip_calls.hpp"
#include "compiler/gpu_compiler_calls.hpp"
#include "same_abi.hpp"

// C++ sees a template of that name too.
hipError_t (&allocate_from_pool)(void**, size_t, hipMemPool_t,
                                 hipStream_t) = hipMallocFromPoolAsync;
#define hipMallocFromPoolAsync allocate_from_pool

#define OWN(name, symbol, parameters) JITFORM_MATCHES(symbol, parameters)
#define TWIN(name, cuda, hip, parameters) JITFORM_MATCHES(hip, parameters)
JITFORM_DRIVER_CALLS(TWIN)
JITFORM_HIP_CALLS(OWN)

using namespace jitform::gpu;
using properties = jitform::hip::device_properties;

static_assert(status_out_of_memory == hipErrorOutOfMemory);
static_assert(status_deinitialised == hipErrorDeinitialized);
static_assert(status_no_device == hipErrorNoDevice);
static_assert(status_not_ready == hipErrorNotReady);
static_assert(event_without_timing == hipEventDisableTiming);
static_assert(pool_release_threshold == hipMemPoolAttrReleaseThreshold);
static_assert(pool_properties{}.allocation_type == hipMemAllocationTypePinned);
static_assert(pool_properties{}.location_type == hipMemLocationTypeDevice);
static_assert(offsetof(pool_properties, location_type) == offsetof(hipMemPoolProps, location.type));
static_assert(offsetof(pool_properties, location_id) == offsetof(hipMemPoolProps, location.id));
static_assert(offsetof(properties, name) == offsetof(hipDeviceProp_tR0600, name));
static_assert(offsetof(properties, memory_bytes) == offsetof(hipDeviceProp_tR0600, totalGlobalMem));
static_assert(offsetof(properties, processors) ==
              offsetof(hipDeviceProp_tR0600, multiProcessorCount));
static_assert(offsetof(properties, architecture) == offsetof(hipDeviceProp_tR0600, gcnArchName));

static_assert(int(gemm_type::f32) == HIP_R_32F && int(gemm_type::f64) == HIP_R_64F);
static_assert(int(gemm_type::f16) == HIP_R_16F && int(gemm_type::bf16) == HIP_R_16BF);
static_assert(hipblas_lt.compute_f32 == HIPBLAS_COMPUTE_32F);
static_assert(hipblas_lt.compute_f64 == HIPBLAS_COMPUTE_64F);
static_assert(hipblas_lt.transposed == HIPBLAS_OP_T);
static_assert(hipblas_lt.status_not_supported == HIPBLAS_STATUS_NOT_SUPPORTED);

// Only a whole ROCm has the rest.
#if __has_include(<hip/hiprtc.h>)
#include <hip/hiprtc.h>
JITFORM_GPU_COMPILER_CALLS(TWIN)
#endif

#if __has_include(<hipblaslt/hipblaslt.h>)
#include <hipblaslt/hipblaslt.h>
#define GEMM(name, symbol, parameters) JITFORM_MATCHES(hipblasLt##symbol, parameters)
JITFORM_GEMM_CALLS(GEMM)
static_assert(preference_workspace_bytes == HIPBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES);
static_assert(hipblas_lt.operation_transposes_a == HIPBLASLT_MATMUL_DESC_TRANSA);
static_assert(hipblas_lt.layout_batch_count == HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT);
static_assert(hipblas_lt.layout_batch_stride == HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET);
static_assert(sizeof(gemm_algorithm) >= sizeof(hipblasLtMatmulHeuristicResult_t));
static_assert(offsetof(hipblasLtMatmulHeuristicResult_t, workspaceSize) ==
              8 * hipblas_lt.workspace_word);
#endif
