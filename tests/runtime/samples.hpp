// Operands for the runtime's functions, and an assertion that is cheap enough for millions of them.
#pragma once

#include "core.hpp"

#include <gtest/gtest.h>

#include <source_location>
#include <string>
#include <variant>
#include <vector>

namespace jitform::rt {

using operand = std::variant<i128, f64, std::string_view>;

/// Unless `holds`, fails the test and shows the operands. A line fails only once.
void expect(bool holds, std::initializer_list<operand> operands,
            std::source_location where = std::source_location::current());

/// Zero, the neighbours of powers of two and of ten, and random bits of every length, in both
/// signs.
std::vector<i128> sample_bits(int width);
/// Both zeros, subnormals, ties, the ends of each integer type, infinities, NaNs and random bits.
std::vector<f64> sample_floats();

template <class T>
std::vector<T> samples() {
  if constexpr (floating<T>) {
    std::vector<f64> const all = sample_floats();
    return {all.begin(), all.end()};
  } else {
    std::vector<i128> const all = sample_bits(width<T>);
    return {all.begin(), all.end()};
  }
}

/// Calls `each<T>()` for each of the types.
template <class... Types, class Each>
void for_types(Each const& each) {
  (each.template operator()<Types>(), ...);
}

}  // namespace jitform::rt
