// The spellings of CUDA and libcudf, so that UDFs written for them compile unchanged.
#pragma once

#include "udf/library.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-std-namespace-modification)
#ifndef __CUDACC_RTC__
#define __device__
#define __host__
#define __forceinline__ inline __attribute__((always_inline))
#ifdef __HIP__
#define __constant__ __attribute__((constant))
#else
#define __constant__
#define __noinline__ __attribute__((noinline))
#endif
#endif

namespace cudf {
using namespace jitform::udf_library;
}
namespace cuda::std {
using namespace jitform::udf_library;
}
namespace std {
using namespace jitform::udf_library;
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-std-namespace-modification)
