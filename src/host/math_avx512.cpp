// The math functions on AVX-512's vectors. This file is compiled for that set.
#include "host/math_bindings.hpp"

#include <immintrin.h>

namespace jitform::host {
namespace {

struct infinities {
  static bool in(lanes<f64, 8> x) {
    return _mm512_cmp_pd_mask(_mm512_abs_pd(x), _mm512_set1_pd(INFINITY), _CMP_EQ_OQ) != 0;
  }
  static bool in(lanes<f32, 16> x) {
    return _mm512_cmp_ps_mask(_mm512_abs_ps(x), _mm512_set1_ps(INFINITY), _CMP_EQ_OQ) != 0;
  }
};

}  // namespace

JITFORM_SET(JITFORM_DECLARE, finz, avx512f, 8, 16)

std::span<symbol const> avx512_math_symbols() {
  static symbol const symbols[] = {JITFORM_SET(JITFORM_ENTRY, finz, avx512f, 8, 16)};
  return symbols;
}

}  // namespace jitform::host
