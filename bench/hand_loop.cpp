#include "hand_loop.hpp"

namespace jitform::bench {

void charge_by_hand(double* __restrict out, double const* p, double const* d, double const* t,
                    std::size_t rows) {
  for (std::size_t i = 0; i < rows; ++i) out[i] = p[i] * (1 - d[i]) * (1 + t[i]);
}

}  // namespace jitform::bench
