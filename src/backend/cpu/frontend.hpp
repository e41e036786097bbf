// Clang, in process: C++ to LLVM IR. It sees only the files that it is given, never the disk.
#pragma once

#include "backend/backend.hpp"
#include "backend/cpu/machine.hpp"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace jitform::cpu {

inline constexpr std::string_view runtime_folder = "cpu";

/// The options that are the same for every machine.
std::vector<char const*> language_options();
/// Names the Clang that is really loaded.
std::string frontend_identity();

/// IR on which no pass has run. A `compile` error, with Clang's words, if the source is wrong.
std::unique_ptr<llvm::Module> to_ir(machine const& target, std::string_view source,
                                    header_map const& headers, llvm::LLVMContext& context);

}  // namespace jitform::cpu
