// The binary floating-point formats of PTX, and exact rounding into each of them.
// It is done in integers, so that it depends on neither the host's types nor its rounding mode.
#pragma once

#include <cstdint>

namespace ptx {

enum class format : std::uint8_t { f64, f32, f16, bf16, e4m3, e5m2, tf32 };
enum class rounding : std::uint8_t { nearest_even, to_zero, down, up, nearest_away };

/// Exact: a double holds every value of every format.
double decode(format from, std::uint64_t bits);

/// The value `magnitude * 2^exponent`, rounded once.
std::uint64_t encode(format to, bool negative, std::uint64_t magnitude, int exponent,
                     rounding mode);
/// A NaN becomes the canonical one, except in `f64`.
std::uint64_t encode(format to, double value, rounding mode);

double largest_finite(format of);

}  // namespace ptx
