// What binds one instruction set's math functions to SLEEF. A set with vectors wider than the
// library's own has a file that is compiled for it: Clang passes a vector in a register only if the
// whole file has such registers, whatever a function's attributes say.
#pragma once

#include "host/symbols.hpp"

#include <cmath>

namespace jitform::host {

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

/// Only for a machine that has the set.
std::span<symbol const> avx2_math_symbols();
std::span<symbol const> avx512_math_symbols();

// These two have no linkage, so that no file gets a copy that was compiled for a wider set.
template <bool Grows, class T, class Exact, class... Operands>
[[gnu::noinline, gnu::cold]] static void redo_infinities(T* results, int count, Exact exact,
                                                         Operands const*... operands) {
  for (int i = 0; i < count; ++i) {
    // That far out an exponential does overflow, and the C library would be slow to say so.
    bool const is_far = Grows && ((operands[i] > 1000 || operands[i] < -1000) && ...);
    if (__builtin_isinf(results[i]) && !is_far) results[i] = static_cast<T>(exact(operands[i]...));
  }
}

/// SLEEF overflows early: exp(709.7827128), cosh(710) and asinh(1e200) all give infinity. Where
/// such a function does, the C library computes those lanes again, in higher precision.
template <class HasInfinity, bool Grows, class T, auto Sleef, auto Exact, class Vector,
          class... More>
static Vector mended(Vector x, More... more) {
  Vector const y = Sleef(x, more...);
  if (!HasInfinity::in(y)) return y;
  Vector copies[] = {y, x, more...};
  constexpr int count = sizeof y / sizeof(T);  // NOLINT(bugprone-sizeof-expression)
  T* const flat = reinterpret_cast<T*>(copies);
  redo_infinities<Grows>(flat, count, Exact, flat + count, (void(more), flat + 2 * count)...);
  return copies[0];
}

// The arguments are types, and a vector of one lane is its element.
// NOLINTBEGIN(bugprone-macro-parentheses)
// clang-format off
// Each function, with the number of its operands and whether it needs mending: GROW is MEND for
// an exponential.
#define JITFORM_FUNCTIONS(X, ...) \
  X(sin, 1, PLAIN, __VA_ARGS__) X(cos, 1, PLAIN, __VA_ARGS__) X(tan, 1, PLAIN, __VA_ARGS__) \
  X(asin, 1, PLAIN, __VA_ARGS__) X(acos, 1, PLAIN, __VA_ARGS__) X(atan, 1, PLAIN, __VA_ARGS__) \
  X(atan2, 2, PLAIN, __VA_ARGS__) X(tanh, 1, PLAIN, __VA_ARGS__) X(atanh, 1, PLAIN, __VA_ARGS__) \
  X(log, 1, PLAIN, __VA_ARGS__) X(log2, 1, PLAIN, __VA_ARGS__) X(log10, 1, PLAIN, __VA_ARGS__) \
  X(cbrt, 1, PLAIN, __VA_ARGS__) X(erf, 1, PLAIN, __VA_ARGS__) X(exp2, 1, PLAIN, __VA_ARGS__) \
  X(exp, 1, GROW, __VA_ARGS__) X(exp10, 1, GROW, __VA_ARGS__) X(expm1, 1, GROW, __VA_ARGS__) \
  X(sinh, 1, GROW, __VA_ARGS__) X(cosh, 1, GROW, __VA_ARGS__) X(asinh, 1, MEND, __VA_ARGS__) \
  X(acosh, 1, MEND, __VA_ARGS__) X(log1p, 1, MEND, __VA_ARGS__) X(pow, 2, MEND, __VA_ARGS__) \
  X(tgamma, 1, PLAIN, __VA_ARGS__) X(lgamma, 1, MEND, __VA_ARGS__)

// One instruction set: SLEEF's family and its name for the set, and the lanes of f64 and of f32.
#define JITFORM_SET(X, family, isa, doubles, floats) \
  JITFORM_FUNCTIONS(X, family, isa, f64, d, doubles) JITFORM_FUNCTIONS(X, family, isa, f32, f, floats)
// clang-format on

// sleef.h declares only what the including file's own instruction set could call.
#define JITFORM_OPERANDS_1(...) __VA_ARGS__
#define JITFORM_OPERANDS_2(...) __VA_ARGS__, __VA_ARGS__
#define JITFORM_SLEEF(name, family, isa, letter, n) Sleef_##family##_##name##letter##n##_u10##isa
#define JITFORM_DECLARE(name, arity, kind, family, isa, T, letter, n) \
  extern "C" lanes<T, n> JITFORM_SLEEF(name, family, isa, letter,     \
                                       n)(JITFORM_OPERANDS_##arity(lanes<T, n>));

// The including file defines `infinities`.
#define JITFORM_PLAIN(sleef, name, isa, T, ...) sleef
#define JITFORM_MEND(sleef, name, isa, T, ...) \
  mended<infinities, false, T, sleef, name##l, __VA_ARGS__>
#define JITFORM_GROW(sleef, name, isa, T, ...) \
  mended<infinities, true, T, sleef, name##l, __VA_ARGS__>
#define JITFORM_BOUND(name, arity, kind, family, isa, T, letter, n)         \
  JITFORM_##kind(JITFORM_SLEEF(name, family, isa, letter, n), name, isa, T, \
                 JITFORM_OPERANDS_##arity(lanes<T, n>))
#define JITFORM_ENTRY(name, arity, kind, family, isa, T, letter, n) \
  symbol_of("jitform_math_" #name "_" #T "x" #n,                    \
            &JITFORM_BOUND(name, arity, kind, family, isa, T, letter, n)),

// The interpreter's steps are linked into the library, so for them the names must be functions.
#define JITFORM_PARAMETERS_1(...) (__VA_ARGS__ x)
#define JITFORM_PARAMETERS_2(...) (__VA_ARGS__ x, __VA_ARGS__ y)
#define JITFORM_ARGUMENTS_1 (x)
#define JITFORM_ARGUMENTS_2 (x, y)
#define JITFORM_DEFINE_AS(function, name, arity, T, n)                                             \
  extern "C" lanes<T, n> jitform_math_##name##_##T##x##n JITFORM_PARAMETERS_##arity(lanes<T, n>) { \
    return function JITFORM_ARGUMENTS_##arity;                                                     \
  }
#define JITFORM_DEFINE(name, arity, kind, family, isa, T, letter, n)                               \
  JITFORM_DEFINE_AS((JITFORM_BOUND(name, arity, kind, family, isa, T, letter, n)), name, arity, T, \
                    n)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace jitform::host
