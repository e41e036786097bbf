// One kernel for each function of the math library, in both precisions.
#include "prelude.hip"

#define CALLER(name, T, suffix, parameters, arguments)    \
  extern "C" DEVICE T __ocml_##name##_##suffix parameters; \
  KERNEL name##_##suffix(T const* x, T const* y, T* out) { \
    out[place()] = __ocml_##name##_##suffix arguments;     \
  }
#define ONE(name, error)                            \
  CALLER(name, float, f32, (float), (x[place()])) \
  CALLER(name, double, f64, (double), (x[place()]))
#define TWO(name, error)                                               \
  CALLER(name, float, f32, (float, float), (x[place()], y[place()])) \
  CALLER(name, double, f64, (double, double), (x[place()], y[place()]))
#include "math_functions.def"

KERNEL rough_fmod(double* x) { x[0] = __builtin_fmod(x[0], x[1]); }
