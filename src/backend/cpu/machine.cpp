#include "backend/cpu/machine.hpp"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <algorithm>

namespace jitform::cpu {
namespace {

using compiler::machine;

#ifdef __x86_64__
constexpr char const* here = compiler::x86_triple;
#else
constexpr char const* here = compiler::arm_triple;
#endif

machine this_machine(llvm::StringMap<bool> const& features) {
  machine host{.target = "cpu", .triple = here, .cpu = llvm::sys::getHostCPUName().str()};
  if (host.triple == compiler::x86_triple && host.cpu == "generic")
    host.cpu = "x86-64";  // Newer than LLVM.
  for (auto const& feature : features) {
    host.features.push_back((feature.second ? "+" : "-") + feature.first().str());
  }
  // There a gather takes longer than a load for each lane does.
  if (host.cpu.starts_with("znver")) host.features.emplace_back("+prefer-no-gather");
  // Sorted, those that are off come last and so win over what another implies.
  std::ranges::sort(host.features);
  if (features.lookup("avx2") && features.lookup("fma")) {
    host.vector_bits = features.lookup("avx512f") ? 512 : 256;
  }
  return host;
}

std::string lacking_for(machine const& level, llvm::StringMap<bool> const& host) {
  if (level.triple != here) return "its instruction set";
  llvm::SmallVector<llvm::StringRef> needed;
  if (level.triple == compiler::x86_triple) llvm::X86::getFeaturesForCPU(level.cpu, needed);
  std::string lacking;
  for (llvm::StringRef const feature : needed) {
    // LLVM does not report the few that every x86-64 has.
    if (host.contains(feature) && !host.lookup(feature)) lacking = feature.str();
  }
  return lacking;
}

}  // namespace

std::vector<known_machine> known_machines() {
  auto const features = llvm::sys::getHostCPUFeatures();
  std::vector<known_machine> machines{{.cpu = this_machine(features)}};
  for (machine const& level : compiler::generic_machines())
    machines.push_back({level, lacking_for(level, features)});
  return machines;
}

}  // namespace jitform::cpu
