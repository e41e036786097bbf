// The vector loops under a filter's compaction: each moves a vector's kept values together, and
// stores all of it.
#pragma once

#include "columns/selection.hpp"

#include <cstddef>
#include <cstdint>

namespace jitform {

enum class vector_unit : std::uint8_t { none, avx2, avx512 };

/// The widest that this CPU has. It has those before it too.
vector_unit widest_vector_unit() noexcept;

/// Copies kept values of `width` bytes to `out`, and returns the rows that it left: the last few,
/// since it writes no more than `rows.kept` values; or all, if it has no loop for that width.
selection compress(selection rows, std::byte const* values, std::int64_t width, std::byte* out,
                   vector_unit unit = widest_vector_unit()) noexcept;

}  // namespace jitform
