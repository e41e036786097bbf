#include <cublasLt.h>
#include <cuda.h>
#include <nvJitLink.h>
#include <nvrtc.h>

#include <cstddef>

#include "backend/cuda/cuda_calls.hpp"
#include "backend/gpu/driver_calls.hpp"
#include "backend/gpu/gemm_calls.hpp"
#include "compiler/gpu_compiler_calls.hpp"
#include "linker/linker_calls.hpp"
#include "same_abi.hpp"

#define OWN(name, symbol, parameters) JITFORM_MATCHES(symbol, parameters)
#define TWIN(name, cuda, hip, parameters) JITFORM_MATCHES(cuda, parameters)
#define GEMM(name, symbol, parameters) JITFORM_MATCHES(cublasLt##symbol, parameters)
JITFORM_DRIVER_CALLS(TWIN)
JITFORM_CUDA_CALLS(OWN)
JITFORM_GPU_COMPILER_CALLS(TWIN)
JITFORM_LTO_CALLS(OWN)
JITFORM_LINKER_CALLS(OWN)
JITFORM_GEMM_CALLS(GEMM)

using namespace jitform;
using namespace jitform::gpu;

static_assert(status_out_of_memory == CUDA_ERROR_OUT_OF_MEMORY);
static_assert(status_deinitialised == CUDA_ERROR_DEINITIALIZED);
static_assert(status_no_device == CUDA_ERROR_NO_DEVICE);
static_assert(status_not_ready == CUDA_ERROR_NOT_READY);
static_assert(event_without_timing == CU_EVENT_DISABLE_TIMING);
static_assert(pool_release_threshold == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD);
static_assert(pool_properties{}.allocation_type == CU_MEM_ALLOCATION_TYPE_PINNED);
static_assert(pool_properties{}.location_type == CU_MEM_LOCATION_TYPE_DEVICE);
static_assert(offsetof(pool_properties, location_type) == offsetof(CUmemPoolProps, location.type));
static_assert(offsetof(pool_properties, location_id) == offsetof(CUmemPoolProps, location.id));
static_assert(cuda::attribute_processors == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
static_assert(cuda::attribute_major == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
static_assert(cuda::attribute_minor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);

static_assert(linker::input_ptx == NVJITLINK_INPUT_PTX);
static_assert(linker::input_ltoir == NVJITLINK_INPUT_LTOIR);
static_assert(linker::input_any == NVJITLINK_INPUT_ANY);

static_assert(int(gemm_type::f32) == CUDA_R_32F && int(gemm_type::f64) == CUDA_R_64F);
static_assert(int(gemm_type::f16) == CUDA_R_16F && int(gemm_type::bf16) == CUDA_R_16BF);
static_assert(preference_workspace_bytes == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES);
static_assert(cublas_lt.compute_f32 == CUBLAS_COMPUTE_32F);
static_assert(cublas_lt.compute_f64 == CUBLAS_COMPUTE_64F);
static_assert(cublas_lt.operation_transposes_a == CUBLASLT_MATMUL_DESC_TRANSA);
static_assert(cublas_lt.transposed == CUBLAS_OP_T);
static_assert(cublas_lt.layout_batch_count == CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT);
static_assert(cublas_lt.layout_batch_stride == CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET);
static_assert(cublas_lt.status_not_supported == CUBLAS_STATUS_NOT_SUPPORTED);
static_assert(sizeof(gemm_algorithm) >= sizeof(cublasLtMatmulHeuristicResult_t));
static_assert(offsetof(cublasLtMatmulHeuristicResult_t, algo) == 0);
static_assert(offsetof(cublasLtMatmulHeuristicResult_t, workspaceSize) ==
              8 * cublas_lt.workspace_word);
