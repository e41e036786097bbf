// Makes some of a column's rows null, without a copy of its values.
#pragma once

#include <jitform/column.hpp>

#include "columns/buffer.hpp"

#include <cstdint>

namespace jitform {

/// A bitmap of the numbers that are not 0. The rest of its last byte is 0.
buffer nonzero_bits(std::uint16_t const* numbers, std::int64_t count);

/// `column`, which has an owner, with nulls also where `bits` from `offset` are not set. Its layout
/// has a validity bitmap, or is that of the null type.
column_view null_unless(column_view const& column, std::uint8_t const* bits,
                        std::int64_t offset = 0);

}  // namespace jitform
