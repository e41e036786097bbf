// An object's machine code as text, for `explain` and `jitform cache show`.
#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace jitform::cpu {

/// A `format` error if it is not an object.
std::string disassemble(std::span<std::byte const> object);

}  // namespace jitform::cpu
