// The host function that stands for each `llvm.amdgcn.*` intrinsic, with the same parameters.
// A module that uses any other is refused when it is loaded.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace jitform::hip_stand_in {

struct intrinsic {
  template <class Function>
  intrinsic(std::string_view suffix, Function* function)
      : name{suffix}, address{reinterpret_cast<std::uintptr_t>(function)} {}

  std::string_view name;  ///< What follows `llvm.amdgcn.`.
  std::uintptr_t address;
};

std::vector<intrinsic> math_intrinsics();

/// The function for a full name, or 0.
std::uintptr_t find_intrinsic(std::string_view name);

}  // namespace jitform::hip_stand_in
