// The sections of the operation table. Where rows share a spelling, they are tried in this order.
#pragma once

#include "graph/operation.hpp"

#include <array>

namespace jitform::ops {

extern operation_group const sources;
extern operation_group const arithmetic;
extern operation_group const bits;
extern operation_group const comparison;
extern operation_group const membership;
extern operation_group const logic;
extern operation_group const casts;
extern operation_group const rounding;
extern operation_group const math;
extern operation_group const decimals;
extern operation_group const time_parsing;
extern operation_group const time_printing;
extern operation_group const time_casts;
extern operation_group const time_arithmetic;
extern operation_group const time_parts;
extern operation_group const time_calendar;
extern operation_group const time_zones;
extern operation_group const time_formats;

inline constexpr std::array groups{
    // clang-format off
    &sources,
    &arithmetic,
    &bits,
    &comparison,
    &membership,
    &logic,
    &casts,
    &rounding,
    &math,
    &decimals,
    &time_parsing,
    &time_printing,
    &time_casts,
    &time_arithmetic,
    &time_parts,
    &time_calendar,
    &time_zones,
    &time_formats,
    // clang-format on
};

}  // namespace jitform::ops
