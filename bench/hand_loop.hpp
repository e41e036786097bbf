// The loop that a person would write, in a file of its own that is built with -O3 -march=native.
#pragma once

#include <cstddef>

namespace jitform::bench {

void charge_by_hand(double* out, double const* p, double const* d, double const* t,
                    std::size_t rows);

}  // namespace jitform::bench
