// `cvt`: between integers of any width, and floats of any format, rounded exactly once.
#include <algorithm>

#include "cuda_stand_in/ptx/float_values.hpp"
#include "cuda_stand_in/ptx/statement.hpp"
#include "cuda_stand_in/ptx/warp.hpp"

namespace ptx {
namespace {

// The bits of `variant`.
constexpr std::uint8_t to_integral = 1;
constexpr std::uint8_t stays_finite = 2;
constexpr std::uint8_t rectifies = 4;

word clamp_to(scalar_type type, __int128_t value) {
  __int128_t const limit = __int128_t{1} << (type.bits - type.is_signed());
  return static_cast<word>(std::clamp(value, type.is_signed() ? -limit : 0, limit - 1));
}

double round_to_integral(double value, rounding mode) {
  switch (mode) {
    case rounding::to_zero: return std::trunc(value);
    case rounding::down: return std::floor(value);
    case rounding::up: return std::ceil(value);
    default: return std::nearbyint(value);
  }
}

// In a conversion, `.ftz` concerns only f32.
double read_source(op in, word a) {
  return read_float(in.from, a, in.flush && in.from.encoding == format::f32);
}

word integer_to_integer(op in, word a) {
  word const value = in.from.extend(a);
  if (!in.saturate) return in.type.extend(value);
  return clamp_to(in.type,
                  in.from.is_signed() ? __int128_t{static_cast<std::int64_t>(value)} : value);
}

word integer_to_float(op in, word a) {
  word const value = in.from.extend(a);
  bool const negative = in.from.is_signed() && value >> 63;
  if (in.saturate) return write_float(in, negative ? 0.0 : static_cast<double>(value));
  return encode(in.type.encoding, negative, negative ? -value : value, 0, in.round);
}

word float_to_integer(op in, word a) {
  double const value = round_to_integral(read_source(in, a), in.round);
  if (!std::isnan(value))
    return clamp_to(in.type, static_cast<__int128_t>(std::clamp(value, -0x1p64, 0x1p64)));
  bool const wide = in.from.bits == 64 || in.type.bits == 64;
  return wide ? in.type.extend(word{1} << (in.type.bits - 1)) : 0;
}

word float_to_float(instruction in, word a) {
  double value = read_source(in, a);
  if (in.variant & to_integral) value = round_to_integral(value, in.round);
  if (in.variant & rectifies && value <= 0) value = 0;
  if (in.variant & stays_finite) {
    double const limit = largest_finite(in.type.encoding);
    value = std::clamp(value, -limit, limit);
  }
  in.flush &= in.type.encoding == format::f32;
  return write_float(in, value);
}

word float_pair(op in, word low, word high) {
  return float_to_float(in, low) | float_to_float(in, high) << in.type.bits;
}

handler choose_handler(op in) {
  if (in.from.pair)
    return lanewise([](op i, word a) { return float_pair(i, a, a >> i.from.bits); });
  if (in.type.pair) return lanewise([](op i, word a, word b) { return float_pair(i, b, a); });
  if (in.from.is_float())
    return in.type.is_float() ? lanewise([](op i, word a) { return float_to_float(i, a); })
                              : lanewise([](op i, word a) { return float_to_integer(i, a); });
  return in.type.is_float() ? lanewise([](op i, word a) { return integer_to_float(i, a); })
                            : lanewise([](op i, word a) { return integer_to_integer(i, a); });
}

}  // namespace

bool decode_conversion(statement& text, instruction& in) {
  if (text.name != "cvt") return false;
  if (text.types.size() != 2) text.refuse();
  auto mode = text.take_one_of({"rni", "rzi", "rmi", "rpi"});
  if (mode)
    in.variant |= to_integral;
  else
    mode = text.take_one_of({"rn", "rz", "rm", "rp", "rna"});
  in.round = rounding{mode.value_or(0)};
  in.flush = text.take("ftz");
  in.saturate = text.take("sat");
  if (text.take("satfinite")) in.variant |= stays_finite;
  if (text.take("relu")) in.variant |= rectifies;
  in.run = choose_handler(in);
  text.bind(in, in.type.pair && !in.from.pair ? 2 : 1, in.from);
  return true;
}

}  // namespace ptx
