// For operations that make JSON of other values. No type marks JSON, so its expression does.
#pragma once

#include <jitform/expr.hpp>

#include <optional>

namespace jitform::ops {

/// Says that a string holds JSON, which `to_json` then leaves as it is.
expr marked_as_json(expr const& text);

/// Null for null, and nothing for a nested value.
std::optional<expr> to_json(expr const& value);

}  // namespace jitform::ops
