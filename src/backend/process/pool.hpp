// The compiler processes of this host. One starts when none is free, and leaves when it is idle.
#pragma once

#include <jitform/options.hpp>

#include "compiler/protocol/messages.hpp"

#include <cstddef>
#include <string>
#include <vector>

namespace jitform {

/// How many there may be at once. Further requests wait.
std::size_t most_compiler_processes() noexcept;

/// Any number of threads may call it, and neither fork() nor exit() waits for them. The errors are
/// `cancelled` once `current_stop()` is met, `limit` at either of the compiler's limits or where
/// the system refuses something, and `compile` if the process cannot be run.
compiler::reply ask_compiler(compiler::request wanted, limits const& bounds);
/// The same of jitform-linker, which lies beside jitform-compiler.
compiler::reply ask_linker(compiler::request wanted, limits const& bounds);

/// Its text, or the error that its outcome stands for.
std::string result_of(compiler::reply given);
std::vector<std::byte> code_of(compiler::reply given);

}  // namespace jitform
