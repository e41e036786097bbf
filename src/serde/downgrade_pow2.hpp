// Version 1 has no `pow2_decompose`, but for float32 and float64 its integer operations can stand
// in.
#pragma once

#include "serde/versioning.hpp"

namespace jitform::serde {

/// A `rule`. The results have the same bits, and like the primitive's ignore flush-to-zero.
std::vector<stored_value> downgrade_pow2_decompose(stored_node made, rewriter& step);

}  // namespace jitform::serde
