#include "cuda_stand_in/ptx/float_format.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ptx {
namespace {

using std::uint64_t;

struct layout {
  int exponent_bits;
  int fraction_bits;
  int padding = 0;  ///< Unused low bits.
  bool has_infinity = true;

  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  /// The exponent of the last place of a subnormal number.
  int least_exponent() const { return 1 - bias() - fraction_bits; }
  uint64_t sign() const { return uint64_t{1} << (exponent_bits + fraction_bits); }
  uint64_t nan() const { return sign() - 1; }
  uint64_t beyond_finite() const {
    return has_infinity ? sign() - (uint64_t{1} << fraction_bits) : nan();
  }
};

layout layout_of(format which) {
  static constexpr layout all[] = {{11, 52},         {8, 23}, {5, 10},    {8, 7},
                                   {4, 3, 0, false}, {5, 2},  {8, 10, 13}};
  return all[static_cast<int>(which)];
}

bool points_away_from_zero(rounding mode, bool negative) {
  return mode == (negative ? rounding::down : rounding::up);
}

uint64_t shift_and_round(uint64_t magnitude, int shift, bool negative, rounding mode) {
  if (shift <= 0) return magnitude << -shift;
  __uint128_t const unit = __uint128_t{1} << std::min(shift, 66);
  auto const kept = shift < 64 ? magnitude >> shift : 0;
  __uint128_t const twice_lost = (magnitude & (unit - 1)) * 2;
  switch (mode) {
    case rounding::nearest_even:
      return kept + (twice_lost > unit || (twice_lost == unit && (kept & 1)));
    case rounding::nearest_away: return kept + (twice_lost >= unit);
    default: return kept + (twice_lost != 0 && points_away_from_zero(mode, negative));
  }
}

}  // namespace

double decode(format from, uint64_t bits) {
  if (from == format::f64) return std::bit_cast<double>(bits);
  if (from == format::f32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  layout const shape = layout_of(from);
  bits >>= shape.padding;
  double const sign = bits & shape.sign() ? -1 : 1;
  bits &= shape.nan();
  if (bits >= shape.beyond_finite())
    return shape.has_infinity && bits == shape.beyond_finite() ? sign * HUGE_VAL : std::nan("");
  int const steps = std::max(static_cast<int>(bits >> shape.fraction_bits) - 1, 0);
  bits -= static_cast<uint64_t>(steps) << shape.fraction_bits;
  return sign * std::ldexp(static_cast<double>(bits), shape.least_exponent() + steps);
}

uint64_t encode(format to, bool negative, uint64_t magnitude, int exponent, rounding mode) {
  layout const shape = layout_of(to);
  uint64_t bits = 0;
  if (magnitude != 0) {
    int const top = exponent + 63 - std::countl_zero(magnitude);
    int const last_place = std::max(top - shape.fraction_bits, shape.least_exponent());
    // The leading one, and any carry from rounding, add themselves to the exponent's field.
    bits = (static_cast<uint64_t>(last_place - shape.least_exponent()) << shape.fraction_bits) +
           shift_and_round(magnitude, last_place - exponent, negative, mode);
  }
  if (bits >= shape.beyond_finite()) {
    bool const overflows = mode == rounding::nearest_even || mode == rounding::nearest_away ||
                           points_away_from_zero(mode, negative);
    bits = shape.beyond_finite() - !overflows;
  }
  return (bits | (negative ? shape.sign() : 0)) << shape.padding;
}

uint64_t encode(format to, double value, rounding mode) {
  if (to == format::f64) return std::bit_cast<uint64_t>(value);
  layout const shape = layout_of(to);
  if (std::isnan(value)) return shape.nan() << shape.padding;
  if (std::isinf(value))
    return (shape.beyond_finite() | (value < 0 ? shape.sign() : 0)) << shape.padding;
  int exponent = 0;
  auto const magnitude = static_cast<uint64_t>(std::frexp(std::fabs(value), &exponent) * 0x1p53);
  return encode(to, std::signbit(value), magnitude, exponent - 53, mode);
}

double largest_finite(format of) {
  layout const shape = layout_of(of);
  return decode(of, (shape.beyond_finite() - 1) << shape.padding);
}

}  // namespace ptx
