#include "backend/cpu/machine.hpp"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <algorithm>

namespace jitform::cpu {
namespace {

constexpr char const* x86 = "x86_64-unknown-linux-gnu";
constexpr char const* arm = "aarch64-unknown-linux-gnu";
#ifdef __x86_64__
constexpr char const* here = x86;
#else
constexpr char const* here = arm;
#endif

machine this_machine(llvm::StringMap<bool> const& features) {
  machine host{.target = "cpu", .triple = here, .cpu = llvm::sys::getHostCPUName().str()};
  if (host.triple == x86 && host.cpu == "generic") host.cpu = "x86-64";  // Newer than LLVM.
  for (auto const& feature : features) {
    host.features.push_back((feature.second ? "+" : "-") + feature.first().str());
  }
  // Sorted, those that are off come last and so win over what another implies.
  std::ranges::sort(host.features);
  if (features.lookup("avx2") && features.lookup("fma")) {
    host.vector_bits = features.lookup("avx512f") ? 512 : 256;
  }
  return host;
}

machine x86_level(std::string const& name, int vector_bits, llvm::StringMap<bool> const& host) {
  machine level{.target = "cpu:" + name, .triple = x86, .cpu = name, .vector_bits = vector_bits};
  llvm::SmallVector<llvm::StringRef> needed;
  llvm::X86::getFeaturesForCPU(name, needed);
  for (llvm::StringRef const feature : needed) {
    // LLVM does not report the few that every x86-64 has.
    if (host.contains(feature) && !host.lookup(feature)) level.lacking = feature.str();
  }
  return level;
}

}  // namespace

std::vector<machine> known_machines() {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllDisassemblers();

  auto const features = llvm::sys::getHostCPUFeatures();
  std::vector machines{
      this_machine(features),
      x86_level("x86-64-v4", 512, features),
      x86_level("x86-64-v3", 256, features),
      x86_level("x86-64-v2", 128, features),
      x86_level("x86-64", 128, features),
      machine{.target = "cpu:armv8-a", .triple = arm, .cpu = "generic", .features = {"+neon"}}};
  for (machine& level : machines) {
    if (level.triple != here) level.lacking = "its instruction set";
  }
  return machines;
}

}  // namespace jitform::cpu
