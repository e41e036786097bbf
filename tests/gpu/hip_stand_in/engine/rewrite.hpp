// Turns a module for an AMD GPU into one for the host, in which each access asks for its bytes.
// Address spaces stay in the types: to the host's code generator they are all the same memory.
#pragma once

#include "engine/host_code.hpp"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

namespace jitform::hip_stand_in {

/// The symbol of an array with the addresses of `variables`, then of each kernel's `run_thread`.
inline constexpr char const* address_table = "stand_in.addresses";

/// Describes the module in `code`, but for the addresses.
void rewrite_module(LLVMModuleRef module, LLVMTargetDataRef host, host_code& code);

/// The part of it that concerns a function's instructions.
void rewrite_body(LLVMValueRef function, LLVMTargetDataRef host);

inline std::string_view name_of(LLVMValueRef value) {
  std::size_t size = 0;
  char const* const name = LLVMGetValueName2(value, &size);
  return {name, size};
}

}  // namespace jitform::hip_stand_in
