// Cold compile times for each GPU compiler that is installed, and the speed of each device.
#pragma once

namespace jitform::testing {

/// Prints its figures. False if there was nothing to measure, or a result was wrong.
bool run_benchmark();

}  // namespace jitform::testing
