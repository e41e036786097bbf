// Runs part of a test in another process. The test fails if that part does, crashes or hangs.
#pragma once

#include <functional>

namespace jitform::testing {

/// In a child of fork(), which ends without running any destructor.
void in_child(std::function<void()> const& work);

/// In this program started again, which has yet to use jitform. It ends by exit().
void in_new_process(std::function<void()> const& work);

}  // namespace jitform::testing
