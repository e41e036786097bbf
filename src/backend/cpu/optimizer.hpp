// LLVM's part of a compile: the passes, and then machine code.
#pragma once

#include "backend/cpu/machine.hpp"

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace llvm {
class Module;
}

namespace jitform::cpu {

/// The passes, in LLVM's own notation.
std::string_view pass_pipeline() noexcept;
/// Names the LLVM that is really loaded.
std::string optimizer_identity();

/// A relocatable ELF object.
std::vector<std::byte> to_object(machine const& target, llvm::Module& module);

}  // namespace jitform::cpu
