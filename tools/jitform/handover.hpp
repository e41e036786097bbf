// Hands the process over to the Python package's `jitform-run`, which reads and writes data files.
// So the library and this program need no Arrow.
#pragma once

#include <string>
#include <vector>

namespace jitform::cli {

/// Looks beside this program, and then on PATH. Throws an `io` error if it cannot be started.
[[noreturn]] void hand_over(std::vector<std::string> arguments);

}  // namespace jitform::cli
