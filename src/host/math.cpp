// Binds the names of runtime/cpu/transcendental.hpp, and their vector forms, to SLEEF.
//
// SLEEF's "finz" and "cinz" families give the same bits at every width; its ordinary functions let
// a lane depend on its neighbours. The family goes by the machine, not by the kernel's target, so
// that a kernel from a generic layer of the cache gives what one compiled here would.
#include "host/symbols.hpp"

#include <cmath>
#include <type_traits>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace jitform::host {
namespace {

template <class T, int Lanes>
struct vector_of {
  using type [[gnu::vector_size(Lanes * sizeof(T))]] = T;
};
template <class T>
struct vector_of<T, 1> {
  using type = T;
};
template <class T, int Lanes>
using lanes = vector_of<T, Lanes>::type;
using f32 = float;
using f64 = double;

template <class Vector>
bool has_infinity(Vector x) {
  if constexpr (std::is_floating_point_v<Vector>) {
    return std::isinf(x);
  } else {
    auto const halves = __builtin_bit_cast(lanes<long, 2>, (x == INFINITY) | (x == -INFINITY));
    return (halves[0] | halves[1]) != 0;
  }
}

#ifdef __x86_64__
[[gnu::target("avx2")]] bool has_infinity(lanes<f64, 4> x) {
  return _mm256_movemask_pd(reinterpret_cast<__m256d>((x == INFINITY) | (x == -INFINITY))) != 0;
}
[[gnu::target("avx2")]] bool has_infinity(lanes<f32, 8> x) {
  return _mm256_movemask_ps(reinterpret_cast<__m256>((x == INFINITY) | (x == -INFINITY))) != 0;
}
[[gnu::target("avx512f")]] bool has_infinity(lanes<f64, 8> x) {
  return _mm512_cmp_pd_mask(_mm512_abs_pd(x), _mm512_set1_pd(INFINITY), _CMP_EQ_OQ) != 0;
}
[[gnu::target("avx512f")]] bool has_infinity(lanes<f32, 16> x) {
  return _mm512_cmp_ps_mask(_mm512_abs_ps(x), _mm512_set1_ps(INFINITY), _CMP_EQ_OQ) != 0;
}
#endif

template <class T, class Exact, class... Operands>
[[gnu::noinline, gnu::cold]] void redo_infinities(T* results, int count, Exact exact,
                                                  Operands const*... operands) {
  for (int i = 0; i < count; ++i) {
    if (std::isinf(results[i])) results[i] = static_cast<T>(exact(operands[i]...));
  }
}

// The arguments are types and attributes, and a vector of one lane is its element.
// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression)

// SLEEF overflows early: exp(709.7827128), cosh(710) and asinh(1e200) all give infinity. Where
// such a function does, the C library computes those lanes again, in higher precision.
#define JITFORM_MENDED(isa, attributes)                                                   \
  template <class T, auto Sleef, auto Exact, class Vector, class... More>                 \
  attributes Vector mended_##isa(Vector x, More... more) {                                \
    Vector const y = Sleef(x, more...);                                                   \
    if (!has_infinity(y)) return y;                                                       \
    Vector copies[] = {y, x, more...};                                                    \
    constexpr int count = sizeof y / sizeof(T);                                           \
    T* const flat = reinterpret_cast<T*>(copies);                                         \
    redo_infinities(flat, count, Exact, flat + count, (void(more), flat + 2 * count)...); \
    return copies[0];                                                                     \
  }

// clang-format off
// Each function, with the number of its operands and whether it needs mending.
#define JITFORM_FUNCTIONS(X, ...) \
  X(sin, 1, PLAIN, __VA_ARGS__) X(cos, 1, PLAIN, __VA_ARGS__) X(tan, 1, PLAIN, __VA_ARGS__) \
  X(asin, 1, PLAIN, __VA_ARGS__) X(acos, 1, PLAIN, __VA_ARGS__) X(atan, 1, PLAIN, __VA_ARGS__) \
  X(atan2, 2, PLAIN, __VA_ARGS__) X(tanh, 1, PLAIN, __VA_ARGS__) X(atanh, 1, PLAIN, __VA_ARGS__) \
  X(log, 1, PLAIN, __VA_ARGS__) X(log2, 1, PLAIN, __VA_ARGS__) X(log10, 1, PLAIN, __VA_ARGS__) \
  X(cbrt, 1, PLAIN, __VA_ARGS__) X(erf, 1, PLAIN, __VA_ARGS__) X(exp2, 1, PLAIN, __VA_ARGS__) \
  X(exp, 1, MEND, __VA_ARGS__) X(exp10, 1, MEND, __VA_ARGS__) X(expm1, 1, MEND, __VA_ARGS__) \
  X(sinh, 1, MEND, __VA_ARGS__) X(cosh, 1, MEND, __VA_ARGS__) X(asinh, 1, MEND, __VA_ARGS__) \
  X(acosh, 1, MEND, __VA_ARGS__) X(log1p, 1, MEND, __VA_ARGS__) X(pow, 2, MEND, __VA_ARGS__)

// One instruction set: SLEEF's family and its name for the set, and the lanes of f64 and of f32.
#define JITFORM_SET(X, family, isa, doubles, floats) \
  JITFORM_FUNCTIONS(X, family, isa, f64, d, doubles) JITFORM_FUNCTIONS(X, family, isa, f32, f, floats)

#ifdef __x86_64__
JITFORM_MENDED(purec, ) JITFORM_MENDED(sse2, ) JITFORM_MENDED(purecfma, ) JITFORM_MENDED(avx2128, )
JITFORM_MENDED(avx2, [[gnu::target("avx2")]]) JITFORM_MENDED(avx512f, [[gnu::target("avx512f")]])
#define JITFORM_WITHOUT_FMA(X) JITFORM_SET(X, cinz, purec, 1, 1) JITFORM_SET(X, cinz, sse2, 2, 4)
#define JITFORM_WITH_FMA(X) \
  JITFORM_SET(X, finz, purecfma, 1, 1) JITFORM_SET(X, finz, avx2128, 2, 4) \
  JITFORM_SET(X, finz, avx2, 4, 8) JITFORM_SET(X, finz, avx512f, 8, 16)
#else
JITFORM_MENDED(purecfma, ) JITFORM_MENDED(advsimd, )
#define JITFORM_WITHOUT_FMA(X)
#define JITFORM_WITH_FMA(X) JITFORM_SET(X, finz, purecfma, 1, 1) JITFORM_SET(X, finz, advsimd, 2, 4)
#endif
// clang-format on

}  // namespace

// sleef.h declares only what the including file's own instruction set could call.
#define JITFORM_OPERANDS_1(...) __VA_ARGS__
#define JITFORM_OPERANDS_2(...) __VA_ARGS__, __VA_ARGS__
#define JITFORM_SLEEF(name, family, isa, letter, n) Sleef_##family##_##name##letter##n##_u10##isa
#define JITFORM_DECLARE(name, arity, kind, family, isa, T, letter, n) \
  extern "C" lanes<T, n> JITFORM_SLEEF(name, family, isa, letter,     \
                                       n)(JITFORM_OPERANDS_##arity(lanes<T, n>));
JITFORM_WITH_FMA(JITFORM_DECLARE)
JITFORM_WITHOUT_FMA(JITFORM_DECLARE)

#define JITFORM_PLAIN(sleef, name, isa, T, ...) sleef
#define JITFORM_MEND(sleef, name, isa, T, ...) mended_##isa<T, sleef, name##l, __VA_ARGS__>
#define JITFORM_ENTRY(name, arity, kind, family, isa, T, letter, n)                    \
  symbol_of("jitform_math_" #name "_" #T "x" #n,                                       \
            &JITFORM_##kind(JITFORM_SLEEF(name, family, isa, letter, n), name, isa, T, \
                            JITFORM_OPERANDS_##arity(lanes<T, n>))),
// NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression)

std::span<symbol const> math_symbols() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
    static symbol const symbols[] = {JITFORM_WITHOUT_FMA(JITFORM_ENTRY)};
    return symbols;
  }
#endif
  static symbol const symbols[] = {JITFORM_WITH_FMA(JITFORM_ENTRY)};
  return symbols;
}

}  // namespace jitform::host
