// What LLVM may call where a target has no instruction, and the rarer math functions of UDFs.
#include "host/symbols.hpp"

// clang-format off
#define JITFORM_BOTH_WIDTHS(X, name) X(name) X(name##f)
#define JITFORM_C_FUNCTIONS(X) \
  X(memcpy) X(memmove) X(memset) X(memcmp) X(bcmp) X(memchr) X(strlen) \
  X(__divti3) X(__modti3) X(__udivti3) X(__umodti3) \
  X(__floattidf) X(__floattisf) X(__floatuntidf) X(__floatuntisf) \
  X(__fixdfti) X(__fixsfti) X(__fixunsdfti) X(__fixunssfti) \
  JITFORM_BOTH_WIDTHS(X, floor) JITFORM_BOTH_WIDTHS(X, ceil) JITFORM_BOTH_WIDTHS(X, trunc) \
  JITFORM_BOTH_WIDTHS(X, round) JITFORM_BOTH_WIDTHS(X, rint) JITFORM_BOTH_WIDTHS(X, nearbyint) \
  JITFORM_BOTH_WIDTHS(X, fma) JITFORM_BOTH_WIDTHS(X, fmod) JITFORM_BOTH_WIDTHS(X, sqrt) \
  JITFORM_BOTH_WIDTHS(X, fmin) JITFORM_BOTH_WIDTHS(X, fmax) JITFORM_BOTH_WIDTHS(X, hypot) \
  JITFORM_BOTH_WIDTHS(X, ldexp) JITFORM_BOTH_WIDTHS(X, frexp) JITFORM_BOTH_WIDTHS(X, erfc) \
  JITFORM_BOTH_WIDTHS(X, lgamma) JITFORM_BOTH_WIDTHS(X, tgamma)
// clang-format on

// Only their addresses are wanted, so they are declared by their link names and without types.
#define JITFORM_DECLARE(name) extern "C" void linked_##name() __asm__(#name);
JITFORM_C_FUNCTIONS(JITFORM_DECLARE)

namespace jitform::host {

std::span<symbol const> c_library_symbols() {
#define JITFORM_ENTRY(name) symbol_of(#name, linked_##name),
  static symbol const symbols[] = {JITFORM_C_FUNCTIONS(JITFORM_ENTRY)};
  return symbols;
}

}  // namespace jitform::host
