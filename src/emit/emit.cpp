#include "emit/emit.hpp"

#include "emit/kernel_printer.hpp"
#include "types/stop.hpp"

#include <numeric>
#include <vector>

namespace jitform {
namespace {

std::vector<std::size_t> all_kernels(plan const& steps) {
  std::vector<std::size_t> all(steps.kernels.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

kernel_source print(plan const& steps, std::span<std::size_t const> chosen, bool is_for_gpu) {
  translation_unit unit;
  for (std::size_t const index : chosen) {
    check_stop();
    unit.add_kernel(kernel_printer{steps.kernels[index], unit, is_for_gpu}.print());
  }
  return {.text = unit.source(), .headers = unit.headers(), .kernels = chosen.size()};
}

}  // namespace

kernel_source emit(plan const& steps) { return print(steps, all_kernels(steps), false); }

kernel_source emit_for_gpu(plan const& steps) { return print(steps, all_kernels(steps), true); }

kernel_source emit(plan const& steps, std::span<std::size_t const> chosen) {
  return print(steps, chosen, false);
}

}  // namespace jitform
