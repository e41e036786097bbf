// Transcendental functions on a GPU. They are the vendor's, and as accurate as it says.
#pragma once

#include "target.hpp"

#define JITFORM_UNARY(name) JITFORM_VENDOR_MATH(name, name, JITFORM_ONE, (a))
#define JITFORM_BINARY(name) JITFORM_VENDOR_MATH(name, name, JITFORM_TWO, (a, b))
#define JITFORM_WITH_EXPONENT(T) (T a, int n)

namespace jitform::rt::native {

// clang-format off
JITFORM_UNARY(sin) JITFORM_UNARY(cos) JITFORM_UNARY(tan)
JITFORM_UNARY(asin) JITFORM_UNARY(acos) JITFORM_UNARY(atan) JITFORM_BINARY(atan2)
JITFORM_UNARY(sinh) JITFORM_UNARY(cosh) JITFORM_UNARY(tanh)
JITFORM_UNARY(asinh) JITFORM_UNARY(acosh) JITFORM_UNARY(atanh)
JITFORM_UNARY(exp) JITFORM_UNARY(exp2) JITFORM_UNARY(exp10) JITFORM_UNARY(expm1)
JITFORM_UNARY(log) JITFORM_UNARY(log2) JITFORM_UNARY(log10) JITFORM_UNARY(log1p)
JITFORM_UNARY(cbrt) JITFORM_BINARY(pow) JITFORM_UNARY(erf)

// Only UDFs call these.
JITFORM_BINARY(fmin) JITFORM_BINARY(fmax) JITFORM_BINARY(copysign) JITFORM_BINARY(hypot)
JITFORM_UNARY(erfc) JITFORM_UNARY(lgamma) JITFORM_UNARY(tgamma) JITFORM_UNARY(logb)
JITFORM_VENDOR_MATH(ldexp, ldexp, JITFORM_WITH_EXPONENT, (a, n))
    // clang-format on

    template <class T>
    JITFORM_INLINE T frexp(T x, int* exponent) {
  *exponent = x == 0 || x - x != 0 ? 0 : int(logb(x)) + 1;
  return ldexp(x, -*exponent);
}

}  // namespace jitform::rt::native

#undef JITFORM_WITH_EXPONENT
#undef JITFORM_BINARY
#undef JITFORM_UNARY
