// The spellings of CUDA and libcudf, so that UDFs written for them compile unchanged.
#pragma once

#include "udf/library.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-std-namespace-modification)
#ifndef __CUDACC_RTC__
#define __device__
#define __host__
#define __forceinline__ inline __attribute__((always_inline))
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
