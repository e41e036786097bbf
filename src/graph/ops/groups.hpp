// The sections of the operation table. Where rows share a spelling, they are tried in this order.
#pragma once

#include "graph/operation.hpp"

#include <array>

namespace jitform::ops {

extern operation_group const sources;
extern operation_group const arithmetic;
extern operation_group const bits;
extern operation_group const comparison;
extern operation_group const logic;
extern operation_group const casts;
extern operation_group const rounding;
extern operation_group const math;
extern operation_group const decimals;

inline constexpr std::array groups{
    // clang-format off
    &sources,
    &arithmetic,
    &bits,
    &comparison,
    &logic,
    &casts,
    &rounding,
    &math,
    &decimals,
    // clang-format on
};

}  // namespace jitform::ops
