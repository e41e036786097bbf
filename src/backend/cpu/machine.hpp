// The CPUs that we compile for: this one, and the generic levels that a fleet can share.
#pragma once

#include <string>
#include <vector>

namespace jitform::cpu {

struct machine {
  std::string target;  ///< "cpu", or like "cpu:x86-64-v3".
  std::string triple;
  std::string cpu;
  std::vector<std::string> features;  ///< Each led by + or -, sorted.
  int vector_bits = 128;              ///< The widest that SLEEF is called at.
  std::string lacking;                ///< What this machine lacks to run such code, if anything.
};

/// This machine, then each level, best first. The first call also registers LLVM's targets.
std::vector<machine> known_machines();

}  // namespace jitform::cpu
