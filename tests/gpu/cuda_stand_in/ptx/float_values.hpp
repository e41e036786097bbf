// Between a register's bits and a host value, with the modifiers `.ftz` and `.sat`.
// Arithmetic, comparisons and conversions share it.
#pragma once

#include <bit>
#include <cmath>

#include "cuda_stand_in/ptx/program.hpp"

namespace ptx {

/// A subnormal value becomes a zero of its sign.
inline word flush_subnormal(scalar_type type, word bits) {
  word const exponent = type.encoding == format::f16 ? 0x7c00 : word{0xff} << (type.bits - 9);
  return type.encoding == format::f64 || (bits & exponent) ? bits
                                                           : bits & word{1} << (type.bits - 1);
}

inline double read_float(scalar_type type, word bits, bool flush) {
  if (type.encoding == format::f64) return std::bit_cast<double>(bits);
  if (flush) bits = flush_subnormal(type, bits);
  if (type.encoding == format::f32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return decode(type.encoding, bits);
}

/// Rounds to the instruction's type. Only a double keeps a NaN's payload, as on the device.
template <class Real>
word write_float(instruction const& in, Real value) {
  if (in.saturate) value = value > 0 ? std::fmin(value, Real{1}) : 0;
  word bits = 0;
  if constexpr (std::is_same_v<Real, float>)
    bits = std::isnan(value) ? 0x7fff'ffff : std::bit_cast<std::uint32_t>(value);
  else if (in.type.encoding == format::f64)
    bits = std::bit_cast<word>(value);
  else
    bits = encode(in.type.encoding, value, in.round);
  return in.flush ? flush_subnormal(in.type, bits) : bits;
}

}  // namespace ptx
