// What other groups need to know of maps.
#pragma once

#include <jitform/expr.hpp>

#include <optional>
#include <span>

namespace jitform::ops {

struct constant_entries {
  std::span<scalar const> keys;
  std::span<scalar const> values;
};

/// Of a map that is written with constants, whose keys are integers or strings.
std::optional<constant_entries> entries_if_constant(expr const& map);

}  // namespace jitform::ops
