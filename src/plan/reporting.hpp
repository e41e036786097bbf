// Turns a plan that raises the lowest row's failure into one that stores every row's.
#pragma once

#include "plan/plan.hpp"

namespace jitform {

/// Fills `stage::failures`. Afterwards no kernel fails. Codes are stored in 16 bits, since a
/// simple kernel takes as long as its memory does.
void store_failures(plan& steps);

}  // namespace jitform
