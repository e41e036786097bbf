// The forms that a kernel's loop may take on a GPU, beyond those that a CPU has.
#pragma once

#include "plan/kernel.hpp"

#include <optional>

namespace jitform {

/// How many neighbouring rows a thread takes at a time (runtime/gpu/strip_loop.hpp). It is 1 for a
/// kernel that cannot work so, or would grow too long.
int strip_size(kernel const& code);

/// The type in which the vendor's GEMM would get the terms of a product, each exactly. Nothing if
/// the product is not of floats, or is too small to gain.
std::optional<machine_type> library_terms(loops::product const& loop);

}  // namespace jitform
