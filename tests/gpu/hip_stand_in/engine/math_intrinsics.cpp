// The floating-point instructions that AMD's math library is built on.
// Special cases follow the instruction set's manual; approximations are correctly rounded here.
#include "engine/intrinsics.hpp"

#include <cmath>
#include <limits>

namespace jitform::hip_stand_in {
namespace {

/// The approximate instructions on floats neither read nor write subnormal numbers.
float flushed(float x) { return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(0.0F, x) : x; }

double reciprocal(double x) { return 1 / x; }
double reciprocal_root(double x) { return 1 / std::sqrt(x); }
double root(double x) { return std::sqrt(x); }
double logarithm(double x) { return std::log2(x); }
double power_of_two(double x) { return std::exp2(x); }

template <double (*Function)(double)>
float on_float(float x) {
  return flushed(static_cast<float>(Function(flushed(x))));
}

template <class T>
T mantissa(T x) {
  int ignored = 0;
  return std::isfinite(x) ? std::frexp(x, &ignored) : x;
}

template <class T>
int exponent(T x) {
  int power = 0;
  if (std::isfinite(x)) std::frexp(x, &power);
  return power;
}

/// Always below one, even where the difference rounds up to it.
template <class T>
T fraction(T x) {
  T const rest = x - std::floor(x);
  return rest == 1 ? 1 - std::numeric_limits<T>::epsilon() / 2 : rest;
}

/// The mask has a bit for each of: signalling NaN, quiet NaN, then -inf to +inf by class.
template <class T, class Bits>
bool is_of_class(T x, std::uint32_t mask) {
  int distance = 0;  // From zero.
  switch (std::fpclassify(x)) {
    case FP_NAN:
      return mask >> (__builtin_bit_cast(Bits, x) >> (std::numeric_limits<T>::digits - 2) & 1) & 1;
    case FP_INFINITE: distance = 3; break;
    case FP_NORMAL: distance = 2; break;
    case FP_SUBNORMAL: distance = 1; break;
    default: break;
  }
  return mask >> (std::signbit(x) ? 5 - distance : 6 + distance) & 1;
}

// floor(2^1216 * 2 / pi), highest word first.
constexpr std::uint64_t two_over_pi[] = {
    0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561,
    0xB7246E3A424DD2E0, 0x06492EEA09D1921C, 0xFE1DEB1CB129A73E, 0xE88235F52EBB4484,
    0xE99C7026B45F7E41, 0x3991D639835339F4, 0x9C845F8BBDF9283B, 0x1FF897FFDE05980F,
    0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7, 0x4F463F669E5FEA2D, 0x7527BAC7EBE5F17B,
    0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB};

/// 53 bits of 2/pi, from the first that matters to the remainder of `x`, at their true scale.
double trig_preop(double x, std::uint32_t segment) {
  auto const biased = static_cast<int>(__builtin_bit_cast(std::uint64_t, x) >> 52 & 0x7FF);
  int const shift = static_cast<int>(segment & 31) * 53 + (biased > 1077 ? biased - 1077 : 0);
  std::uint64_t bits = 0;
  for (int i = shift; i < shift + 53; ++i) {
    // The hardware's table ends after 1,201 bits.
    bits = bits << 1 | (i < 1201 ? two_over_pi[i / 64] >> (63 - i % 64) & 1 : 0);
  }
  return std::ldexp(static_cast<double>(bits), -53 - shift + (biased >= 1968 ? 128 : 0));
}

}  // namespace

std::vector<intrinsic> math_intrinsics() {
  return {
      {"class.f32", is_of_class<float, std::uint32_t>},
      {"class.f64", is_of_class<double, std::uint64_t>},
      {"exp2.f32", on_float<power_of_two>},
      {"fract.f32", fraction<float>},
      {"fract.f64", fraction<double>},
      {"frexp.exp.i32.f32", exponent<float>},
      {"frexp.exp.i32.f64", exponent<double>},
      {"frexp.mant.f32", mantissa<float>},
      {"frexp.mant.f64", mantissa<double>},
      {"log.f32", on_float<logarithm>},
      {"rcp.f32", on_float<reciprocal>},
      {"rcp.f64", reciprocal},
      {"rsq.f32", on_float<reciprocal_root>},
      {"rsq.f64", reciprocal_root},
      {"sqrt.f32", on_float<root>},
      {"sqrt.f64", root},
      {"trig.preop.f64", trig_preop},
  };
}

}  // namespace jitform::hip_stand_in
