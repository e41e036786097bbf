// Gets a program its machine code: from a live program that has the same, else from the cache,
// else from the compiler.
#pragma once

#include <jitform/options.hpp>

#include "backend/backend.hpp"
#include "cache/entry.hpp"
#include "codegen/codegen.hpp"

#include <functional>
#include <memory>

namespace jitform {

/// Shared by the programs that use it, and freed with the last of them.
struct compiled_kernels {
  std::string target;  ///< What it was compiled for, which may be more generic than what was asked.
  std::shared_ptr<cache::entry const> entry;
  std::unique_ptr<loaded_code> loaded;  ///< Null under `compile_only`.
};

/// `describe` is called only after a compile, for what `jitform cache show` prints.
std::shared_ptr<compiled_kernels const> obtain_kernels(
    generated_code const& code, program_options const& options,
    std::function<std::vector<cache::field>()> const& describe);

}  // namespace jitform
